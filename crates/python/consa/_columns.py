"""Values on their way to a world, and back as the columns of a table."""

import json
from collections.abc import Sequence
from typing import Any

from ._core import Term


def written(value: object) -> str:
    """A value as `--set` takes it. A string is a term's text, and any within a list is a name."""
    return str.__str__(value) if isinstance(value, str) else str(Term("v", value))[2:-1]


def _typed(cells: list[str]) -> list[Any]:
    """A varied name's column: whole numbers, numbers or truths if all its values are, and otherwise text."""
    try:
        values = {cell: json.loads(cell) for cell in set(cells)}
    except ValueError:
        return cells
    kinds = set(map(type, values.values()))
    if kinds == {int, float}:
        return [float(values[cell]) for cell in cells]
    return [values[cell] for cell in cells] if kinds in ({int}, {float}, {bool}) else cells


def columns(
    names: list[str], rows: Sequence[tuple[int, list[str], list[float] | None, str | None]]
) -> dict[str, list[Any]]:
    """A sweep's rows, a list for each column. A run that failed has `None` for its measures."""
    seeds, values, measures, reasons = zip(*rows, strict=True)
    varied = [_typed(list(cells)) for cells in zip(*values, strict=True)]
    blank = [None] * (len(names) - len(varied) - 4)
    table: list[list[Any]] = [
        list(range(1, len(rows) + 1)),
        list(seeds),
        ["ok" if reason is None else "failed" for reason in reasons],
        *varied,
        *map(list, zip(*(row or blank for row in measures), strict=True)),
        [reason or "" for reason in reasons],
    ]
    return dict(zip(names, table, strict=True))
