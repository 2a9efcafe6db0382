"""From a file's bytes to samples. The content decides the format."""

import io
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer

from itlviz.data.audio.joining import UNNAMED, check_size, join
from itlviz.data.audio.wav import find_samples, with_true_size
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
_SILENCE = 1e-8  # Lossy codecs return digital silence as less than this.
# The samples that the usual encoders put before the sound, for files that do not state them.
_PRIMING = {"aac": 1024, "mp3": 1105}


class NotAudio(InputError):
    """The content is in none of the audio formats, so it may still be something else, such as a table."""


def read_audio(source: bytes | Path, name: str = UNNAMED, progress: Progress | None = None) -> Recording:
    """Decode every sound track to floats, with full scale at 1. `name` is for notes and messages."""
    data = load_bytes(source, name, MAX_AUDIO_BYTES)
    if data.startswith(b"RIFX"):  # FFmpeg takes these samples for little-endian and gives noise.
        raise InputError(f"{name} is a big-endian WAV (RIFX), which cannot be read. Save it as WAV or FLAC.")
    if data.startswith((b"\x93NUMPY", b"PK\x03\x04")):  # Arrays and archives can pass for MP3 by chance.
        raise NotAudio(f"{name} is not audio. Use {_FORMATS}.")
    notes: list[str] = []
    if extent := find_samples(data):
        check_size(extent.samples, name)
        if extent.size > extent.stated:
            data = with_true_size(data, extent)
            if extent.stated:  # A WAV that was written to a pipe states no size at all.
                notes.append(f"{name} holds more sound than its header says, and all of it is used.")
    recording = join(_read_tracks(data, name, stage(progress, f"Reading {name}"), notes), progress)
    return replace(recording, notes=(*notes, *recording.notes))


def _read_tracks(data: bytes, name: str, tick: Tick, notes: list[str]) -> list[Recording]:
    """Those that have sound, as far as the limits allow. `notes` is told of the others."""
    with _open(data, name) as container:
        count = len(container.streams.audio)
    if count == 1:
        return [_read_track(data, 0, name, tick)]
    tracks: list[Recording] = []
    for index in range(count):
        label = f"{name}, track {index + 1}"
        if index == MAX_CHANNELS:
            notes.append(
                f"{label} and those after it were left out, as the limit is {MAX_CHANNELS} channels."
            )
            break
        try:
            track = _read_track(data, index, label, part(tick, index / count, (index + 1) / count))
        except NotAudio:
            notes.append(f"{label} cannot be decoded, so it was left out.")
            continue
        if np.ptp(track.samples) <= max(2 * track.resolution, _SILENCE):
            notes.append(f"{label} is silent, so it was left out.")
        elif (
            sum(each.channels for each in (*tracks, track)) > MAX_CHANNELS
            or sum(each.samples.size for each in (*tracks, track)) > MAX_AUDIO_SAMPLES
        ):
            notes.append(f"{label} and any after it were left out, as they would pass the limits on size.")
            break
        else:
            tracks.append(track)
    if not tracks:
        raise InputError(f"{name} has no track with any sound.")
    return tracks


def _read_track(data: bytes, index: int, name: str, tick: Tick) -> Recording:
    with _open(data, name) as container:
        stream = container.streams.audio[index]
        if stream.codec_context is None:
            raise NotAudio(f"{name} has no sound track that can be read. Use {_FORMATS}.")
        if _header_is_too_long(container, stream):
            _confirm_length(data, index, name, tick)
        return _decode(stream, len(data), name, tick)


def _open(data: bytes, name: str) -> InputContainer:
    try:
        container = av.open(io.BytesIO(data), "r", container_options=_OPTIONS, metadata_errors="replace")
    except (av.FFmpegError, OSError, ValueError, OverflowError):
        raise NotAudio(f"{name} is not audio that can be read. Use {_FORMATS}.") from None
    if not container.streams.audio:
        container.close()
        raise InputError(f"{name} has no sound track that can be read. Use {_FORMATS}.")
    return container


def _header_is_too_long(container: InputContainer, stream: av.AudioStream) -> bool:
    codec, seconds = stream.codec_context, (container.duration or np.inf) / av.time_base
    return not seconds * max(codec.sample_rate * codec.channels, 1) <= MAX_AUDIO_SAMPLES


def _confirm_length(data: bytes, index: int, name: str, tick: Tick) -> None:
    """A header can be wrong, so add up the packets, which is still much quicker than decoding them."""
    with _open(data, name) as container:
        stream, total = container.streams.audio[index], 0.0
        per_tick = (
            float(stream.time_base or 0) * stream.codec_context.sample_rate * stream.codec_context.channels
        )
        for packet in _packets(stream, name, lambda _: tick(0), []):
            total += min((packet.duration or 0) * per_tick, 2**17)  # A longer one is a gap, not sound.
            check_size(total / 1.01, name)


def _packets(stream: av.AudioStream, name: str, tick: Tick, faults: list[Exception]) -> Iterator[av.Packet]:
    consumed = 0
    try:
        for index, packet in enumerate(cast(InputContainer, stream.container).demux(stream)):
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


def _decode(stream: av.AudioStream, size: int, name: str, tick: Tick) -> Recording:
    blocks: list[Samples] = []
    faults: list[Exception] = []
    form, total, resolution = None, 0, 0.0
    priming = _PRIMING.get(stream.codec_context.codec.canonical_name, 0)
    for packet in _packets(stream, name, lambda consumed: tick(0.8 * consumed / size), faults):
        if not blocks and packet.has_sidedata("skip_samples"):
            priming = 0  # The file states it, and the decoder removes it.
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
    if form is None or total <= priming * form[1]:
        raise NotAudio(f"{name} holds no sound that can be decoded.")
    stop = total // form[1] - _padding(stream, total // form[1], len(blocks[-1]))
    samples = _stack(blocks, part(tick, 0.8, 1))[priming : max(stop, priming + 1)]
    if not np.isfinite([samples.min(), samples.max()]).all():
        raise InputError(f"{name} has samples that are NaN or infinite. Export it again.")
    notes = (f"{name} is damaged or cut short; the parts that could be decoded are used.",) if faults else ()
    names = (name,) if form[1] == 1 else tuple(f"{name}, channel {k}" for k in range(1, form[1] + 1))
    return Recording(samples, form[0], names, notes, resolution=resolution)


def _padding(stream: av.AudioStream, total: int, last: int) -> int:
    """The samples with which an encoder filled its last frame, where the file counts the real ones."""
    is_counted = "mp4" in stream.container.format.name and stream.time_base == Fraction(1, stream.rate)
    excess = total - (stream.duration or 0)
    return excess if is_counted and 0 < excess < last else 0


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
    if frame.format.name == "s64":  # PyAV cannot convert it.
        raw: np.ndarray = np.frombuffer(cast(bytes, frame.planes[0]), np.int64, frame.samples * channels)
    else:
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
