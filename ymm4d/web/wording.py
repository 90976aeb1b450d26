"""The page's words: its own, and the names that it shares with the command line and with messages."""

from pathlib import Path

import orjson

from ymm4d.messages import templates

_OWN = Path(__file__).with_name("strings")
_SHARED_TABLES = ("kind", "phase", "step", "property", "effect", "choice")


def page_strings(language: str) -> dict[str, str]:
    """A shared name's key is its table and itself, such as `kind.export`. It blocks."""
    own: dict[str, str] = orjson.loads((_OWN / f"{language}.json").read_bytes())
    tables = {table: templates.names(language, table) for table in _SHARED_TABLES}
    return own | {f"{table}.{name}": words for table, names in tables.items() for name, words in names.items()}
