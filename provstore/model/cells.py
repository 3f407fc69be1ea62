"""Values as the cells of a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

# A spreadsheet set to another separator starts a cell after each semicolon, tab or line break.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[ "\xa0]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def cell_text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool() | dict():
            return json.dumps(value, ensure_ascii=False)
        case [*items]:
            return ", ".join(map(cell_text, items))
    return str(value)


def as_csv(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """CSV in which an apostrophe stands before any text that would be taken for a formula."""
    output = io.StringIO()
    csv.writer(output).writerows(map(_inert, row) for row in (columns, *rows))
    return output.getvalue()


def _inert(value: Any) -> str:
    text = cell_text(value)
    return text if isinstance(value, int | float) else _FORMULA_START.sub("'", text)
