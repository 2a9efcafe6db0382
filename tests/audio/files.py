"""Audio files made on the spot."""

import io

import av
import numpy as np
from scipy.io import wavfile

LAYOUTS = {1: "mono", 2: "stereo", 3: "3.0", 6: "5.1", 8: "7.1"}


def chirps(channels=2, count=12_000, rate=48_000):
    """A different sweep in each channel, so that a delay or a swap shows."""
    time = np.arange(count)[:, None] / rate
    return (0.5 * np.sin(2 * np.pi * (200 + 170 * np.arange(channels) + 900 * time) * time)).astype(
        np.float32
    )


def encode(samples, rate, container, codec, **options):
    file, layout = io.BytesIO(), LAYOUTS[samples.shape[1]]
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, rate=rate, layout=layout, options={"strict": "-2", **options})
        frame = av.AudioFrame.from_ndarray(np.float32(samples).reshape(1, -1), format="flt", layout=layout)
        frame.rate, frame.pts = rate, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def wav(samples, rate=16_000):
    """SciPy's WAV, in the samples' own type."""
    file = io.BytesIO()
    wavfile.write(file, rate, samples)
    return file.getvalue()
