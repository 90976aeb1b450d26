"""Against VOICEVOX's real server. Its readings are real; its sound and mora lengths are not."""

import asyncio
import base64
import io
import json
import shutil
import wave
from contextlib import closing
from fractions import Fraction

import brotli
import numpy as np
import pytest

from tests.speech.conftest import ZUNDA
from tests.support.plans import REIMU, line, plan
from ymm4d.config import Config, VoicevoxSettings, load_config
from ymm4d.errors import Interruption, Ymm4dError
from ymm4d.installation.voicevox_check import check_voicevox
from ymm4d.speech.credits import OPEN_JTALK_CREDIT, voice_credits
from ymm4d.speech.protocol import Line
from ymm4d.speech.speakers import VoiceChoice, choose_voice
from ymm4d.speech.voicevox import ServerAway, Voicevox
from ymm4d.timeline.items import Item
from ymm4d.timeline.times import parse_timespan
from ymm4d.timeline.views import Voice, VoiceParameters, json_by_name
from ymm4d.timeline.views.voicevox import mouth_shapes

SAMPLES = {"g2": "ymmp/g2-voicevox-psd.ymmp", "g1": "picture/g1-zoom-voicevox-excerpt.ymmp"}
A_LINE = Line(ZUNDA, "あ", "あ", None, "voicevox", VoiceParameters({"StyleID": 3}))


def saved_voices(path):
    project = json.loads(path.read_bytes())
    items = (project.get("Timeline") or project["Timelines"][0])["Items"]
    return [item for item in items if "VoiceItem" in item["$type"]]


def kinds(value):
    """The keys in their order, and the kind of each value. Of a list, its first entry stands for all."""
    if isinstance(value, dict):
        return [(key, each if key == "$type" else kinds(each)) for key, each in value.items()]
    return kinds(value[0]) if isinstance(value, list) and value else type(value).__name__


async def voices(call):
    return [Voice(item) for item in (await call.service.app.snapshot()).in_order if item.type == "VoiceItem"]


@pytest.mark.parametrize("generation", SAMPLES)
async def test_a_line_is_written_as_ymm4_writes_it(voicevox, call, samples, tmp_path, generation):
    path = tmp_path / "sample.ymmp"
    project = json.loads((samples.parent / SAMPLES[generation]).read_bytes())
    text = json.dumps(project)
    if generation == "g1":  # The dummy server lacks its speaker.
        text = text.replace("9f3ee141-26ad-437e-97bd-d22298d02ad2", "388f246b-8c41-4ac1-8e2d-5d79f3ff56d9")
        text = text.replace('"StyleID": 20', '"StyleID": 3')
    path.write_text(text, encoding="utf-8-sig")
    real = saved_voices(path)[0]
    await call("control/open", path=path)
    assert voicevox.routes == []
    added = await call("add_item/voice", character=real["CharacterName"], text=real["Serif"].strip(), frame=9000)
    await call("control/save")
    ours = saved_voices(path)[-1]
    assert (added["length_source"], ours["Frame"], ours["Hatsuon"]) == ("synthesised", 9000, real["Hatsuon"])
    assert ours.keys() - {"Remark"} == real.keys()
    for key in ("Pronounce", "VoiceParameter", "VoiceCache", "VoiceLength"):
        assert kinds(ours[key]) == kinds(real[key])
    with wave.open(io.BytesIO(brotli.decompress(base64.b64decode(ours["VoiceCache"])))) as sound:
        assert sound.getparams()[:3] == (1, 2, 24000)
        assert abs(Fraction(sound.getnframes(), 24000) - parse_timespan(ours["VoiceLength"])) < 1e-7


def test_a_chosen_voice_equals_a_real_characters_even_with_no_server(home, samples):
    [real] = json.loads((samples / "g2-voicevox-psd.ymmp").read_bytes())["Characters"]
    fields, note = choose_voice(VoiceChoice(speaker=ZUNDA, style="ノーマル"), home, Config())
    assert json.dumps(fields) == json.dumps({key: real[key] for key in ("Voice", "VoiceParameter")})
    assert "draft voices" in str(note)
    with pytest.raises(Ymm4dError, match=r"Did you mean ずんだもん\?.*does not answer"):
        choose_voice(VoiceChoice(speaker="ずんだ"), home, Config())
    with pytest.raises(Ymm4dError, match="Choose one of: ノーマル"):
        choose_voice(VoiceChoice(speaker=ZUNDA, style="怒り"), home, Config())


