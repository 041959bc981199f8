"""Weka's ARFF."""

import io
import re

from svmlab.files import text
from svmlab.files.limits import parsing, refusal
from svmlab.files.table import RawTable, tabulate

ATTRIBUTE = re.compile(r"(?i)\s*@attribute\s")
TOKEN = re.compile(r"""(?<!\w)(['"])((?:\\.|(?!\1)[^\\])*)\1|(?<!\S)%.*""")  # Quoted, or a comment.


def is_arff(lines: text.Lines) -> bool:
    """Whether the lines declare attributes."""
    return any(map(ATTRIBUTE.match, text.head(lines)))


def read_arff(lines: text.Lines) -> RawTable:
    """SciPy reads the attributes, and the rows are read as any delimited text.

    Its own reader of rows takes no Chinese labels, names no line, and drops extra cells unsaid.
    """
    from scipy.io.arff import loadarff

    # A comment ends the line, unless its % is in quotes; quotes become those of CSV.
    lines = {n: TOKEN.sub(_as_csv, line).strip() for n, line in lines.items()}
    start = next((n for n in lines if lines[n].lower().startswith("@data")), max(lines))
    rows = {n: lines[n] for n in lines if n > start}
    if not rows:
        raise refusal("no_numbers")
    for n, row in rows.items():
        if re.search(r"(^|,)\s*\{", row) or row.count('"') % 2:
            raise refusal("open_quote" if row.count('"') % 2 else "arff_braces", row=n)
    declared = "\n".join(filter(ATTRIBUTE.match, lines.values())).replace('"', "'") + "\n@data\n"
    with parsing("ARFF"):  # SciPy knows no strings, which to us are the same as nominal values.
        declared = re.sub(r"(?im)(?<!@attribute)\s(string|date(\s.*)?)$", " {a}", declared)
        _, meta = loadarff(io.StringIO(declared))
    body, _ = text.read_body(list(rows.values()), "," if "," in rows[min(rows)] else " ", ".")
    table = tabulate(body, [name.strip("'") for name in meta.names()], list(rows), [], ".")
    table.label = table.columns[-1] if meta.types()[-1] == "nominal" else None  # As Weka takes it.
    return table


def _as_csv(token: re.Match[str]) -> str:
    if not token[1]:
        return ""
    return '"' + re.sub(r"\\(.)", r"\1", token[2]).replace('"', '""') + '"'
