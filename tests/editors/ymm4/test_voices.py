"""A voice keeps its sound through every edit, and is not synthesised twice."""

import pytest

from tests.support.editors import MARISA, REIMU, add_voice, commit, make_voice, placed
from ymm4d.editors.port import VOICE_CACHE_KIND, VoiceSpec
from ymm4d.errors import Ymm4dError
from ymm4d.messages import for_person
from ymm4d.storage.cache import Cache
from ymm4d.timeline.changes import Change, fields_not_held, update
from ymm4d.timeline.items import VOICE_FIELDS
from ymm4d.timeline.times import parse_timespan


def sound_of(item):
    return item.text, pytest.approx(float(parse_timespan(item.data["VoiceLength"])), abs=0.001)


@pytest.mark.parametrize("cache_enabled", [True, False])
async def test_a_voice_keeps_its_sound_through_every_kind_of_edit(stand_in, editor, cache_enabled):
    stand_in.switch(VoiceCache=cache_enabled)
    voice, other = await add_voice(editor, "こんにちは"), (await make_voice(editor, "またあしたね", MARISA)).item

    async def edit(*changes):
        landed = await commit(editor, *changes)
        assert not any(fields_not_held(change, item) for change, item in zip(changes, landed, strict=True) if item)
        assert stand_in.heard() == [sound_of(each) for each in (await editor.snapshot()).in_order]
        return landed

    [voice] = await edit(update(voice, {"Frame": 7, "Volume": placed(voice, Volume=20).data["Volume"]}))
    [voice] = await edit(update(voice, {key: other.data[key] for key in (*VOICE_FIELDS, "Length")}))
    assert (voice.character, len(stand_in.syntheses())) == (MARISA, 2)
    await edit(Change(voice, None))
    [voice] = await edit(Change(None, voice))
    right = voice.copied("1" * 12).changed({"Frame": 12, "Length": 5, "ContentOffset": "00:00:00.1000000"})
    voice, _ = await edit(update(voice, {"Length": 5}), Change(None, right))
    keyed = {"KeyFrames": {"Frames": [2], "Count": 1}, "Volume": placed(voice, Volume=(0, 50, 0)).data["Volume"]}
    await edit(update(voice, keyed))
    # With no cache to rebuild from, YMM4 speaks the reading again, as it does when it loads a project.
    assert len(stand_in.syntheses()) == (2 if cache_enabled else 5)


async def test_a_new_reading_never_keeps_the_old_sound(stand_in, editor):
    voice = await add_voice(editor, "やあ")
    [changed] = await commit(editor, update(voice, {"Hatsuon": "とてもながいよみかた"}))
    assert stand_in.syntheses()[-1]["reading"] == "とてもながいよみかた"
    assert stand_in.heard() == [sound_of(changed)] != [sound_of(voice)]


async def test_stored_voices_outlive_ymm4_and_only_lost_ones_are_spoken_again(stand_in, editor, home):
    specs = [VoiceSpec(REIMU, text) for text in ("のこる", "きえるこえ", "こわれるこえです")]
    voices = [placed(each.item, Layer=len(each.item.text)) async for each in editor.make_voices(specs)]
    _, lost, damaged = (home.cache / VOICE_CACHE_KIND / each.data["VoiceCache"] for each in voices)
    lost.unlink()
    damaged.write_bytes(damaged.read_bytes()[:100])
    stand_in.kill()
    stand_in.start(stand_in.project)
    await commit(editor, *[Change(None, each) for each in voices])
    assert stand_in.heard() == [sound_of(each) for each in voices]
    assert [each["serif"] for each in stand_in.syntheses()[3:]] == ["きえるこえ", "こわれるこえです"]


async def test_a_voice_whose_temporary_file_went_while_it_waited_is_not_silent(stand_in, editor):
    voice = (await make_voice(editor, "まちくたびれた")).item
    [file] = (stand_in.folder / "user/temp").iterdir()
    file.unlink()
    await commit(editor, Change(None, placed(voice)))
    assert (stand_in.heard(), len(stand_in.syntheses())) == ([sound_of(voice)], 1)


@pytest.mark.parametrize("torn", [False, True])
async def test_a_persons_voice_is_stored_before_it_is_removed(stand_in, editor, home, torn):
    stand_in.add_voice(REIMU, "ひとのこえ", 0, 0)
    [voice] = (await editor.snapshot()).items
    if torn:  # As a kill or a full disk leaves an earlier try.
        Cache(home.cache, 0).path(VOICE_CACHE_KIND, voice.data["VoiceCache"]).touch()
    await commit(editor, Change(voice, None))
    stand_in.kill()
    stand_in.start(stand_in.project)
    await commit(editor, Change(None, voice))
    assert (stand_in.heard(), len(stand_in.syntheses())) == ([sound_of(voice)], 1)


async def test_voices_made_before_the_engine_failed_are_handed_over(stand_in, editor):
    stand_in.fail("voice", after=2)
    made = []
    with pytest.raises(Ymm4dError, match="さん") as error:
        async for voice in editor.make_voices([VoiceSpec(REIMU, text) for text in ("いち", "に", "さん", "し")]):
            made.append(voice.item.text)
    assert (error.value.code, made) == ("VOICE_LENGTH_UNKNOWN", ["いち", "に"])
    assert "セリフ「さん」の音声" in for_person(error.value.message, "ja")


async def test_a_voice_is_spoken_with_the_parameter_that_it_is_given(stand_in, editor):
    own = (await make_voice(editor, "やあ", speed=150)).item.data["VoiceParameter"]
    assert (await make_voice(editor, "またね", parameter=own)).item.data["VoiceParameter"] == own
    assert stand_in.syntheses()[-1]["speed"] == 150
    with pytest.raises(Ymm4dError) as error:
        await make_voice(editor, "またね", parameter={"$type": "YukkuriMovieMaker.Project.Timeline, YukkuriMovieMaker"})
    assert error.value.code == "TYPE_NOT_ALLOWED"


async def test_a_speed_in_percent_suits_an_engine_that_takes_a_factor(stand_in, editor):
    parameter = {"$type": "YukkuriMovieMaker.Voice.FactorVoiceParameter, YukkuriMovieMaker"}
    voice = await make_voice(editor, "やあ", parameter=parameter, speed=150)
    assert voice.item.data["VoiceParameter"]["Speed"] == 1.5


async def test_control_tags_are_shown_but_not_spoken(stand_in, editor):
    markup = "<S80><s60,メイリオ,B><rbえき,station>まで"
    tagged, plain = [(await make_voice(editor, text)).item for text in (markup, "えきまで")]
    assert (tagged.text, tagged.data["Hatsuon"], tagged.length) == (markup, plain.data["Hatsuon"], plain.length)
