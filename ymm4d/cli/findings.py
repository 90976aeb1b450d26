"""Prints what `setup` and `doctor` find, a line at a time as it comes."""

from ymm4d.cli import console
from ymm4d.home import Home
from ymm4d.installation.checks import examine


def print_finding(subject: str, verdict: str, detail: str) -> None:
    print(console.printable(f"{verdict:8} {subject:15} {detail}"), flush=True)


def print_examination(home: Home) -> bool:
    """Whether nothing failed."""
    verdicts = set()
    for finding in examine(home):
        print_finding(*finding)
        verdicts.add(finding.verdict)
    return "failed" not in verdicts
