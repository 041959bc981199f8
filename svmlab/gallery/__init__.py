"""The figures of a course on SVMs, each computed from a real solution and ready for a slide.

>>> from svmlab import gallery
>>> gallery.NAMES[3], gallery.title("maximum_margin")
('maximum_margin', 'The SVM takes the widest band between the classes')
"""

from svmlab.gallery.contents import NAMES, animation, caption, figure, frames, title
from svmlab.gallery.folder import write

__all__ = ["NAMES", "animation", "caption", "figure", "frames", "title", "write"]
