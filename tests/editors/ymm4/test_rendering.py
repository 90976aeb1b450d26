import asyncio

import numpy as np
import pytest

from tests.support.editors import add, add_voice
from ymm4d.editors.ymm4.renderer import resampled
from ymm4d.errors import Interruption, Ymm4dError


async def test_frames_sent_as_differences_equal_frames_sent_whole(stand_in, editor):
    await add(editor, "TextItem", "文", Frame=2, Length=4)
    await add_voice(editor, "こんにちは", Frame=4, Layer=3)
    renderer = await editor.open_renderer(await editor.snapshot())
    together = await asyncio.to_thread(list, renderer.frames(range(12)))
    alone = await asyncio.to_thread(lambda: [next(renderer.frames([number])) for number in range(12)])
    pictures = [frame.to_ndarray() for frame in together]
    assert np.array_equal(pictures, [frame.to_ndarray() for frame in alone])
    assert len({picture.tobytes() for picture in pictures}) > 2
    assert all((picture[..., 3] == 255).all() for picture in pictures)
    assert stand_in.state()["current_frame"] == 0


async def test_a_render_that_breaks_off_is_an_error_not_a_short_result(stand_in, editor):
    renderer = await editor.open_renderer(await editor.snapshot())
    stand_in.fail("frame", after=2)
    with pytest.raises(Ymm4dError, match="YMM4 failed"):
        await asyncio.to_thread(list, renderer.frames(range(5)))
    stand_in.open(stand_in.project)
    with pytest.raises(Interruption, match="loaded a project"):
        await asyncio.to_thread(list, renderer.frames([0]))
    renderer = await editor.open_renderer(await editor.snapshot())
    stand_in.crash("audio", after=1)
    with pytest.raises(Interruption, match="connection to YMM4 broke"):
        await asyncio.to_thread(list, renderer.audio(0, 30))


def test_sound_at_another_rate_keeps_its_pitch_and_gets_the_exact_length():
    def tone(rate):
        return np.repeat(np.sin(np.arange(rate) * 2 * np.pi * 440 / rate), 2).reshape(-1, 2).astype(np.float32)

    converted = np.concatenate(list(resampled(np.array_split(tone(44100), 7), 44100, 48000, 48000)))
    assert converted.shape == (48000, 2)
    assert np.allclose(converted[100:-100], tone(48000)[100:-100], atol=0.01)


async def test_a_frame_that_lip_sync_may_have_given_up_on_is_drawn_again(stand_in, editor):
    renderer = await editor.open_renderer(await editor.snapshot())
    stand_in.slow("frame", 2.5)
    assert len(await asyncio.to_thread(list, renderer.frames([0, 1]))) == 2
    assert stand_in.passes("frame") == 3
