"""The catalogue and the code agree, so no message can fail at the moment when it is needed, in any language."""

import argparse
import ast
import importlib
import json
import re
import tomllib
from collections import Counter
from functools import cache
from pathlib import Path
from string import Formatter

import orjson
import pytest

import ymm4d
from tests.support.language import english_in
from ymm4d.errors import Ymm4dError
from ymm4d.messages import Message, Worded, for_person, own_language, templates
from ymm4d.messages.json_text import dumps_for_person
from ymm4d.storage.schema import pack, unpack

PACKAGE = Path(ymm4d.__file__).parent
MESSAGES = PACKAGE / "messages"


def entries(folder):
    return [
        row for file in (MESSAGES / folder).glob("*.toml") for row in tomllib.loads(file.read_text("utf-8")).items()
    ]


def catalogue(folder):
    return dict(entries(folder))


@cache
def uses():
    """(place, key, names of values) of each `Message(...)` in the source."""
    found = []
    for path in set(PACKAGE.rglob("*.py")) - {MESSAGES / "keeping.py"}:
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "id", None) == "Message":
                place = f"{path.relative_to(PACKAGE)}:{call.lineno}"
                found += [(place, key, {each.arg for each in call.keywords}) for key in keys_of(call.args[0], place)]
    return found


def keys_of(node, place):
    if isinstance(node, ast.IfExp):
        return [*keys_of(node.body, place), *keys_of(node.orelse, place)]
    assert isinstance(node, ast.Constant), f"{place}: write the key out, so that it can be checked and searched for"
    return [node.value]


def placeholders(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name is not None}


def test_every_message_has_a_template_for_its_values():
    english = catalogue("en")
    assert [(place, key) for place, key, _ in uses() if key not in english] == []
    assert [(place, key) for place, key, names in uses() if not placeholders(english[key]) <= names] == []


def test_every_template_is_used():
    assert catalogue("en").keys() - {key for _, key, _ in uses()} == {"quoted"}


@pytest.mark.parametrize("folder", ["en", "en-person", "ja"])
def test_a_key_stands_once_and_is_a_models_too(folder):
    assert [key for key, count in Counter(key for key, _ in entries(folder)).items() if count > 1] == []
    assert catalogue(folder).keys() - catalogue("en").keys() == set()


def test_every_message_has_japanese():
    japanese = catalogue("ja")
    assert catalogue("en").keys() - japanese.keys() == set(), "word these in messages/ja/"
    assert [key for key, text in japanese.items() if english_in(re.sub(r"\{.*?\}", "", text))] == []


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_person_is_given_the_same_values_as_a_model(language):
    worded = {key: (text, templates.for_person(language, key)) for key, text in entries("en")}
    assert {key: both for key, both in worded.items() if placeholders(both[0]) != placeholders(both[1])} == {}


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_person_is_not_addressed_as_a_model(language):
    actions = json.loads((PACKAGE / "generated" / "actions.json").read_bytes())
    calls = "|".join(name for name in actions if not name.isalpha())
    for_a_model = re.compile(rf"(?<!ymm4d call )(?<!\()\b({calls}|ymm4_[a-z]+)\b|\b[Tt]he user\b|\w:true\b")
    # Parts of a complaint about arguments are read by whoever wrote those arguments.
    whole = [key for key, text in entries("en") if key[0].isupper() or text.endswith(".")]
    assert [key for key in whole if for_a_model.search(templates.for_person(language, key))] == [], (
        f"word these for a person in messages/{templates.FOLDERS[language]}/"
    )


def test_japanese_fits_code_page_932_and_names_tables_that_exist():
    for file in (MESSAGES / "ja").rglob("*.toml"):
        text = file.read_text(encoding="utf-8")
        assert text.encode("cp932").decode("cp932") == text, file
        assert all(templates.names("ja", table) for table in re.findall(r":@(\w+)\}", text)), file


def test_every_code_of_the_plugin_has_japanese():
    sources = (PACKAGE.parent / "plugin-csharp" / "src").rglob("*.cs")
    text = "".join(path.read_text(encoding="utf-8") for path in sources if "obj" not in path.parts)
    codes = set(re.findall(r'"([A-Z][A-Z0-9]+(?:_[A-Z]+)+)"', text))
    worded_by_the_daemon = {"REQUEST_REFUSED", "UNKNOWN_OPERATION"}
    assert codes - worded_by_the_daemon - {"YMM4D_HOME"} == set(filter(str.isupper, templates.names("ja", "plugin")))


def helps_of(parser):
    for action in parser._actions:
        yield action.help
        if isinstance(action, argparse._SubParsersAction):
            yield from (each.help for each in action._choices_actions)
            yield from (text for each in action.choices.values() for text in helps_of(each))


def test_every_command_and_option_has_japanese_help():
    commands = {path.stem for path in (PACKAGE / "cli" / "commands").glob("[a-z]*.py")}
    assert commands == templates.names("ja", "command").keys()
    helps = set()
    for name in commands:
        parser = argparse.ArgumentParser()
        importlib.import_module(f"ymm4d.cli.commands.{name}").configure(parser)
        helps.update(helps_of(parser))
    known = {None, argparse.SUPPRESS, *templates.names("ja", "help"), *templates.names("ja", "argparse")}
    assert [text for text in helps - known if text.isascii()] == [], "word these in messages/ja/names/help.toml"


def test_users_text_stays_text():
    cause = Message("common.system_said_of", reason="{path}", path=["{0!r}", None, Path("a")])
    error = Ymm4dError(Message("IO_ERROR", cause=cause))
    assert (error.code, error.message) == ("IO_ERROR", "{path}: {0!r}, , a. Check the disk, then try again.")
    assert for_person(error.message, "ja").startswith("{path}（{0!r}、、a）。")
    reply = {"label": str(Message("analysis.cut")), "serif": "Cut"}
    assert orjson.loads(dumps_for_person(unpack(pack(reply)), "ja")) == {"label": "カット", "serif": "Cut"}


def test_stored_text_is_a_models_english_and_can_be_worded_again():
    inner = str(Message("jobs.timeout", seconds=1.5))
    text = str(Message("JOB_INTERRUPTED.needs_project", cause=inner, path=Path("\udc91.ymmp")))
    [stored] = unpack(pack([text]))
    assert orjson.dumps(stored) == orjson.dumps(text[:])
    assert "control/resume_job" in stored
    assert "ymm4d jobs resume" in for_person(stored, "en")
    assert for_person(stored, "ja") == for_person(text, "ja")
    assert for_person(stored, "ja").startswith("制限時間の 1.5 秒")


@pytest.mark.parametrize("message", [Message("A_KEY.now_gone"), Message("jobs.timeout", minutes=1)])
def test_text_that_another_version_stored_keeps_its_english(message):
    assert for_person(unpack(pack(Worded.of(message, "As it was."))), "ja") == "As it was."


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANG": "ja_JP.UTF-8"}, "ja"),
        ({"LANG": "ja_JP.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "ja_JP.UTF-8", "YMM4D_LANG": "en"}, "en"),
        ({"LANG": "de_DE.UTF-8", "YMM4D_LANG": "JA"}, "ja"),
        ({"LANG": "de_DE.UTF-8", "YMM4D_LANG": ""}, "en"),
    ],
)
def test_the_language_follows_the_variable_then_the_locale(monkeypatch, variables, language):
    for name in ("YMM4D_LANG", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert own_language() == language
