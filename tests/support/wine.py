"""Windows Python (code page 932) and WPF under Wine. `.ci/prepare-wine` installs what these need."""

import functools
import os
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.support.dotnet import USER_CACHE, built
from tests.support.standin import StandIn

REPOSITORY = Path(__file__).parents[2]


@functools.cache
def on_windows():
    """The program that runs Windows builds. Skips the test unless it is there and prepared."""
    program = Path(os.environ.get("ON_WINDOWS") or REPOSITORY.parent / "shared/tools/on-windows")
    root = Path(os.environ.get("ON_WINDOWS_DIR") or USER_CACHE / "ymm4d-on-windows")
    if not (program.exists() and (root / "ymm4d-requirements.txt").exists()):
        pytest.skip("Wine is not prepared: run .ci/prepare-wine")
    return str(program)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class WpfStandIn(StandIn):
    """The stand-in as a WPF application, with the built .ymme installed in it."""

    def _build(self):
        return built("tests/StandIn.Wpf", _wpf_setting())

    def _install(self):
        super()._install()
        package = built("src/Ymm4d.Plugin", _wpf_setting(), output="bin") / "ymm4d.ymme"
        with zipfile.ZipFile(package) as archive:
            archive.extractall(self.folder / "user/plugin")

    def _command(self):
        return [on_windows(), "dotnet", windows_path(self.folder / "YukkuriMovieMaker.dll")]

    def _path(self, path):
        return windows_path(path)

    def panel_texts(self):
        return self._call("PanelTexts")

    def press(self, label):
        """Presses the panel's button or check box whose label starts like this."""
        self._call("Press", label)

    def screenshot(self, path):
        self._call("Screenshot", windows_path(path))


@functools.cache
def _wpf_setting():
    return "WpfDir=" + subprocess.check_output([on_windows(), "wpf-dir"], encoding="utf-8").strip()
