"""Try every plugin operation on the running YMM4, and write a report.

It works in a scratch project, refuses while YMM4 has unsaved edits, and opens your project again afterwards. The
report holds no paths or user names. Exits with 1 if a check fails.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from ymm4d.cli import console
from ymm4d.cli.calling import perform
from ymm4d.files import write_atomically
from ymm4d.home import Home


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--character", metavar="NAME", help="who speaks (one with a local voice engine)")
    parser.add_argument("--report", metavar="FILE", type=Path, help="where to write it (selftest.json in the home)")
    parser.add_argument("--json", action="store_true", help="print the report")


def run(options: argparse.Namespace) -> int:
    reply = perform("control/selftest", character=options.character)
    report = {key: value for key, value in reply.items() if key not in ("success", "editor", "job_id")}
    if options.json:
        console.print_json(report)
    else:
        rows = [(row["check"], row["status"], row["seconds"], row["detail"]) for row in report["checks"]]
        console.print_table([("CHECK", "RESULT", "SECONDS", "DETAIL"), *rows])
    path = options.report or Home.locate().root / "selftest.json"
    write_atomically(path, json.dumps(report, ensure_ascii=False, indent=2).encode("utf-8"))
    if not options.json:
        print(f"{'No check failed' if report['passed'] else 'Some checks failed'}. The report is {path}")
    return 0 if report["passed"] else 1
