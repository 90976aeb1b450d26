"""Matching what people type with the names that exist."""

import difflib
import unicodedata
from collections.abc import Iterable

_LONGEST_NAME = 80  # Comparing takes quadratic time.


def closest(name: str, known: Iterable[str]) -> list[str]:
    """The most similar name, or none."""
    return difflib.get_close_matches(name[:_LONGEST_NAME], known, 1, 0.5)


def suggestion(names: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing."""
    return f" Did you mean {choices}?" if (choices := " or ".join(names)) else ""


def nearest(name: str, known: Iterable[str]) -> str:
    """A hint for a misspelt name, or nothing."""
    return suggestion(closest(name, known))


def folded(text: str) -> str:
    """Without case, width, spaces and line breaks."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