def test_the_mouth_follows_a_real_query(samples):
    """テ'_スト in frames of 1/93.75 s: 9 of silence, 7 + 11, 5 + 8, and so on to the 75 of its sound."""
    shapes = mouth_shapes(Item(saved_voices(samples / "g2-voicevox-psd.ymmp")[0]))
    expected = [(0, "Silent"), (9, "E"), (27, "U"), (40, "O"), (66, "Silent")]
    assert [(round(seconds * 93.75), shape) for seconds, shape in shapes] == expected


async def test_a_voice_is_heard_tuned_and_credited_without_the_server(zunda, call, project, home):
    assert "dummy2" in (await call("get_info/speakers"))["speakers"]
    added = await call("add_item/voice", character=ZUNDA, text="A&B=#1\nまあ", speed=130)
    [voice] = await voices(call)
    query = voice.item.data["Pronounce"]["AudioQuery"]
    assert (query["speedScale"], query["kana"]) == (1.3, voice.reading) and voice.reading.endswith("マ'ア")
    assert voice.item.data["LipSyncFrames"][0] == {"Time": "00:00:00", "Shape": "Silent"}
    edit = {"item_id": added["item_id"], "prop": "Hatsuon"}
    await call.fails("VOICE_SYNTHESIS_FAILED", "edit_item/property", value="ア'イ'", **edit)
    await call("edit_item/property", value="アイ'", **edit)
    [voice] = await voices(call)
    assert [mora["text"] for mora in voice.item.data["Pronounce"]["AudioQuery"]["accent_phrases"][0]["moras"]] == [
        *"アイ"
    ]

    zunda.fault, zunda.lines_left = "dead", 0
    workspace, snapshot = await call.service.app.workspace(), await call.service.app.snapshot()
    with closing(await workspace.open_renderer(snapshot)) as renderer:
        assert not renderer.not_rendered(0, voice.item.end)
        assert np.abs(np.concatenate(list(renderer.audio(0, voice.item.end)))).max() > 0.05
    characters = json_by_name(await workspace.characters())
    found = voice_credits(snapshot.items, characters, home, Config(), uses_draft_voices=True)
    assert found == (["VOICEVOX:dummy2"], [])


async def test_tuned_morae_outlast_a_change_of_speed_but_not_of_words(zunda, call, project):
    async def query():
        return (await voices(call))[0].item.data["Pronounce"]["AudioQuery"]

    await call("apply_edit", plan=plan([line("a", "あいう", ZUNDA)]), idempotency_key="k")
    await call("control/save")
    saved = json.loads(project.read_bytes())
    tuned = saved["Timelines"][0]["Items"][0]["Pronounce"]["AudioQuery"]["accent_phrases"]
    tuned[0]["moras"][0] |= {"pitch": 6.25, "vowel_length": 0.75}
    project.write_text(json.dumps(saved), encoding="utf-8")
    await call("control/open", path=project)

    await call("apply_edit", idempotency_key="k", patch={"set": {"a": {"speed": 120}}})
    assert ((await query())["accent_phrases"], (await query())["speedScale"]) == (tuned, 1.2)
    edit = {"item_id": (await voices(call))[0].item.id}
    await call("edit_item/property", prop="VoiceParameter.Speed", value=150, **edit)
    assert ((await query())["accent_phrases"], (await query())["speedScale"]) == (tuned, 1.5)
    await call("edit_item/property", prop="Serif", value="あいうえ", **edit)
    assert (await query())["accent_phrases"][0]["moras"][0]["pitch"] != 6.25


def test_drafts_credit_open_jtalk_and_an_unnamed_speaker_is_reported(speech_on, home):
    voice = Voice.sketch("誰か", "あ", 30).changed({"Hatsuon": "ア'", "VoiceParameter": {"StyleID": 999}})
    characters = {"誰か": {"Voice": {"API": "voicevox", "Arg": "unheard-of"}}}
    assert voice_credits([voice], characters, home, Config(), uses_draft_voices=True) == ([OPEN_JTALK_CREDIT], [])
    lines, [warning] = voice_credits([voice], characters, home, Config(), uses_draft_voices=False)
    assert lines == [] and "誰か" in str(warning)


