"""Whatever the page and `ymm4d jobs` name has words in both languages."""

import ast
import json
import re
from pathlib import Path

import ymm4d
from tests.support.language import english_in
from ymm4d.actions.catalogue import find
from ymm4d.messages import templates
from ymm4d.web.wording import page_strings

PACKAGE = Path(ymm4d.__file__).parent
PHASES_PUT_TOGETHER = {"f'{source} check'": ("visual check", "audio check", "export check")}


def test_both_languages_have_every_string_with_the_same_placeholders():
    english, japanese = map(page_strings, ("en", "ja"))

    def placeholders(strings):
        return {key: sorted(re.findall(r"\{\w+\}", text)) for key, text in strings.items()}

    assert placeholders(english) == placeholders(japanese)
    assert [key for key, text in japanese.items() if english_in(re.sub(r"\{.*?\}", "", text))] == []
    source = "".join(path.read_text(encoding="utf-8") for path in (PACKAGE / "web" / "static").rglob("*.js"))
    assert set(re.findall(r'\bt\("([\w.]+)"', source)) <= english.keys()


async def test_every_kind_of_job_has_japanese():
    actions = [await find(name) for name in json.loads((PACKAGE / "generated" / "actions.json").read_bytes())]
    assert {action.job_kind for action in actions if action.mode != "read"} == templates.names("ja", "kind").keys()


def phases_in(call):
    """The texts given as `phase=`, or as the phase of a function that reports progress."""
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    given = [each.value for each in call.keywords if each.arg == "phase"]
    for node in given + (call.args[:2] if name.lstrip("_") in ("report", "reached", "progress_of") else []):
        if isinstance(node, ast.JoinedStr):
            yield from PHASES_PUT_TOGETHER[ast.unparse(node)]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def test_every_phase_has_japanese():
    sources = (path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    nodes = (node for source in sources if re.search("report|phase", source) for node in ast.walk(ast.parse(source)))
    phases = {phase for node in nodes if isinstance(node, ast.Call) for phase in phases_in(node)}
    assert phases | {"completed", "failed", "cancelled"} == templates.names("ja", "phase").keys()
