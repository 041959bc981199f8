"""A widget without a browser: send it actions, and read the view that it answers with."""

import json
import re
from itertools import count

import numpy as np

GESTURES = count()


def act(widget, *action, gesture=None):
    """Send an action as the browser would, and check that it is answered with a sound view."""
    name = f"request {next(GESTURES)}"
    widget._receive(widget, {"action": action, "gesture": gesture or name, "id": name}, [])
    frame = json.loads(widget._frame)
    assert frame["answers"] == name
    assert not re.search(r"\b(nan|inf)\b", widget._frame)


def _walk(node):
    yield node
    for child in [] if isinstance(node, str) else node[2:]:
        yield from _walk(child)


def find(widget, classes, within=None):
    """The elements that have all these classes."""
    nodes = _walk(within or json.loads(widget._frame)["view"])
    wanted = set(classes.split())
    return [
        n for n in nodes if isinstance(n, list) and wanted <= set(n[1].get("class", "").split())
    ]


def text(widget, classes=""):
    """The text of the first element with these classes."""
    return " ".join(node for node in _walk(find(widget, classes)[0]) if isinstance(node, str))


def numbers(attribute):
    """The pixels in a path or a translation."""
    return np.array(re.findall(r"-?\d+\.?\d*", attribute), float).reshape(-1, 2)


def vertices(widget, classes, picture="plane"):
    """The pixels along the paths with these classes in one picture."""
    paths = find(widget, classes, find(widget, picture)[0])
    return numbers(" ".join(path[1]["d"] for path in paths))


def places(widget):
    """The pixel of each point."""
    return numbers(" ".join(point[1]["transform"] for point in find(widget, "point")))
