"""Delimited text. We find the separator; pandas does the reading."""

import csv
import io
import re

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from svmlab.files.cells import is_number, is_word
from svmlab.files.header import COMMENT, HEAD, Row, find_header, is_header_comment
from svmlab.files.limits import listed, parsing, refusal, require_shape
from svmlab.files.table import Table, tabulate
from svmlab.words.phrases import say

SEPARATORS = ("\t", ";", ",", "|", " ")  # In a tie the earlier wins.
LOOKALIKES = {",": "，", ";": "；", " ": "\t\u3000\xa0"}
BLANK = ' \t\u3000\xa0,;，；"\x1a\ufeff'

Lines = dict[int, str]  # By their numbers in the file.


def read_lines(raw: bytes) -> tuple[Lines, Lines]:
    """The lines that hold something, and the comments."""
    # Left to choose among all encodings, the library takes a short GBK file for Korean.
    text = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"]).best()
    if text is None or "\0" in str(text):
        raise refusal("not_text")
    lines, comments = {}, {}
    for number, line in enumerate(io.StringIO(str(text), newline=None), 1):
        line = line.rstrip("\n")
        if mark := COMMENT.match(line):
            comments[number] = line[mark.end() :]
        elif line.strip(BLANK):
            lines[number] = line
    if not lines:
        raise refusal("no_numbers")
    return lines, comments


def _unify(text: str, separator: str) -> str:
    for lookalike in LOOKALIKES.get(separator, ""):
        text = text.replace(lookalike, separator)
    return text


def _split(line: str, separator: str) -> Row:
    line = _unify(line, separator)
    line = line.strip() if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def find_separator(lines: list[str]) -> str:
    """The separator that leaves the most digits standing in cells that are numbers.

    >>> find_separator(["1,5;2,5;yes"]), find_separator(["1, 5, yes"]), find_separator(["1,5 2 no"])
    (';', ',', ' ')
    """

    def digits(separator: str) -> int:
        rows = [_split(line[:1000], separator) for line in lines]
        cells = [cell for row in rows if sum(map(bool, row)) > 1 for cell in row]
        # 1 234,5 counts as one number, lest its space be taken for the separator.
        whole = [cell for cell in cells if is_number(cell.replace(" ", "'"))]
        return len(re.findall(r"\d", "".join(whole)))

    present = [s for s in SEPARATORS if any(s in _unify(line, s) for line in lines)]
    return max(present or SEPARATORS, key=digits)


def read_text(
    lines: Lines,
    comments: Lines,
    header: bool | None,
    decimal: str | None,
    separator: str | None = None,
) -> Table:
    """The table in these lines."""
    numbers, texts = list(lines), list(lines.values())
    with parsing("CSV"):
        separator = separator or find_separator(texts[:HEAD][-20:])
        require_shape(len(texts), len(_split(texts[-1], separator)))
        head = [
            _split(line, separator)
            for line in texts[: max(20, HEAD * 200 // len(texts[-1]))][:HEAD]
        ]
    spaced = separator == " "
    headings, start = find_header(head, numbers, header, spaced=spaced)
    if start == len(texts):
        raise refusal("no_numbers")
    skipped = {*numbers[:start], *comments}
    if headings is None and header is not False and numbers[start] - 1 in comments:
        names = _split(comments[numbers[start] - 1], separator)
        headings = (
            names if names and is_header_comment(names, head[start:], spaced=spaced) else None
        )
    body, rows = _read_body(texts[start:], numbers[start:], separator, head[start:], decimal)
    notes: list[str] = []
    if len(skipped) > (headings is not None):
        notes.append(say("files.note_skipped", rows=listed(sorted(skipped))))
    return tabulate(body, headings, rows, notes, decimal)


def _read_body(
    lines: list[str], numbers: list[int], separator: str, head: list[Row], decimal: str | None
) -> tuple[list[np.ndarray], list[int]]:
    """The columns, as numbers where pandas can tell that safely, and each row's line number."""
    text = _unify("\n".join(lines), separator)
    if separator == " ":
        width = max(len(line.split()) for line in lines)
    else:
        width = max(line.count(separator) for line in text.split("\n")) + 1
    require_shape(len(lines), width)
    # With a comma in any number, 1.234 is in doubt too, so every cell stays text for now.
    commas = decimal == "," or ("," in text and (separator != "," or '"' in text))
    worded = {k: object for row in head[:1] for k, cell in enumerate(row) if is_word(cell)}
    with parsing("CSV"):
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            index_col=False,
            dtype=object if commas else worded,
            na_filter=False,
            skipinitialspace=True,
            low_memory=False,
            float_precision="round_trip",
        )
    columns = [series.to_numpy() for _, series in frame.items()]
    if len(frame) < len(lines):
        numbers = _starts_of_rows(columns, numbers, separator, max(map(len, head)))
    return [
        values
        if values.dtype.kind in "iuf"
        else np.array([str(cell).strip() for cell in values], dtype=object)
        for values in columns
    ], numbers


def _starts_of_rows(
    columns: list[np.ndarray], numbers: list[int], separator: str, width: int
) -> list[int]:
    """Each row's first line, where quoted cells span lines. A stray quote must swallow no row."""
    starts, line = [], 0
    for row in zip(*columns):
        starts.append(numbers[line])
        for cell in map(str, row):
            if "\n" in cell and cell.count(separator) >= width - 1:
                raise refusal("open_quote", row=numbers[line])
            line += cell.count("\n")
        line += 1
    return starts
