import re
from pathlib import Path

import pytest

from ymm4d.config import Config, Section, load_config
from ymm4d.errors import Ymm4dError

EXAMPLE = Path(__file__).parents[1] / "config.example.toml"


def test_the_example_holds_the_defaults_and_names_every_setting(monkeypatch):
    monkeypatch.delenv("YMM4D_EDITOR", raising=False)
    text = EXAMPLE.read_text(encoding="utf-8")

    assert load_config(EXAMPLE).model_dump() == Config().model_dump()
    for name in (name for section in Section.__subclasses__() for name in section.model_fields):
        assert re.search(rf"^(# )?{name} =|^\[.*\b{name}\b", text, re.MULTILINE), name


def test_the_examples_behind_comments_are_valid(home):
    text = re.sub(r'^# (?=(\w+|"\w+") = )', "", EXAMPLE.read_text(encoding="utf-8"), flags=re.MULTILINE)
    home.config.write_text(text, encoding="utf-8-sig", newline="\r\n")  # As Notepad may save it.

    assert list(load_config(home.config).characters["ゆっくり霊夢"].expressions) == ["笑顔", "驚き", "怒り"]


def test_ones_own_characters_add_to_the_default_cast(home):
    own = '[characters."ゆっくり霊夢"]\nlayer = 2\n[characters."妹"]\naliases = ["まりさ"]'
    home.config.write_text(own, encoding="utf-8")

    cast = load_config(home.config).characters

    assert [(name, each.layer, each.aliases) for name, each in cast.items()] == [
        ("ゆっくり霊夢", 2, ["霊夢", "れいむ"]),
        ("ゆっくり魔理沙", 8, ["魔理沙"]),
        ("妹", None, ["まりさ"]),
    ]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"[jobs]\nmax_backlog = 0", "jobs.max_backlog"),
        (b"[jobs]\nmax_paralel = 2", "jobs.max_paralel"),
        (b'[ymm4]\ninstall_dir = "C:\\YMM4"', "line 2"),
        (rb'characters.a.expressions.smile.Eye = "C:\tachie\reimu\face.png"', "smile.Eye .* 'single quotes'"),
        ("editor\u3000= 'file'".encode(), "line 1.*full-width"),
        ("# 設定".encode("cp932"), "UTF-8"),
        ("# 設定".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_setting_is_named(home, content, named):
    home.config.write_bytes(content)

    with pytest.raises(Ymm4dError, match=named) as refusal:
        load_config(home.config)
    assert refusal.value.code == "CONFIG_INVALID"


def test_settings_to_which_notepad_added_txt_are_not_passed_over(home):
    (home.root / "config.toml.txt").write_bytes(b"editor = 'file'")

    with pytest.raises(Ymm4dError, match=r"take \.txt off"):
        load_config(home.config)
    home.config.write_bytes(b"jobs.max_parallel = 2")
    assert load_config(home.config).jobs.max_parallel == 2
