"""The video writer of the stand-in's `--encode`: raw sound and then raw frames on standard input."""

import sys

import av
import numpy as np


def write(path, width, height, fps, sample_rate, floats):
    source = sys.stdin.buffer
    with av.open(path, "w") as output:
        video = output.add_stream("libx264", rate=fps, width=width, height=height, options={"preset": "ultrafast"})
        audio = output.add_stream("aac", rate=sample_rate)
        sound = av.AudioFrame.from_ndarray(np.frombuffer(source.read(floats * 4), np.float32)[None], "flt", "stereo")
        sound.sample_rate, sound.pts = sample_rate, 0
        output.mux(audio.encode(sound) + audio.encode(None))
        while pixels := source.read(width * height * 4):
            picture = np.frombuffer(pixels, np.uint8).reshape(height, width, 4)
            output.mux(video.encode(av.VideoFrame.from_ndarray(picture, "bgra")))
        output.mux(video.encode(None))


if __name__ == "__main__":
    write(sys.argv[1], *map(int, sys.argv[2:]))
