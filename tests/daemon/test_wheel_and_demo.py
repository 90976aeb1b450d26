import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from ymm4d.cli.main import main
from ymm4d.demo import art, music
from ymm4d.render.tachie.presets import presets_of

REPOSITORY = Path(__file__).parents[2]


@pytest.mark.skipif(not shutil.which("uv"), reason="uv builds the wheel")
def test_the_demo_runs_from_a_wheel_in_another_folder(home, tmp_path, monkeypatch):
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path / "dist", REPOSITORY], check=True)
    [wheel] = (tmp_path / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        names = set(archive.namelist())
    data = ["migrations/env.py", "migrations/versions/*.py", "skills/*/*.md", "ymm4d/generated/*.json"]
    data += ["ymm4d/plans/themes/*.toml"]
    for pattern in data:
        paths = [path.relative_to(REPOSITORY).as_posix() for path in REPOSITORY.glob(pattern)]
        assert paths and {f"ymm4d/{path.removeprefix('ymm4d/')}" for path in paths} <= names

    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.setenv("TMPDIR", str(home.root))
    monkeypatch.delenv("YMM4D_DRAFT_VOICE")
    folder = tmp_path / "ymm4d-demo"
    folder.mkdir()
    (folder / "demo.ymmp").write_bytes(b"edited by the user")
    command = [sys.executable, "-m", "ymm4d", "demo", "--animation", "demo.webp"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert "Left out" not in done.stdout and "%" in done.stderr
    assert not list(home.root.iterdir())
    assert (folder / "demo.ymmp").read_bytes() == b"edited by the user"

    with Image.open(tmp_path / "demo.webp") as animation:
        assert animation.n_frames > 100 and (tmp_path / "demo.webp").stat().st_size < 2_000_000
    items = json.loads((folder / "demo-2.ymmp").read_bytes())["Timelines"][0]["Items"]
    assert sum("Serif" in item for item in items) == 6
    faces = presets_of("parts", str(folder / "demo-2-media" / "こむぎ"))  # They outlive the demo's own home.
    assert faces.keys() == {"笑顔", "驚き", "困り", "得意"}
    with av.open(folder / "demo-2.mp4") as container:
        assert container.streams.video[0].frames == max(item["Frame"] + item["Length"] for item in items)
        assert 20 <= container.duration / av.time_base <= 35
        sound = np.concatenate([frame.to_ndarray() for frame in container.decode(audio=0)], axis=1)
    assert 0.05 < np.sqrt(np.mean(sound**2)) < 0.3


def test_a_failed_demo_keeps_its_logs_and_says_where(home, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(art, "draw_all", lambda folder: None)  # So the plan's files are missing.
    monkeypatch.setattr(music, "compose_all", lambda folder: None)
    assert main(["demo", str(tmp_path / "out")]) == 1

    [kept] = tmp_path.glob("ymm4d-demo-*")
    assert str(kept) in capfd.readouterr().out
    assert (kept / "logs" / "daemon.log").is_file()
