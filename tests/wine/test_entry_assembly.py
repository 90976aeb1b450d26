"""The built .ymme in a WPF stand-in, driven by the daemon on Windows Python, under Wine."""

import subprocess
from pathlib import PureWindowsPath

from PIL import Image

from tests.support.plans import REIMU
from tests.support.processes import wait_for
from tests.support.standin import write_project
from tests.support.wine import WpfStandIn, windows_daemon, windows_path


def test_the_plugin_starts_with_ymm4_edits_renders_and_obeys_its_panel(windows_home, tmp_path):
    with WpfStandIn(windows_home.root) as host, windows_daemon(windows_home) as daemon:
        host.use_managed_http()
        host.start(write_project(tmp_path / "動画.ymmp"))
        wait_for(windows_home.plugin_connection.exists)
        daemon.start(YMM4D_EDITOR="ymm4")
        host.screenshot(tmp_path / "panel.png")

        added = daemon.reply_now("add_item/voice", text="こんにちは", character=REIMU)
        assert added["success"], added
        assert (host.heard(), host.undo_steps()) == ([("こんにちは", 0.67)], 1)

        captured = daemon.reply_now("preview/seek_capture", frame=3)
        with Image.open(PureWindowsPath(captured["images"][0]["path"]).as_posix().removeprefix("Z:")) as frame:
            assert (frame.size, captured["renderer"]) == ((320, 180), "ymm4")
            assert [frame.convert("RGB").getpixel((80, y)) for y in range(11, 180, 23)] == host.bands([3])[0]

        assert daemon.reply_now("control/undo")["success"]
        assert host.items() == []

        host.show_dialog("更新の確認")
        wait_for(lambda: "更新の確認" in daemon.reply_now("get_info/items").get("error", ""))
        host.close_dialog()

        assert any(text.startswith("動作中") for text in host.panel_texts())
        host.press("停止")
        assert "停止中" in host.panel_texts()
        assert daemon.reply_now("get_info/items")["error_code"] == "YMM4_NOT_RUNNING"
        host.press("開始")
        wait_for(lambda: daemon.reply_now("get_info/items")["success"])

        daemon.kill()
        host.stop()
        assert not windows_home.plugin_connection.exists()


def test_the_plugin_stays_inert_in_a_command_line_encode(windows_home, tmp_path):
    host = WpfStandIn(windows_home.root)
    host.set_encoder(fault="missing")
    project = windows_path(write_project(tmp_path / "動画.ymmp"))
    subprocess.run([host.executable, "--encode", project, "--output", project + ".mp4"], check=True, timeout=120)

    assert list(windows_home.root.iterdir()) == []
