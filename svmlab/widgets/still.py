"""A picture of a view, for wherever the view is not live: a reopened notebook, or a web page."""

import base64
import html

from svmlab.widgets.markup import Element, div, element

WIDTH = 848  # Of a cell's output in JupyterLab, on a screen of 1280 × 720.
NAMESPACES = {
    "svg": "http://www.w3.org/2000/svg",
    "div": "http://www.w3.org/1999/xhtml",
    "math": "http://www.w3.org/1998/Math/MathML",
}
# Without a kernel, JupyterLab fills the widget's own output with a bare "model not found".
HIDE_MISSING_MODEL = (
    ".jp-OutputArea-child:has(.svmlab-still) + * > .jupyter-widgets:not(:has(*)) {display: none}"
)


def still(view: Element, style: str, height: int, caption: str, name: str) -> str:
    """The view as HTML of the class `name`. Even an untrusted notebook shows an image."""
    page = div("svmlab-live still", element("style", "", style), view)
    size = {"width": WIDTH, "height": height}
    image = _xml(element("svg", "", element("foreignObject", "", page, **size), **size))
    data = base64.b64encode(image.encode()).decode()
    return (
        f'<div class="svmlab-still {name}"><style>{HIDE_MISSING_MODEL}</style>'
        f'<img src="data:image/svg+xml;base64,{data}" alt="{html.escape(caption)}" '
        f'style="max-width: 100%"><p>{html.escape(caption)}</p></div>'
    )


def _xml(node: Element | str) -> str:
    """An element as XML, without the attributes that only live.js reads."""
    if isinstance(node, str):
        return html.escape(node, quote=False)
    tag, attributes, *children = node
    kept = {name: value for name, value in attributes.items() if not name.startswith("data-")}
    if tag in NAMESPACES:
        kept["xmlns"] = NAMESPACES[tag]
    if tag == "select":
        children = [c for c in children if isinstance(c, tuple) and c[1]["value"] == kept["value"]]
    written = "".join(f' {name}="{html.escape(value)}"' for name, value in kept.items())
    return f"<{tag}{written}>{''.join(map(_xml, children))}</{tag}>"
