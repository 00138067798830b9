"""Records as CSV that is safe to open in a spreadsheet."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO


def write_csv(
    records: Iterable[Mapping[str, Any]], stream: TextIO, header: Sequence[str] = ()
) -> None:
    """Scripts cut by position, so `header` comes first, and then the first record's other keys."""
    writer = csv.writer(stream)
    names: Sequence[str] = ()
    for record in records:
        if not names:
            names = list(dict.fromkeys((*header, *record)))
            writer.writerow(names)
        writer.writerow([_cell(record.get(name)) for name in names])
    if header and not names:
        writer.writerow(header)


def _cell(value: object) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    # A spreadsheet would run it as a formula; the quote makes it text.
    is_formula = value.startswith(("\t", "\r")) or value.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + value if is_formula else value
