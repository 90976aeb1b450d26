"""Opens a script file, and tells which form it is in."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

from ymm4d.errors import Ymm4dError
from ymm4d.scripts.prose import read_prose
from ymm4d.scripts.script import IsName, Script, refusal
from ymm4d.scripts.subtitles import TIMES, read_subtitles
from ymm4d.scripts.tables import delimiter_of, read_table, rows_of

MAX_BYTES = 8 * 2**20

# What Notepad and Excel save on Japanese Windows.
_ENCODINGS = ["utf_8", "utf_16", "cp932"]
_LINE_BREAK = re.compile("\r*\n|[\r\v\f\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
_CODE_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)  # Around a script that was copied from a chat.
_WORKBOOKS = (".xlsx", ".xlsm")


def read_script(path: Path, is_name: IsName, narrator: str | None = None, sheet: str | None = None) -> Script:
    """`is_name` knows the characters, which tells a table's columns apart."""
    script = Script(is_name, narrator)
    try:
        if path.exists() and not path.is_file():
            raise Ymm4dError("INVALID_ARGUMENT", "It is not a file. Give the path of a script.")
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise Ymm4dError("SCRIPT_INVALID", f"It is larger than {MAX_BYTES >> 20} MiB. Split the script.")
        if path.suffix.lower() in _WORKBOOKS:
            from ymm4d.scripts.workbooks import sheet_rows

            read_table(sheet_rows(content, sheet, is_name), script)
        else:
            _read_text(_decoded(content), path.suffix.lower(), script)
        if not script.lines:
            raise Ymm4dError("SCRIPT_INVALID", "It has no line to speak. Write lines as name,serif or name「serif」.")
    except Ymm4dError as error:
        raise error.as_failure(f"{path}: {error.message}", path=str(path)) from None
    return script


def _decoded(content: bytes) -> str:
    # The threshold would turn down lines full of symbols, which scripts have.
    match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False).best()
    if match is None:
        raise Ymm4dError("SCRIPT_INVALID", "It is not text in UTF-8, UTF-16 or Shift_JIS. Save it as UTF-8 or .xlsx.")
    return str(match)


def _read_text(text: str, suffix: str, script: Script) -> None:
    text = _LINE_BREAK.sub("\n", text).replace("\ufeff", "").rstrip("\x1a")
    if control := _CONTROL.search(text):
        number = text.count("\n", 0, control.start()) + 1
        raise refusal(number, "has a control character, so this may not be a text file. Save it as UTF-8 or .xlsx.")
    lines = _CODE_FENCE.sub("", text).split("\n")
    if suffix in (".srt", ".sub", ".vtt") or any(TIMES.match(line) for line in lines[:5]):
        read_subtitles(lines, script)
    elif delimiter := delimiter_of(lines, is_table=suffix in (".csv", ".tsv"), is_name=script.is_name):
        read_table(rows_of(lines, delimiter), script)
    else:
        read_prose(lines, script)
