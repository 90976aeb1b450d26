"""The Gemini key, which lives in memory only."""

from collections.abc import Mapping

HINT = 'For descriptions of what happens, put GEMINI_API_KEY in the "env" of ymm4d in the MCP client\'s config.'


def gemini_key(environment: Mapping[str, str]) -> str | None:
    """Without the spaces and quotes that pasting and `set KEY="..."` leave around it."""
    keys = (environment.get(name, "").strip().strip("\"'") for name in ("GEMINI_API_KEY", "GOOGLE_API_KEY"))
    return next(filter(None, keys), None)
