"""`ymm4d setup` and `ymm4d doctor` on Windows Python with code page 932, under Wine."""

import json
import zipfile

from tests.support.processes import wait_for
from tests.support.wine import python_path, run_python, started_daemons, windows_path

# Wine sets the user's folders from its registry, so they are replaced from inside.
AS_THE_USER = """
import os, sys
profile = sys.argv.pop(1)
os.environ.update(USERPROFILE=profile, APPDATA=profile + r"\\Roaming", LOCALAPPDATA=profile + r"\\Local")
from ymm4d.cli.main import main
sys.exit(main())
"""


def test_set_up_check_and_uninstall(windows_home, tmp_path, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    profile = windows_home.root.parent
    ymm4 = profile / "Desktop" / "ゆっくり𠮷"
    desktop = profile / "Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json"
    for folder in (ymm4, desktop.parent):
        folder.mkdir(parents=True)
    (ymm4 / "YukkuriMovieMaker.exe").touch()
    # The checkout is not installed in that Python, and clients pass on only the entry's own variables.
    environment = {"PYTHONPATH": python_path(), "GEMINI_API_KEY": "secret"}
    others = {"mcpServers": {"別": {"command": "🎉"}}}
    desktop.write_bytes(json.dumps({"mcpServers": {**others["mcpServers"], "ymm4d": {"env": environment}}}).encode())
    with zipfile.ZipFile(tmp_path / "ymm4d.ymme", "w") as package:
        package.writestr("ymm4d/Ymm4d.Plugin.dll", "plugin")

    def ymm4d(*arguments):
        done = run_python("-c", AS_THE_USER, windows_path(profile), *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.decode("cp932")

    report = ymm4d("setup", "--plugin", windows_path(tmp_path / "ymm4d.ymme"))
    assert "利用者 表" in report and "secret" not in report
    assert (ymm4 / "user/plugin/ymm4d/Ymm4d.Plugin.dll").read_bytes() == b"plugin"
    assert json.loads(desktop.read_bytes())["mcpServers"]["ymm4d"]["command"].endswith("python.exe")

    checks = {check["check"]: check for check in json.loads(ymm4d("doctor", "--json"))["checks"]}
    assert {checks[name]["verdict"] for name in ("start-up task", "Claude Desktop", "plugin", "editor")} == {"ok"}
    # Wine registers tasks, but starts none.
    assert checks["daemon"]["verdict"] == "warning" and "Task Scheduler" in checks["daemon"]["detail"]

    ymm4d("setup", "--uninstall")
    assert json.loads(desktop.read_bytes()) == others
    assert not (ymm4 / "user/plugin/ymm4d").exists()
    wait_for(lambda: not started_daemons(windows_home))
