"""Paths and JSON as people give them on a command line."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path

from ymm4d.errors import invalid_argument
from ymm4d.protocol import MAX_REQUEST_BYTES, request_too_large


def absolute(text: str) -> Path:
    return Path(text.strip('"')).expanduser().absolute()


def read_arguments(given: str) -> dict[str, object]:
    text: str | bytes = given
    if given == "-" or given.startswith("@"):
        with nullcontext(sys.stdin.buffer) if given == "-" else absolute(given[1:]).open("rb") as file:
            text = file.read(MAX_REQUEST_BYTES + 1)
        if len(text) > MAX_REQUEST_BYTES:
            raise request_too_large()
    try:
        arguments = json.loads(text)
    except UnicodeDecodeError:
        raise invalid_argument("The arguments are not UTF-8. Save them again as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise invalid_argument(
            f"The arguments are not JSON ({error}). Write each \\ of a path twice. If your shell removes quotes, "
            "put the JSON in a file and give @FILE."
        ) from None
    if not isinstance(arguments, dict):
        raise invalid_argument('The arguments must be a JSON object, such as {"action": "validate"}.')
    return arguments