async def test_other_voices_never_ask_the_server(zunda, call, project):
    await call("apply_edit", plan=plan([line("a", character=REIMU)]), idempotency_key="k")
    await call("reconcile_edit", idempotency_key="k")
    await call("get_info/readings")
    assert zunda.routes == []


@pytest.mark.parametrize(("fault", "said"), [("dead", "does not answer"), ("failing", "500"), ("cut", "incomplete")])
async def test_a_server_that_goes_wrong_leaves_drafts_and_says_so(zunda, call, project, fault, said):
    zunda.fault, zunda.lines_left = fault, 1
    reply = await call(
        "apply_edit",
        plan=plan([line(f"l{number}", text, ZUNDA) for number, text in enumerate("あいう")]),
        idempotency_key="k",
    )
    assert [row["length_source"] for row in reply["details"]] == ["synthesised", "estimated", "estimated"]
    assert reply["voice_warning"].startswith("2 line(s)") and said in reply["voice_warning"]
    assert [(each.reading, each.has_audio) for each in await voices(call)] == [
        ("ア'", True),
        ("イ'", False),
        ("ウ'", False),
    ]


async def test_a_hung_server_is_given_up_on_and_does_not_hold_up_closing(voicevox):
    voicevox.fault = "hung"
    engine = Voicevox(VoicevoxSettings())
    speaking = asyncio.create_task(asyncio.to_thread(engine.speak, A_LINE))
    await asyncio.to_thread(voicevox.is_hanging.wait)
    engine.close()
    with pytest.raises(Interruption):
        await speaking
    with pytest.raises(ServerAway, match=r"no answer in 0\.2 s"):
        Voicevox(VoicevoxSettings(timeout_seconds=0.2)).speak(A_LINE)


def test_a_daemon_killed_while_a_line_is_spoken_asks_only_for_the_rest(zunda, daemon, tmp_path):
    daemon.start().reply_now("control/new", path=tmp_path / "a.ymmp", editor="file")
    zunda.fault, zunda.lines_left = "hung", 2
    lines = [line(f"l{number}", text, ZUNDA) for number, text in enumerate("あいう")]
    job = daemon.reply_now("apply_edit", plan=plan(lines), idempotency_key="k", wait_seconds=0)
    assert zunda.is_hanging.wait(120)
    daemon.kill()
    zunda.fault = None
    zunda.routes.clear()

    done = daemon.start().reply_now("get_info/job", job_id=job["job_id"], wait_seconds=120)
    assert [row["length_source"] for row in done["result"]["details"]] == ["synthesised"] * 3
    assert [row["text"] for row in daemon.reply_now("get_info/items")["items"]] == [*"あいう"]
    assert zunda.routes.count("synthesis") == 1


def test_doctor_checks_a_server_that_is_in_use(voicevox, home):
    assert (check_voicevox(home, Config())[0], voicevox.routes) == ("skipped", [])
    home.config.write_text(f'[voicevox]\nurl = "{voicevox.url}"', encoding="utf-8")
    assert check_voicevox(home, load_config(home.config))[0] == "ok"
    voicevox.fault = "dead"
    assert check_voicevox(home, load_config(home.config))[0] == "warning"


async def test_our_voice_and_a_new_line_go_through_the_plugin(voicevox, stand_in, call, samples, tmp_path):
    path = shutil.copy(samples / "g2-voicevox-psd.ymmp", tmp_path)
    await call("control/open", path=path, editor="file")
    ours = await call("add_item/voice", character="zunda", text="なのだ", frame=100)
    await call("control/save")
    written, asked = saved_voices(tmp_path / "g2-voicevox-psd.ymmp")[-1], len(voicevox.routes)
    await call("control/open", path=path, editor="ymm4")
    await call("edit_item/property", item_id=ours["item_id"], prop="Frame", value=120)
    added = await call("add_item/voice", character="zunda", text="ふえたのだ", frame=400)
    await call("control/save")
    _, kept, new = sorted(saved_voices(tmp_path / "g2-voicevox-psd.ymmp"), key=lambda item: item["Frame"])
    for key in ("Hatsuon", "Pronounce", "VoiceLength", "VoiceParameter"):
        assert kept[key] == written[key]
    assert (added["length_source"], new["VoiceParameter"]) == ("synthesised", written["VoiceParameter"])
    assert [each["serif"] for each in stand_in.syntheses()] == ["ふえたのだ"] and len(voicevox.routes) == asked
    assert all(seconds > 0 for _, seconds in stand_in.heard())
