"""Projects that YMM4 users saved, through the product's own actions."""

import hashlib
import json
import os
import re
from collections import Counter

import pytest

from tests.conftest import SAMPLES
from tests.editors.file.projects import BAD_FILES, as_bytes
from tests.support import judges

WHOLE_EXPORTS = os.environ.get("WHOLE_EXPORTS") == "1"  # Minutes of encoding; otherwise three frames of each.


def facts_of(samples, name):
    section = (samples / "SOURCES.md").read_text(encoding="utf-8").split(f"## {name}\n")[1].split("\n## ")[0]
    numbers = r"(\d+) fps, (\d+)x(\d+), timelines (\d+), characters (\d+), last frame (\d+)"
    counts = {kind: int(count) for kind, count in re.findall(r"(\w+Item) (\d+)", section.split("- Items")[1])}
    return re.search(r"SHA-256 (\w+)", section)[1], tuple(map(int, re.search(numbers, section).groups())), counts


def timeline_in(data):
    return data["Timeline"] if "Timeline" in data else data["Timelines"][0]


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.glob("*.ymmp")) or ["none"])
async def test_a_sample_opens_saves_takes_a_line_and_exports(samples, call, tmp_path, name):
    checksum, facts, counts = facts_of(samples, name)
    original, path = (samples / name).read_bytes(), tmp_path / name
    path.write_bytes(original)

    opened = await call("control/open", path=path)
    items = []
    while len(items) < (page := await call("get_info/items", offset=len(items)))["count"]:
        items += page["items"]
    characters = (await call("get_info/characters"))["characters"]
    own = [each["name"] for each in characters if each["source"] == "project"]
    timelines = (await call("get_info/project"))["timelines"]
    end = max((item["endFrame"] for item in items), default=0)
    assert (opened["fps"], opened["width"], opened["height"], len(timelines), len(own), end) == facts
    assert Counter(item["type"] for item in items) == counts

    await call("control/save")
    assert hashlib.sha256(path.read_bytes()).hexdigest().startswith(checksum)

    await call("add_item/voice", character=characters[0]["name"], text="𠮷野家だよ～😀", frame=end)
    await call("control/save")
    expected, line = json.loads(original), timeline_in(json.loads(path.read_bytes()))["Items"][-1]
    timeline = timeline_in(expected)
    sibling = next((item for item in timeline["Items"] if item["$type"] == line["$type"]), line)
    assert (line["Serif"], line["Frame"]) == ("𠮷野家だよ～😀", end)
    assert line.keys() == sibling.keys() | {"Remark"}
    assert line["Volume"].keys() == sibling["Volume"].keys()
    timeline["Items"].append(line)
    timeline["Length"] = end + line["Length"]
    layout = {"indent": 2, "newline": "\r\n" if b"\r\n" in original else "\n"} if b"\n" in original else {}
    assert path.read_bytes() == as_bytes(expected, **layout)

    frames = range(timeline["Length"]) if WHOLE_EXPORTS else range(max(end - 2, 0), end + 1)
    video = tmp_path / "draft.mp4"
    result = await call.result(
        "control/export", path=video, quality="draft", start_frame=frames.start, end_frame=frames.stop
    )
    assert (result["renderer"], result["verified"]) == ("draft", True)
    assert len(judges.frame_times(video)) == len(frames)


async def test_each_bad_project_gives_one_clear_error_and_changes_nothing(call, project, tmp_path):
    before = await call("get_info/project")
    for content, code, cause in BAD_FILES.values():
        (tmp_path / "bad.ymmp").write_bytes(content)
        reply = await call.fails(code, "control/open", path=tmp_path / "bad.ymmp")
        assert cause in reply["error"]
    await call.fails("FILE_NOT_FOUND", "control/open", path=tmp_path / "none.ymmp")
    assert await call("get_info/project") == before


async def test_a_project_is_not_saved_under_ymm4s_feet(call, project, stand_in):
    await call("add_item/text", text="文")
    on_disk = project.read_bytes()
    stand_in.stop()
    stand_in.start(project)
    await call.fails("PROJECT_OPEN_IN_YMM4", "control/save")
    assert project.read_bytes() == on_disk
    stand_in.stop()
    await call("control/save")
    assert "文".encode() in project.read_bytes()
