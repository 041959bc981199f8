"""Time every feature through each interface, and print one Markdown table.

python -m benchmarks.table [SUBJECT ...]
"""

import sys
from importlib import import_module
from pathlib import Path

from benchmarks.timing import Row, print_table


def duration(seconds: float) -> str:
    """Three digits and a unit."""
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def cells(row: Row) -> list[str]:
    """A row of the table. The ratio is the peer's time, or the budget, over ours."""
    peer = f"{row.peer}: {duration(row.peer_seconds)}" if row.peer_seconds else ""
    ratio = f"{row.peer_seconds / row.seconds:.1f}" if row.peer_seconds else ""
    return [row.feature, row.interface, row.size, duration(row.seconds), peer, ratio]


if __name__ == "__main__":
    everything = sorted(path.stem for path in Path(__file__).with_name("features").glob("*.py"))
    modules = [import_module(f"benchmarks.features.{name}") for name in sys.argv[1:] or everything]
    columns = ["Feature", "Interface", "Size", "Time", "Peer or budget", "Ratio"]
    print_table(columns, [cells(row) for module in modules for row in module.rows()])
