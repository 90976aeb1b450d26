"""Makes the small animation of the demo that the README opens with."""

from itertools import islice
from pathlib import Path

import av
from PIL import Image

from ymm4d.media.encode import rgb_pixels

_WIDTH = 640
_EVERY = 3  # Of the video's frames.
_END_CUT_SECONDS = 3  # The end card waits for YouTube's end screen, which a README has no use for.


def write_animation(video: Path, path: Path) -> None:
    """Writes a looping WebP."""
    with av.open(video) as container:
        stream = container.streams.video[0]
        fps, height = float(stream.average_rate or 30), _WIDTH * stream.height // stream.width
        frames = islice(container.decode(stream), 0, stream.frames - round(_END_CUT_SECONDS * fps), _EVERY)
        pictures = [
            Image.fromarray(rgb_pixels(frame)).resize((_WIDTH, height), Image.Resampling.BOX) for frame in frames
        ]
    # It opens on the finished title card, which is all that a viewer without animation shows.
    first, *rest = pictures[round(fps / _EVERY) :]
    first.save(path, "WEBP", save_all=True, append_images=rest, duration=round(1000 * _EVERY / fps), quality=60)
