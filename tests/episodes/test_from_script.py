"""A script with a theme becomes a finished episode."""

from PIL import Image

from tests.support.media import write_picture, write_tone
from tests.support.plans import item, line, placed, plan
from tests.support.tachie import write_parts
from ymm4d.cli.main import main

SCRIPT = """\
# にじのはなし

## 登場人物
- 霊夢: 聞き役

## はじめに（0:00〜0:10）
- BGM: 曲.wav
霊夢「にじってなに？」
ほし（笑いながら）「ひかりだよ。」

## しくみ
![図](図.png)
霊夢（眠い）「どうして？」
### くわしく
- 背景: 青空
テロップ「まがる」
二人「ゆっくりしていってね！」
霊夢「またね。」
"""


async def stored(call):
    return (await call("get_info/plan", idempotency_key="script"))["plan"]


async def test_headings_moods_and_notes_direct_the_episode(project, call, tmp_path):
    art = {"path": str(write_parts(tmp_path / "art")), "expressions": {"笑顔": {"目": "01.png"}}}
    await call("set_character", name="ほし", tachie=art)
    picture, music = write_picture(tmp_path / "図.png"), write_tone(tmp_path / "曲.wav", 1, sample_rate=8000)
    (script := tmp_path / "台本.md").write_text(SCRIPT, encoding="utf-8")
    await call("add_script", script_path=script, theme="kaisetsu", dry_run=True)
    assert not (await call.service.app.snapshot()).items

    reply = await call("add_script", script_path=script, theme="kaisetsu")
    assert [each["text"] for each in reply["passed_over"]] == ["登場人物", "- 霊夢: 聞き役", "- 背景: 青空"]
    assert reply["moods_without_face"] == ["ゆっくり霊夢（眠い）"]
    made = await stored(call)
    assert made["cards"]["title"] == "にじのはなし"
    assert [scene.get("chapter") for scene in made["scenes"]] == ["はじめに", "しくみ", None]
    shown = [[each.get("source") or each["text"] for each in scene["items"]] for scene in made["scenes"]]
    assert shown[0][:2] == [str(music), "にじのはなし"] and shown[1][0] == str(picture) and shown[2][0] == "まがる"
    assert made["scenes"][0]["items"][-1]["expression"] == "笑顔"


async def test_a_file_that_the_script_names_is_missed_aloud(project, call, tmp_path):
    script = tmp_path / "台本.txt"
    script.write_text("背景: 青空\n画像: 図.png\n霊夢「いち」\n魔理沙「に」\n", encoding="utf-8")
    for dry_run in (True, False):
        [warning] = (await call("add_script", script_path=script, theme="story", dry_run=dry_run))["warnings"]
        assert warning["code"] == "SCRIPT_FILE_MISSING" and ": 図.png." in warning["message"]


async def test_adding_it_again_voices_only_what_changed_and_drops_no_patch(project, call, tmp_path):
    (script := tmp_path / "台本.txt").write_text("霊夢「いち」\n魔理沙「に」\n", encoding="utf-8")
    await call("add_script", script_path=script, theme="story")
    script.write_text("魔理沙「ぜろ」\n霊夢「いち」\n魔理沙「に」\n", encoding="utf-8")
    assert (await call("add_script", script_path=script, theme="story"))["voices_made"] == 1
    voices = [each.text for each in (await call.service.app.snapshot()).in_order if each.type == "VoiceItem"]
    assert voices == ["ぜろ", "いち", "に"]

    await call("apply_edit", idempotency_key="script", patch={"set_plan": {"cards": {"title": "だい"}}})
    await call.fails("IDEMPOTENCY_KEY_CONFLICT", "add_script", script_path=script, theme="story")
    assert (await stored(call))["cards"] == {"title": "だい"}


async def test_publish_writes_the_plans_thumbnail_and_credits(project_in_each_editor, call, tmp_path):
    red, figure = tmp_path / "red.png", write_picture(tmp_path / "図.png")
    Image.new("RGB", (64, 64), "red").save(red)
    thumbnail = [
        item("bg", "image", red, style="background", credit="赤: 私"),
        item("t", "text", text="大きな題名です" * 2),
    ]
    items = [item("fig", "image", figure, credit="図: だれか"), line("l1")]
    written = plan(items, theme="chaban", cards={"title": "だい"}, thumbnail={"items": thumbnail})
    await call("apply_edit", plan=written, idempotency_key="k")
    before = await placed(call)

    reply = await call("control/publish", path=tmp_path / "v.mp4")
    assert "・図: だれか\n・赤: 私" in reply["credits"] and "図.png" not in reply["credits"]
    assert reply["subtitle_count"] == 1  # The name plate is no caption.
    with Image.open(reply["files"]["thumbnail"]) as picture:
        greens = picture.getchannel("G").point(lambda value: 255 * (value > 200))
        left, _, right, _ = greens.getbbox()  # The white outline of the words.
        assert picture.getpixel((5, picture.height - 5))[0] > 240 and 10 < left < right < picture.width - 10
    assert {name: each.revision for name, each in (await placed(call)).items()} == {
        name: each.revision for name, each in before.items()
    }


def test_one_command_makes_the_project_the_video_and_the_upload_files(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("YMM4D_DRAFT_VOICE")
    (tmp_path / "台本.md").write_text("霊夢「こんにちは」\n", encoding="utf-8")
    command = [
        "script",
        "台本.md",
        "--project",
        "p.ymmp",
        "--theme",
        "jikkyou",
        "--size",
        "160x90",
        "--export",
        "p.mp4",
    ]
    try:
        assert main(command) == 0
        assert main(command) == 1  # The video is there already.
    finally:
        main(["daemon", "stop"])
    assert {"p.ymmp", "p.mp4", "p.srt", "p.thumbnail.jpg"} <= {path.name for path in tmp_path.iterdir()}


async def test_a_thumbnail_shows_a_third_speaker_who_is_given_a_face(call, project, tmp_path):
    colours = {"甲": (255, 0, 0), "乙": (0, 0, 255), "丙": (255, 0, 255)}
    for name, colour in colours.items():
        art = write_picture(tmp_path / f"{name}.png", size=(40, 40), color=colour)
        await call("set_character", name=name, tachie={"path": art})
    lines = [line(f"l{n}", character=name) for n, name in enumerate(colours)]
    faces = [item(f"f{n}", "face", character=name) for n, name in enumerate(colours)]
    await call("apply_edit", plan=plan(lines, theme="kaisetsu", thumbnail={"items": faces}))
    with Image.open((await call("control/publish", path=tmp_path / "v.mp4"))["files"]["thumbnail"]) as picture:
        shown = [picture.getpixel((picture.width * sixth // 6, picture.height * 9 // 10)) for sixth in (1, 3, 5)]
    assert {tuple(255 * (channel > 127) for channel in each) for each in shown} == set(colours.values())
