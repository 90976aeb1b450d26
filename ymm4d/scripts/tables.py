"""Scripts in rows and columns: CSV, TSV and sheets."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ymm4d.scripts.script import IsName, Script, ScriptLine, excerpt, refusal, spoken, tidy

Row = tuple[int, list[str]]  # With its line number.

_DELIMITERS = "\t,;"
_SAMPLE_LINES = 200
_HEADER_ROWS = 20
_HEADINGS = {
    heading: role
    for role, headings in {
        "speaker": "キャラ キャラ名 キャラクター キャラクター名 名前 話者 話者名 発言者 "
        "character charactername speaker name",
        "text": "セリフ せりふ 台詞 本文 発言 テキスト serif text dialogue dialog line",
        "reading": "読み よみ 読み方 reading",
        "layer": "レイヤー layer",
    }.items()
    for heading in headings.split()
}
_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|N/A|NUM!)")
UNREADABLE = "#VALUE!"


@dataclass(frozen=True)
class _Columns:
    roles: dict[str, int]
    count: int
    header: list[str] | None = None


def delimiter_of(lines: Sequence[str], *, is_table: bool, is_name: IsName) -> str | None:
    """None for prose. A file that is not named as a table is one if its cells are names or headings."""
    votes: Counter[str | None] = Counter()
    for line in [line for line in lines if line.strip() and not line.lstrip().startswith("#")][:_SAMPLE_LINES]:
        for delimiter in (each for each in _DELIMITERS if each in line):
            cells = [cell.strip().strip('"') for cell in line.split(delimiter)[:_HEADER_ROWS]]
            votes[delimiter] += any(is_name(cell) or _role(cell) for cell in cells if 0 < len(cell) < 100)
        votes[None] += is_name(re.split("[「『:：]", line, maxsplit=1)[0][:100]) and not re.search("\t[^「『]", line)
    if +votes:
        return max([*_DELIMITERS, None], key=lambda each: (votes[each], each is None))
    firsts = Counter(match[0] for line in lines[:_SAMPLE_LINES] if (match := re.search("[\t,;「『:：]", line)))
    commonest = max(firsts, key=lambda each: firsts[each], default="「")
    return commonest if commonest == "\t" or (is_table and commonest in _DELIMITERS) else None


def rows_of(lines: Sequence[str], delimiter: str) -> list[Row]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    number = 1
    try:
        for cells in reader:
            if any(cells) and not (number == 1 and cells[0].startswith("sep=")):
                rows.append((number, cells))
            number = reader.line_num + 1
    except csv.Error:
        problem = (
            'has a quote that is not closed at the end of its cell. Quote the whole cell, and write " in it as "".'
        )
        raise refusal(number, problem) from None
    return rows


def read_table(rows: Sequence[Row], script: Script) -> None:
    rows = [(number, tidied) for number, cells in rows if any(tidied := [tidy(cell) for cell in cells])]
    start = next((index for index, (_, cells) in enumerate(rows[:_HEADER_ROWS]) if _is_header(cells)), None)
    if start is None:
        rows = [row for row in rows if not _is_comment(row[1])]
        start = next((index for index, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), 0)
        start *= script.narrator is None
        columns = _guessed_columns(rows[start:], script)
    else:
        columns = _named_columns(rows[start], script)
    for number, cells in rows[:start]:
        if not _is_comment(cells):
            _skip_title(number, cells, script)
    for number, cells in rows[start:]:
        if cells != columns.header and not _is_comment(cells):
            script.add(_line(number, cells, columns, script))


def _role(cell: str) -> str | None:
    return _HEADINGS.get(re.sub(r"[\s_-]|\(.*\)", "", unicodedata.normalize("NFKC", cell[:100]).casefold()))


def _is_header(cells: Sequence[str]) -> bool:
    return {"speaker", "text"} <= set(map(_role, cells))


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("#") and not _SPREADSHEET_ERROR.fullmatch(cells[0])


def _skip_title(number: int, cells: Sequence[str], script: Script) -> None:
    filled = [cell for cell in cells if cell]
    opening, *rest = re.split(r"[\s「『:：，、]", filled[0], maxsplit=1)
    if script.is_name(opening) and (rest or len(filled) > 1):
        problem = (
            f"({excerpt(' '.join(filled))}) looks like a line, but is above the table. Move it in, or start it with #."
        )
        raise refusal(number, problem)
    script.skipped.append(number)


def _named_columns(header: Row, script: Script) -> _Columns:
    number, cells = header
    roles: dict[str, int] = {}
    # "line" often heads a column of numbers, so it gives way to any other heading.
    for index, cell in sorted(enumerate(cells), key=lambda each: each[1].casefold() == "line"):
        role = _role(cell)
        if role and role in roles and cell.casefold() != "line":
            raise refusal(number, f"has both {cells[roles[role]]} and {cell} for the {role}. Rename one of them.")
        if role and role not in roles:
            roles[role] = index
        elif cell:
            script.ignored_columns.append(cell)
    return _Columns(roles, max(index for index, cell in enumerate(cells) if cell) + 1, cells)


def _guessed_columns(rows: Sequence[Row], script: Script) -> _Columns:
    first = min((next(index for index, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    if all(sum(map(bool, cells)) == 1 and len(cells) > first and cells[first] for _, cells in rows):
        return _Columns({"text": first}, first + 1)
    names = [
        sum(script.is_name(cells[index]) for _, cells in rows[:_SAMPLE_LINES] if len(cells) > index)
        for index in (first, first + 1)
    ]
    speaker, text = (first + 1, first) if names[1] > names[0] else (first, first + 1)
    return _Columns({"speaker": speaker, "text": text}, first + 2)


def _line(number: int, cells: Sequence[str], columns: _Columns, script: Script) -> ScriptLine:
    if extra := next((cell for cell in cells[columns.count :] if cell), None):
        raise refusal(
            number,
            f"has a cell too many ({excerpt(extra)}). If it is part of the serif, put the serif in double quotes; "
            "if it is another column, name the columns in a first row such as キャラ,セリフ,メモ.",
        )
    cell = {role: cells[index] for role, index in columns.roles.items() if index < len(cells)}
    name, text, layer = cell.get("speaker", ""), spoken(cell.get("text", "")), cell.get("layer", "")
    if _SPREADSHEET_ERROR.fullmatch(text):
        problem = "has a formula, date or error where its serif should be. Format the cell as text and type it again."
        raise refusal(number, problem)
    if name and not text and not script.is_name(name):
        if columns.header or not script.narrator:
            raise refusal(
                number, f"({excerpt(name)}) has no serif. Give it one, or start it with # if it is a comment."
            )
        name, text = "", spoken(name)
    if layer and not re.fullmatch(r"\d{1,9}(\.0+)?", layer):
        raise refusal(number, f"has the layer {excerpt(layer)}. Write a whole number, or leave it empty.")
    speaker = script.speaker(number, name, text, "name,serif") if text else name
    return ScriptLine(number, speaker, text, cell.get("reading") or None, int(float(layer)) if layer else None)
