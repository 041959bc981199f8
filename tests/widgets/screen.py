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


def vertices(widget, classes, picture="plane"):
    """The pixels along the paths with these classes in one picture."""
    paths = find(widget, classes, find(widget, picture)[0])
    numbers = re.findall(r"-?[\d.]+", " ".join(path[1]["d"] for path in paths))
    return np.array(numbers, float).reshape(-1, 2)


def dots(widget, classes, picture):
    """The centres of the circles with these classes in one picture."""
    circles = find(widget, classes, find(widget, picture)[0])
    return np.array([[float(circle[1]["cx"]), float(circle[1]["cy"])] for circle in circles])


def places(widget):
    """The pixel of each point."""
    return dots(widget, "target", "plane")
