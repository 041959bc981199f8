"""How large a file may be, and how a reader refuses one."""

from collections.abc import Iterator
from contextlib import contextmanager

from svmlab.words.errors import InvalidInputError, SvmlabError
from svmlab.words.phrases import say

MOST_BYTES = 100_000_000  # On disk, and for a workbook also unpacked.
MOST_VALUES = 50_000_000  # Rows × columns. The points are held dense: 400 MB in float64.
MOST_COLUMNS = 100_000


def refusal(key: str, /, **values: object) -> InvalidInputError:
    """The error with this entry of the catalogue as its message."""
    return InvalidInputError(say(f"files.{key}", **values))


def require_bytes(size: int, most: int = MOST_BYTES) -> None:
    """Refuse a file that is too large."""
    if size > most:
        raise refusal("too_large", size=-(-size // 10**6), most=most // 10**6)


def require_shape(rows: int, columns: int) -> None:
    """Refuse a table that is too large, before any memory is taken for it."""
    if columns > MOST_COLUMNS or rows * columns > MOST_VALUES:
        raise refusal("too_many", rows=rows, columns=columns, most=MOST_VALUES, widest=MOST_COLUMNS)


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Report a damaged file. The libraries raise errors of a dozen types for one."""
    try:
        yield
    except SvmlabError:
        raise
    except Exception as error:
        raise refusal("damaged", kind=kind, why=error) from error
