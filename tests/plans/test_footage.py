"""Items that are tied to a recording's own time, held frames and sound tracks."""

import pytest

from tests.support.media import picture_number, write_video
from tests.support.plans import item, line, patch, placed, plan, shown, span
from tests.support.recordings import write_game_and_mic
from ymm4d.timeline.views import Audio


@pytest.fixture
def clip(tmp_path):
    path = write_video(tmp_path / "play.mp4", 8, size=(320, 180))
    return lambda name, start, end, **more: item(name, "video", path, source_start=start, source_end=end, **more)


async def test_commentary_stays_on_its_event_when_cuts_change(call, project, clip):
    rows = [line("say", at_source=5), line("reply"), clip("a", 0, 2), clip("b", 4, 8)]
    await call("apply_edit", plan=plan(rows), idempotency_key="k")
    changes = [
        {},
        {"set": {"b": {"source_start": 3}}},
        {"move": [{"id": "b", "before": "a"}]},
        {"set": {"b": {"speed": 200}}},
    ]
    for change in changes:
        await patch(call, **change)
        items = await placed(call)
        assert items["reply"].frame == items["say"].end
        assert picture_number(await shown(call, items["say"].frame)) == 150


async def test_commentary_that_outlasts_the_footage_is_named_with_its_cure(call, project, clip):
    cut = clip("a", 0, 2)
    reply = await call("apply_edit", plan=plan([cut, line("say", at_source=1, length=45)]), idempotency_key="k")
    [warning] = reply["warnings"]
    assert (warning["code"], warning["id"]) == ("FOOTAGE_ENDS_EARLY", "say") and "freeze:0.5" in warning["message"]
    reply = await patch(call, insert=[{"after": "a", "items": [item("hold", "video", cut["source"], freeze=0.5)]}])
    assert reply["warnings"] == []


async def test_captions_are_cut_with_their_recording(call, project, clip):
    rows = [clip("a", 0, 2), clip("b", 4, 8), item("c", "subtitle", text="字", during="a", at_source=[1, 3])]
    await call("apply_edit", plan=plan(rows), idempotency_key="k")
    assert span((await placed(call))["c"]) == (30, 60)
    await patch(call, set={"b": {"source_start": 2}})
    assert span((await placed(call))["c"]) == (30, 90)
    reply = await patch(call, set={"a": {"source_end": 0.5}, "b": {"source_start": 4}})
    assert "c" not in await placed(call) and reply["warnings"][0]["code"] == "SOURCE_TIME_CUT"
    await patch(call, set={"b": {"source_start": 2.5}})
    assert span((await placed(call))["c"]) == (15, 30)
    await patch(call, remove=["a"])
    assert span((await placed(call))["c"]) == (0, 15)


async def test_a_freeze_holds_the_frame_where_the_clip_before_ends(call, project, clip):
    first = clip("a", 0, 2)
    await call("apply_edit", plan=plan([first, item("hold", "video", first["source"], freeze=1), clip("b", 2, 3)]))
    assert [picture_number(await shown(call, frame)) for frame in (59, 60, 89, 90)] == [59, 59, 59, 60]


async def test_each_sound_track_plays_in_step_with_its_clip(call, project, tmp_path):
    path = write_game_and_mic(tmp_path / "obs.mp4")
    await call("apply_edit", plan=plan([item("a", "video", path, source_start=1, speed=200)]), idempotency_key="k")
    await patch(call, set={"a": {"source_end": 3}})

    async def playing():
        items = (await call.service.app.snapshot()).items
        return sorted(
            (each.data["AudioTrackIndex"], each.data["ContentOffset"], each.data["PlaybackRate"], span(each))
            for each in items
        )

    assert await playing() == [(track, "00:00:01", 200, (0, 30)) for track in (0, 1)]
    await patch(call, set={"a": {"audio_track": 1}})
    assert await playing() == [(1, "00:00:01", 200, (0, 30))]
    await call.fails(
        "AUDIO_STREAM_MISSING", "apply_edit", idempotency_key="k", patch={"set": {"a": {"audio_track": [0, 2]}}}
    )


@pytest.mark.parametrize("transition", ["fade", "slide_left"])
async def test_a_clips_sound_fades_in_a_transition(call, project, tmp_path, transition):
    path = write_video(tmp_path / "loud.mp4", 1, sound=True, sample_rate=8000)
    scenes = [
        [item(name, "video", path, volume=80, duck=True, source_end=0.8), line(f"on-{name}", length=3)]
        for name in "abc"
    ]
    await call("apply_edit", plan=plan(*scenes, transition=transition), idempotency_key="k")
    items = await placed(call)
    for name, following in ("ab", "bc"):
        sound, cut = Audio(items[name]), items[following].frame - items[name].frame
        assert items[name].length == cut + 12
        assert [sound.volume.at(frame, 30) for frame in (0, 15, cut)] == [24, 80, 24]
        assert (sound.fade_out.first, sound.volume.at(cut + 12, 30) == 0) in ((0.4, False), (0, True))
