"""The Gemini key, which lives in memory only."""

from collections.abc import Mapping

from ymm4d.protocol import KEY_VARIABLES

HINT = (
    "For descriptions of what happens, the user can run `ymm4d setup --gemini-key` and restart Claude. That puts "
    "GEMINI_API_KEY in the MCP client's config."
)


def gemini_key(environment: Mapping[str, str]) -> str | None:
    """Without the spaces and quotes that pasting and `set KEY="..."` leave around it."""
    keys = (environment.get(name, "").strip().strip("\"'") for name in KEY_VARIABLES)
    return next(filter(None, keys), None)
