"""A class's answers, sorted into a submission per sheet. What is in doubt is set aside."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from unicodedata import normalize

from svmlab.exercises.exercise import Exercise
from svmlab.exercises.grading import title
from svmlab.exercises.spreadsheet import COLUMNS, Rows, headings
from svmlab.words.phrases import LANGUAGES, say, translate

SHEET = re.compile(r"(?i)(?:sheet|第)?[ _-]?(\d{1,9})(?:[.,]0+)? ?份?")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
# What spreadsheets make of 1/2. The last is a date's count of days, from 2023 to 2050.
DATE = re.compile(
    rf"(?i)\d+([-/.])\d+\1\d+([ T][\d:]+( [ap]m)?)?|\d+[-. ]+{MONTH}|{MONTH}[- ]\d+"
    r"|\d+[年月][\d月日]+|(4[5-9]|5[0-4])\d{3}([.,]0+)?"
)
FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]?|##+|Err:\d+")
MARKED_AS_TEXT = re.compile(r"'(.*)|=\"(.*)\"")


@dataclass(frozen=True)
class Reply:
    """A row of the table. `doubt` says why it cannot be marked as it stands."""

    row: str
    question: str
    text: str
    doubt: str = ""


@dataclass
class Submission:
    """One sheet's `answers` by kind and quantity, any rows that fit none, and the other columns."""

    answers: dict[tuple[str, str], Reply] = field(default_factory=dict)
    strays: list[Reply] = field(default_factory=list)
    details: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, kind: str, name: str, answer: Reply) -> None:
        """Enter an answer. Two different ones may be two students', so neither is chosen."""
        first = self.answers.setdefault((kind, name), answer)
        if first.text != answer.text:
            rows, texts = f"{first.row}, {answer.row}", f"{first.text} | {answer.text}"
            self.answers[kind, name] = Reply(rows, first.question, texts, say("mark.twice"))


def sort_answers(
    tables: dict[str, Rows], sheets: dict[int, list[Exercise]]
) -> tuple[dict[int, Submission], list[Reply]]:
    """Each sheet's submission, and the rows that belong to no sheet."""
    handed_in, lost = {n: Submission() for n in sheets}, []
    for row, cells, details, doubt in _rows(tables):
        sheet, kind, quantity, text = cells
        if marked := MARKED_AS_TEXT.fullmatch(text):
            text = marked[1] or marked[2] or ""
        answer = Reply(row, f"{sheet} {kind} {quantity}", text, doubt or _spoiled(text))
        number = SHEET.fullmatch(sheet)
        if not number or (n := int(number[1])) not in sheets:
            lost.append(replace(answer, doubt=say("mark.no_sheet")))
            continue
        for column, cell in details.items():
            handed_in[n].details[column].add(cell)
        numbered = enumerate(sheets[n], 1)
        exercise = next((e for k, e in numbered if _is_called(kind, e.title, e.kind, str(k))), None)
        asked = exercise.answers if exercise else {}
        name = next((name for name in asked if _is_called(quantity, title(name), name)), None)
        if not exercise:
            kinds = ", ".join(other.kind for other in sheets[n])
            handed_in[n].strays.append(replace(answer, doubt=say("mark.no_kind", kinds=kinds)))
        elif not name:
            names = ", ".join(asked)
            handed_in[n].strays.append(replace(answer, doubt=say("mark.no_quantity", names=names)))
        elif text or doubt:
            handed_in[n].add(exercise.kind, name, answer)
    return handed_in, lost


def _rows(tables: dict[str, Rows]) -> Iterator[tuple[str, list[str], dict[str, str], str]]:
    """For each row under a header: where it is, its `COLUMNS`, its other cells, and any doubt."""
    from svmlab.files.cells import printable

    for tab, rows in tables.items():
        header: list[str] = []
        for number, raw in rows.items():
            row = [printable(cell) for cell in raw]
            while row and not row[-1]:
                row.pop()
            if {*COLUMNS} <= {*headings(row)}:
                header, above = row, ["", ""]
                places = [headings(row).index(name) for name in COLUMNS]
            elif header and row:
                # An answer such as (1, 2), typed without quotes, spills over the next columns.
                spilled, last = len(row) > len(header), len(header) - 1
                if spilled and places[-1] == last:
                    row[last:], spilled = [", ".join(row[last:])], False
                row += [""] * (len(header) - len(row))
                sheet, kind, *rest = (row[k] for k in places)
                # Merged cells leave the sheet and the kind in their first row alone.
                above = [sheet or above[0], kind or above[1]]
                others = {name: row[k] for k, name in enumerate(header) if k not in places}
                details = {name: cell for name, cell in others.items() if name and cell}
                where = f"{printable(tab)}!{number}" if len(tables) > 1 else str(number)
                yield where, [*above, *rest], details, say("mark.spilled") if spilled else ""


def _is_called(cell: str, phrase: str, *names: str) -> bool:
    """Whether a cell holds a phrase, in either language, or one of some other names."""

    def plain(name: str) -> str:
        return re.sub(r"[\W_]", "", normalize("NFKC", name)).casefold()

    return plain(cell) in map(plain, [*names, *(translate(phrase, lang) for lang in LANGUAGES)])


def _spoiled(text: str) -> str:
    """What a spreadsheet has done to an answer, if anything. Read as sums, dates would be wrong."""
    if DATE.fullmatch(text):
        return say("mark.date")
    return say("mark.formula") if FORMULA_ERROR.fullmatch(text) else ""
