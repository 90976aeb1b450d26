"""The rows of an Excel workbook."""

import io
import re
import zipfile
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ymm4d.errors import Ymm4dError
from ymm4d.scripts.script import IsName
from ymm4d.scripts.tables import UNREADABLE, Row

_MAX_UNPACKED_BYTES = 32 * 2**20
_MAX_COLUMNS = 100


def sheet_rows(content: bytes, sheet: str | None, is_name: IsName) -> list[Row]:
    sheets = _sheets(content)
    if sheet is not None and sheet not in sheets:
        raise Ymm4dError("SCRIPT_INVALID", f"It has no sheet {sheet}. Choose one of {', '.join(sheets)}.")
    filled = [name for name, rows in sheets.items() if rows]
    with_names = [name for name in filled if any(is_name(cell) for _, cells in sheets[name] for cell in cells if cell)]
    candidates = [sheet] if sheet else with_names or filled
    if len(candidates) > 1:
        message = f"The sheets {', '.join(candidates)} could each be the script. Name one with `sheet`."
        raise Ymm4dError("SCRIPT_INVALID", message, sheets=candidates)
    return sheets[candidates[0]] if candidates else []


def _sheets(content: bytes) -> dict[str, list[Row]]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise Ymm4dError("SCRIPT_INVALID", "The workbook is too large. Save the script's sheet as CSV.")
        written = openpyxl.load_workbook(io.BytesIO(content))
        visible = [each for each in written.worksheets if each.sheet_state == "visible"]
        has_formulas = any(cell.data_type == "f" for each in visible for cell in _cells(each))
        computed = openpyxl.load_workbook(io.BytesIO(content), data_only=True) if has_formulas else written
        return {each.title: _rows(each, computed[each.title]) for each in visible}
    except Ymm4dError:
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file.
        message = "It is not a workbook that can be read. Save it again from Excel as .xlsx, without a password."
        raise Ymm4dError("SCRIPT_INVALID", message) from None


def _cells(sheet: Any) -> list[Any]:
    # iter_rows would make every cell up to the last formatted one, which is often in row 1,048,576.
    return [cell for cell in sheet._cells.values() if cell.value is not None and cell.column <= _MAX_COLUMNS]


def _rows(written: Any, computed: Any) -> list[Row]:
    rows: dict[int, dict[int, str]] = {}
    for cell in _cells(written):
        rows.setdefault(cell.row, {})[cell.column] = _text(computed.cell(cell.row, cell.column))
    for merged in written.merged_cells.ranges:  # A name that is merged down its lines speaks all of them.
        shared = rows.get(merged.min_row, {}).get(merged.min_col, "")
        for number in range(merged.min_row + 1, merged.max_row + 1):
            if number in rows:
                rows[number][merged.min_col] = shared
    return [
        (number, [cells.get(column, "") for column in range(1, max(cells) + 1)])
        for number, cells in sorted(rows.items())
    ]


def _text(cell: Any) -> str:
    """As Excel shows it. What was typed as 1/2 or 50% cannot be told from its stored value."""
    if isinstance(cell.value, str):
        return re.sub("\r\n?", "\n", unescape(cell.value))
    if cell.value is None and cell.data_type == "str":  # A formula that gives "".
        return ""
    if type(cell.value) in (int, float) and cell.number_format in ("General", "@", "0"):
        return f"{cell.value:.15g}"
    return UNREADABLE
