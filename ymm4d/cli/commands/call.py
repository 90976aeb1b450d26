"""Make any tool call, and print its result as JSON. Exits with 1 if it fails.

ymm4d call ymm4_interact '{"action": "get_info", "sub_action": "status"}'
ymm4d call ymm4_interact @request.json
ymm4d call get_info/help '{"name": "apply_edit"}'
"""

import argparse
import json
import sys
from contextlib import nullcontext
from pathlib import Path

from ymm4d.cli import console
from ymm4d.client import Client
from ymm4d.errors import invalid_argument
from ymm4d.protocol import MAX_REQUEST_BYTES, request_too_large

_OWN_TOOLS = ("ymm4_", "timeline_")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", metavar="TOOL", help="a tool, or an action of ymm4_interact such as get_info/status")
    parser.add_argument("arguments", metavar="JSON", nargs="?", default="{}", help="an object, @FILE, or - for stdin")
    parser.set_defaults(json=True)


def run(options: argparse.Namespace) -> int:
    tool, arguments = options.tool, _read_arguments(options.arguments)
    if not tool.startswith(_OWN_TOOLS):
        tool, arguments = "ymm4_interact", {**arguments, "action": tool}
    with console.ProgressBar() as bar:
        reply = Client().call(tool, arguments, whole=True, on_progress=bar if sys.stderr.isatty() else None)
    console.print_json(reply)
    return 0 if reply["success"] else 1


def _read_arguments(given: str) -> dict[str, object]:
    text: str | bytes = given
    if given == "-" or given.startswith("@"):
        with (
            nullcontext(sys.stdin.buffer)
            if given == "-"
            else Path(given[1:].strip('"')).expanduser().open("rb") as file
        ):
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
