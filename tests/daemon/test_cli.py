import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import YMM4D, run_cli, wait_for
from ymm4d.cli import console
from ymm4d.cli.main import main

AWKWARD = "𠮷野家🎉～"


def test_help_lists_every_command_and_each_has_its_own(capsys):
    assert main([]) == 0
    overview = capsys.readouterr().out
    for command in ("call", "daemon", "demo", "doctor", "jobs", "mcp", "setup"):
        assert f"\n    {command} " in overview
        with pytest.raises(SystemExit, match="0"):
            main([command, "--help"])


def test_status_starts_nothing(daemon, capsys):
    assert main(["daemon", "status", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"running": False, "pid": None, "home": str(daemon.home.root)}


@pytest.mark.parametrize(
    ("given", "code"),
    [("{action:x}", "INVALID_ARGUMENT"), ("[]", "INVALID_ARGUMENT"), ("@missing.json", "FILE_NOT_FOUND")],
)
def test_call_refuses_bad_arguments_without_a_daemon(daemon, capsys, given, code):
    assert main(["call", "ymm4_interact", given]) == 1
    assert json.loads(capsys.readouterr().out)["error_code"] == code
    assert not daemon.client.status()


def test_call_takes_files_as_windows_saves_them_and_prints_losslessly_in_cp932(daemon, tmp_path):
    path, request = tmp_path / f"{AWKWARD}.ymmp", tmp_path / "request.json"
    new = {"action": "control", "sub_action": "new", "path": str(path)}
    request.write_text(json.dumps(new, ensure_ascii=False), encoding="utf-16")  # PowerShell's `>`.
    made = run_cli("call", "ymm4_interact", f"@{request}", environment={"PYTHONIOENCODING": "cp932"}, encoding="cp932")
    assert (made.returncode, json.loads(made.stdout)["projectPath"]) == (0, str(path))

    again = run_cli("call", "ymm4_interact", "-", input="\ufeff" + json.dumps(new, ensure_ascii=False))
    assert (again.returncode, json.loads(again.stdout)["error_code"]) == (1, "FILE_EXISTS")
    assert json.loads(run_cli("call", "get_info/project").stdout)["projectName"] == AWKWARD


def test_call_names_the_tool_that_an_action_belongs_to(daemon, capsys):
    for name, said in {
        "preview/watch": 'ymm4_preview. Call that with {"action":"watch"}',
        "marker_inspect": "timeline_marker_inspect. Call that with {}",
    }.items():
        assert main(["call", name]) == 1
        assert said in json.loads(capsys.readouterr().out)["error"]


def test_jobs_from_submission_to_pruning(waiting_daemon, tmp_path, capsys):
    daemon, go = waiting_daemon.start(), tmp_path / "go"
    daemon.reply_now("control/new", path=tmp_path / f"{AWKWARD}.ymmp")
    daemon.reply_now("control/save")
    job_id = daemon.reply_now("test_wait", until=go, message="霊夢\x1b[2J", wait_seconds=0)["job_id"]
    wait_for(lambda: daemon.reply_now("get_info/job", job_id=job_id)["progress"])

    def jobs(*arguments, status=0):
        assert main(["jobs", *arguments]) == status
        return capsys.readouterr().out

    header, waiting, saved, _ = jobs().splitlines()
    assert "running 50%" in waiting and "\x1b" not in waiting and AWKWARD in saved
    assert console.width(waiting.partition("霊夢")[0]) == header.index("NOTE")
    assert "\\U00020bb7野家" in run_cli("jobs", environment={"PYTHONIOENCODING": "cp932"}, encoding="cp932").stdout
    assert "add --offset 1" in jobs("--limit", "1")
    assert [job["job_id"] for job in json.loads(jobs("--json", "list", "--status", "running"))["jobs"]] == [job_id]
    assert "began" in jobs("show")

    jobs("cancel", job_id)
    assert "JOB_CANCELLED" in jobs("follow", job_id, status=1)
    jobs("resume", job_id)
    following = subprocess.Popen([*YMM4D, "jobs", "follow", "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert any(b"50%" in line for line in following.stderr)
    go.touch()
    assert json.loads(following.communicate()[0])["status"] == "completed"
    assert following.returncode == 0

    assert json.loads(jobs("prune", "--json"))["removed"] == 0
    assert json.loads(jobs("prune", "--older-than-days", "0", "--json"))["removed"] == 3
    assert json.loads(jobs("show", job_id, "--json", status=1))["error_code"] == "JOB_NOT_FOUND"


def test_tables_align_wide_narrow_and_combining_characters(capsys):
    console.print_table([("ゆっくり", "a"), ("ﾕｯｸﾘ", "b"), ("か\u3099🎉", "c")])
    assert capsys.readouterr().out.splitlines() == ["ゆっくり  a", "ﾕｯｸﾘ      b", "か\u3099🎉      c"]
    assert console.clip("ゆっくりしていってね", 10) == "ゆっく..."


def test_the_manuals_examples_run(daemon):
    manual = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
    examples = "".join(re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)).splitlines()
    assert examples
    for example in examples:
        assert main(shlex.split(example)[1:]) == 0, example
