"""From a file's bytes to samples. The content decides the format."""

import io
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from itlviz.data.files import load_bytes
from itlviz.limits import (
    MAX_AUDIO_BYTES,
    MAX_AUDIO_PACKETS,
    MAX_AUDIO_RATE,
    MAX_AUDIO_SAMPLES,
    MAX_CHANNELS,
    InputError,
)
from itlviz.progress import Progress, Tick, chunks, part, stage
from itlviz.separation.recording import Recording, Samples

# Only containers that hold their own sound, and no protocol through which to reach anything else.
_OPTIONS = {
    "format_whitelist": "wav,w64,aiff,caf,flac,mp3,aac,mov,ogg,matroska",
    "protocol_whitelist": "none",
}
_FORMATS = "WAV, FLAC, MP3, M4A, Ogg, Opus or WebM"
_PACKETS_PER_REPORT = 200


class NotAudio(InputError):
    """The content is in none of the audio formats, so it may still be something else, such as a table."""


def read_audio(source: bytes | Path, name: str = "The file", progress: Progress | None = None) -> Recording:
    """Decode the first audio stream to floats, with full scale at 1. `name` is for notes and messages."""
    data = load_bytes(source, name, MAX_AUDIO_BYTES)
    if data.startswith(b"RIFX"):  # FFmpeg takes these samples for little-endian and gives noise.
        raise InputError(f"{name} is a big-endian WAV (RIFX), which cannot be read. Save it as WAV or FLAC.")
    if data.startswith((b"\x93NUMPY", b"PK\x03\x04")):  # Arrays and archives can pass for MP3 by chance.
        raise NotAudio(f"{name} is not audio. Use {_FORMATS}.")
    tick = stage(progress, f"Reading {name}")
    with _open(data, name) as container:
        if _header_is_too_long(container):
            _confirm_length(data, name, tick)
        return _decode(container, len(data), name, tick)


def check_size(samples: float, name: str) -> None:
    if samples > MAX_AUDIO_SAMPLES:
        raise InputError(
            f"{name} is longer than the limit of {MAX_AUDIO_SAMPLES / 1e6:g} million samples over all "
            f"channels, which is {MAX_AUDIO_SAMPLES // 96_000 // 60} minutes of 48 kHz stereo. Trim it."
        )


def _open(data: bytes, name: str) -> InputContainer:
    try:
        container = av.open(io.BytesIO(data), "r", container_options=_OPTIONS, metadata_errors="replace")
    except (av.FFmpegError, OSError, ValueError, OverflowError):
        raise NotAudio(f"{name} is not audio that can be read. Use {_FORMATS}.") from None
    if not container.streams.audio or container.streams.audio[0].codec_context is None:
        container.close()
        raise InputError(f"{name} has no sound track that can be read. Use {_FORMATS}.")
    return container


def _header_is_too_long(container: InputContainer) -> bool:
    codec = container.streams.audio[0].codec_context
    seconds = (container.duration or np.inf) / av.time_base
    return not seconds * max(codec.sample_rate * codec.channels, 1) <= MAX_AUDIO_SAMPLES


def _confirm_length(data: bytes, name: str, tick: Tick) -> None:
    """A header can be wrong, so add up the packets, which is still much quicker than decoding them."""
    with _open(data, name) as container:
        stream, total = container.streams.audio[0], 0.0
        per_tick = (
            float(stream.time_base or 0) * stream.codec_context.sample_rate * stream.codec_context.channels
        )
        for packet in _packets(container, name, lambda _: tick(0), []):
            total += min((packet.duration or 0) * per_tick, 2**17)  # A longer one is a gap, not sound.
            check_size(total / 1.01, name)


def _packets(
    container: InputContainer, name: str, tick: Tick, faults: list[Exception]
) -> Iterator[av.Packet]:
    consumed = 0
    try:
        for index, packet in enumerate(container.demux(container.streams.audio[0])):
            if index > MAX_AUDIO_PACKETS:
                raise InputError(
                    f"{name} has more than the limit of {MAX_AUDIO_PACKETS:,} packets. Cut it shorter."
                )
            if index % _PACKETS_PER_REPORT == 0:
                tick(consumed)
            consumed += packet.size
            yield packet
    except (av.FFmpegError, OSError, IndexError, OverflowError) as error:
        faults.append(error)


def _decode(container: InputContainer, size: int, name: str, tick: Tick) -> Recording:
    blocks: list[Samples] = []
    faults: list[Exception] = []
    form, total, resolution = None, 0, 0.0
    for packet in _packets(container, name, lambda consumed: tick(0.8 * consumed / size), faults):
        try:
            frames = [frame for frame in packet.decode() if isinstance(frame, av.AudioFrame)]
        except av.FFmpegError as error:
            faults.append(error)
            continue
        for frame in frames:
            if form is None:
                form = _checked_form(frame, name)
                resolution = 2.0 ** (1 - frame.format.bits) if frame.format.name[0] in "su" else 0.0
            elif form != (frame.sample_rate, frame.layout.nb_channels):
                raise InputError(f"{name} changes its rate or channels part of the way. Save it as one WAV.")
            total += frame.samples * form[1]
            check_size(total, name)
            blocks.append(_as_floats(frame, form[1]))
    if form is None or not total:
        raise NotAudio(f"{name} holds no sound that can be decoded.")
    samples = _stack(blocks, part(tick, 0.8, 1))
    if not np.isfinite([samples.min(), samples.max()]).all():
        raise InputError(f"{name} has samples that are NaN or infinite. Export it again.")
    notes = (f"{name} is damaged or cut short; the parts that could be decoded are used.",) if faults else ()
    names = (name,) if form[1] == 1 else tuple(f"{name}, channel {k}" for k in range(1, form[1] + 1))
    return Recording(samples, form[0], names, notes, resolution=resolution)


def _stack(blocks: list[Samples], tick: Tick) -> Samples:
    """`np.concatenate` in parts, as the whole would take too long between reports."""
    samples, start = np.empty((sum(map(len, blocks)), blocks[0].shape[1]), dtype=np.float32), 0
    for some in chunks(len(blocks), tick, _PACKETS_PER_REPORT):
        stop = start + sum(map(len, blocks[some]))
        np.concatenate(blocks[some], out=samples[start:stop])
        start = stop
    return samples


def _checked_form(frame: av.AudioFrame, name: str) -> tuple[int, int]:
    rate, channels = frame.sample_rate, frame.layout.nb_channels
    if not 1 <= channels <= MAX_CHANNELS:
        raise InputError(f"{name} has {channels} channels, and the limit is {MAX_CHANNELS}.")
    if not 1 <= rate <= MAX_AUDIO_RATE:
        raise InputError(f"{name} has a rate of {rate:,} Hz, and the limit is {MAX_AUDIO_RATE:,} Hz.")
    return rate, channels


def _as_floats(frame: av.AudioFrame, channels: int) -> Samples:
    raw = frame.to_ndarray()
    with np.errstate(over="ignore", invalid="ignore"):
        values = (raw.T if frame.format.is_planar else raw.reshape(-1, channels)).astype(
            np.float32, order="C"
        )
    if raw.dtype.kind == "u":
        values -= 128
    if raw.dtype.kind != "f":
        values *= 2.0 ** (1 - frame.format.bits)
    return values
