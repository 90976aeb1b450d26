"""What a check finds, and the verdict on all of it."""

from collections.abc import Sequence
from typing import Any

from ymm4d.timeline.items import Json


def error(code: str, message: str, **details: Any) -> Json:
    return {"code": code, "severity": "error", "message": message, **details}


def warning(code: str, message: str, **details: Any) -> Json:
    return {"code": code, "severity": "warning", "message": message, **details}


def verdict(issues: Sequence[Json]) -> Json:
    errors = sum(issue["severity"] == "error" for issue in issues)
    warnings = len(issues) - errors
    return {
        "passed": not errors,
        "score": max(0, 100 - 20 * errors - 5 * warnings),
        "summary": {"errors": errors, "warnings": warnings},
        "issue_count": len(issues),
    }


def errors_first(issues: Sequence[Json]) -> list[Json]:
    return sorted(issues, key=lambda issue: issue["severity"] != "error")
