"""What a person is shown of replies and stored jobs, in each language."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.calls import Caller
from tests.support.language import english_in
from ymm4d.cli import console
from ymm4d.cli.main import main
from ymm4d.editors.ymm4.protocol import failure
from ymm4d.messages import Message, for_person
from ymm4d.storage.schema import pack, unpack


async def test_findings_and_progress_are_worded_from_the_database(service, tmp_path):
    call = Caller(service)
    await call("control/new", path=str(tmp_path / "a.ymmp"))
    await call("add_item/text", text="はみ出す", length=1)
    job_id = (await call("qa_gate"))["job_id"]
    jobs = service.app.jobs
    checked = await jobs.store.get(job_id)
    await jobs.store.save(checked.changed(message=str(Message("export.rendering_frame", done=3, count=20))))

    stored = await jobs.store.get(job_id)
    assert (stored.message, for_person(stored.message, "ja")) == ("frame 3 of 20", "描画中 3/20 フレーム")
    findings = [issue["message"] for issue in stored.result["qa"]["issues"]]
    assert findings and all(map(english_in, findings))
    assert [english_in(for_person(each, "ja")) for each in findings] == [[]] * len(findings)


@pytest.mark.parametrize(
    ("reply", "japanese"),
    [
        ({"subject": "{ゆっくり}妖夢"}, "キャラクター「{ゆっくり}妖夢」は YMM4 に登録されていません。"),
        ({}, "キャラクターは YMM4 に登録されていません。"),
        ({"details": {"outcome_unknown": True}}, "編集の一部は元に戻せず"),
    ],
)
def test_an_error_of_the_plugin_keeps_its_details_in_japanese(reply, japanese):
    error = failure(None, json.dumps({"code": "CHARACTER_UNKNOWN", "message": "Its own words.", **reply}).encode())
    assert error.message == "Its own words."
    assert japanese in for_person(unpack(pack(error.message)), "ja")


def test_a_job_of_the_first_release_keeps_its_text(daemon, home, tmp_path, monkeypatch, capsys):
    daemon.start()
    failed = daemon.reply_now("control/open", path=str(tmp_path / "missing.ymmp"))
    daemon.stop()
    with closing(sqlite3.connect(home.database)) as database, database:
        error = {"success": False, "error_code": "FILE_NOT_FOUND", "error": "As it was."}
        assert pack(error) == json.dumps(error, separators=(",", ":")).encode()
        database.execute("UPDATE jobs SET error = ?, message = 'sound'", [pack(error)])
    monkeypatch.setenv("YMM4D_LANG", "ja")
    daemon.start()

    assert main(["jobs", "show", failed["job_id"]]) == 0
    assert "As it was.（FILE_NOT_FOUND）" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("settings", "expected"),
    [("editor = 3", "editor: 'ymm4', 'file' のどれかにしてください"), ("\neditor ＝ 3", "2 行目の 8 文字目")],
)
def test_a_daemon_that_cannot_start_says_why_in_japanese(home, monkeypatch, capsys, settings, expected):
    home.config.write_text(settings, encoding="utf-8")
    monkeypatch.delenv("YMM4D_EDITOR")
    monkeypatch.setenv("YMM4D_LANG", "ja")
    assert main(["jobs"]) == 1
    shown = capsys.readouterr().err
    assert expected in shown and not english_in(shown), shown


def test_japanese_help_fits_the_terminal(monkeypatch, capsys):
    monkeypatch.setenv("YMM4D_LANG", "ja")
    monkeypatch.setenv("COLUMNS", "80")
    for command in ("jobs", "script", "selftest", "setup"):
        with pytest.raises(SystemExit):
            main([command, "--help"])
    assert max(map(console.width, capsys.readouterr().out.splitlines())) <= 80
