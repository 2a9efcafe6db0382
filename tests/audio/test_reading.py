import io
import socket
import struct

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import wavfile
from scipy.signal import correlate

from benchmarks.separation_cases import encode
from itlviz import InputError
from itlviz.data.audio import decoding, encode_wav, joining, read_audio, read_audio_or_table
from itlviz.data.tables import Table
from tests.audio.files import chirps, wav

LOSSLESS = [
    *(
        ("wav", codec)
        for codec in ("pcm_s16le", "pcm_s24le", "pcm_s32le", "pcm_s64le", "pcm_f32le", "pcm_f64le")
    ),
    ("aiff", "pcm_s24be"),
    ("flac", "flac"),
    ("ogg", "flac"),
    ("ipod", "alac"),
]
LOSSY = [
    ("wav", "pcm_u8"),
    ("wav", "pcm_mulaw"),
    ("mp3", "libmp3lame"),
    ("ipod", "aac"),
    ("adts", "aac"),
    ("matroska", "aac"),
    ("matroska", "libmp3lame"),
    ("ogg", "vorbis"),
    ("opus", "libopus"),
    ("webm", "libopus"),
]


@pytest.mark.parametrize(("container", "codec"), LOSSLESS + LOSSY)
def test_each_format_gives_its_samples_without_delay(container, codec):
    samples = chirps()
    recording = read_audio(encode(samples, 48_000, container, codec), "misnamed.txt")
    lossless = (container, codec) in LOSSLESS
    assert (recording.rate, recording.notes) == (48_000, ())
    assert 0 <= len(recording.samples) - len(samples) <= (0 if lossless else 2048)
    decoded = recording.samples[: len(samples)]
    assert correlate(decoded[:, 0], samples[:, 0]).argmax() == len(samples) - 1
    assert np.sqrt(np.mean((decoded - samples) ** 2)) < (3e-5 if lossless else 0.1)


@pytest.mark.parametrize(("container", "codec"), [("wav", "pcm_s16le"), ("flac", "flac"), ("ogg", "libopus")])
@pytest.mark.parametrize("channels", [1, 3, 8])
def test_channels_keep_their_order(container, codec, channels):
    samples = chirps(channels)
    decoded = read_audio(encode(samples, 48_000, container, codec)).samples[: len(samples)]
    assert (decoded.T @ samples).argmax(axis=1).tolist() == list(range(channels))


def test_floats_above_one_are_kept():
    samples = 40 * chirps()
    np.testing.assert_array_equal(read_audio(wav(samples)).samples, samples)


@pytest.mark.parametrize("claimed", [0, 400, 10**6, 2**31, 2**32 - 1])
def test_the_decoded_length_counts_and_not_the_headers(claimed):
    data = bytearray(encode_wav(chirps(), 48_000))
    data[40:44] = struct.pack("<I", claimed)
    assert read_audio(bytes(data)).samples.shape == (12_000, 2)


def test_an_m4a_ends_where_its_sound_ends():
    assert len(read_audio(encode(chirps(), 48_000, "ipod", "aac")).samples) == 12_000


@pytest.mark.parametrize("tail", [b"LIST\4\0\0\0INFO", b"TAG" + 125 * b"x", bytes(500)])
def test_what_follows_a_wavs_samples_is_not_sound(tail):
    recording = read_audio(wav(chirps()) + tail)
    np.testing.assert_array_equal(recording.samples, chirps())
    assert recording.notes == ()


def test_a_wav_that_understates_its_length_is_read_up_to_its_tags():
    data = bytearray(encode_wav(chirps(), 48_000) + b"LIST\4\0\0\0INFO")
    data[4:8], data[40:44] = struct.pack("<I", 4036), struct.pack("<I", 4000)
    recording = read_audio(bytes(data))
    np.testing.assert_allclose(recording.samples, chirps(), atol=1e-4)
    assert "more sound than its header says" in recording.notes[0]


@pytest.mark.parametrize("claimed", [400, 48_000])
def test_a_wav_that_is_too_long_is_refused_unopened(claimed, monkeypatch):
    data = bytearray(encode_wav(chirps(), 48_000))
    data[40:44] = struct.pack("<I", claimed)
    monkeypatch.setattr(joining, "MAX_AUDIO_SAMPLES", 23_999)
    monkeypatch.delattr(decoding, "_open")
    with pytest.raises(InputError, match="longer than the limit"):
        read_audio(bytes(data))


def with_tracks(*tracks):
    file = io.BytesIO()
    with av.open(file, "w", format="matroska") as output:
        layouts = [{1: "mono", 2: "stereo", 8: "7.1"}[track.shape[1]] for track in tracks]
        streams = [output.add_stream("flac", rate=48_000, layout=layout) for layout in layouts]
        for track, stream, layout in zip(tracks, streams, layouts, strict=True):
            frame = av.AudioFrame.from_ndarray(track.copy().reshape(1, -1), format="flt", layout=layout)
            frame.rate, frame.pts = 48_000, 0
            output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def test_every_track_with_sound_gives_channels():
    samples = chirps(3)
    recording = read_audio(with_tracks(0 * samples[:, :2], samples[:, :1], samples[:, 1:]), "talk.mkv")
    np.testing.assert_allclose(recording.samples, samples, atol=1e-4)
    assert recording.names[:2] == ("talk.mkv, track 2", "talk.mkv, track 3, channel 1")
    assert recording.notes == ("talk.mkv, track 1 is silent, so it was left out.",)


def test_tracks_past_the_limit_are_left_out_and_all_silent_ones_refused():
    recording = read_audio(with_tracks(chirps(8), chirps(2)))
    assert recording.channels == 8
    assert "track 2 and any after it were left out" in recording.notes[0]
    with pytest.raises(InputError, match="no track with any sound"):
        read_audio(with_tracks(0 * chirps(), 0 * chirps()))


def test_the_public_files_that_other_tools_misread(public_data):
    for name in ("stale-length.wav", "silent-first-track.mkv"):
        recording = read_audio(public_data / "misread" / name)
        assert (recording.seconds, recording.channels, recording.samples[-8000:].any()) == (5, 2, True)


def test_a_flac_header_that_claims_days_is_not_believed():
    data = bytearray(encode(chirps(), 48_000, "flac", "flac"))
    data[21] |= 0x0F  # The top bits of the sample count.
    assert read_audio(bytes(data)).samples.shape == (12_000, 2)


def test_a_file_cut_short_gives_its_start():
    data = encode(chirps(count=48_000), 48_000, "flac", "flac")
    samples = read_audio(data[: len(data) // 2]).samples
    assert 10_000 < len(samples) < 48_000
    np.testing.assert_allclose(samples, chirps(count=len(samples)), atol=1e-4)


def test_big_endian_wav_is_refused_and_not_read_as_noise():
    body = (chirps() * 32767).astype(">i2").tobytes()
    header = struct.pack(
        ">4sI4s4sIHHIIHH", b"RIFX", 36 + len(body), b"WAVE", b"fmt ", 16, 1, 2, 8000, 32000, 4, 16
    )
    with pytest.raises(InputError, match="big-endian"):
        read_audio(header + struct.pack(">4sI", b"data", len(body)) + body)


@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile '{target}'\n",
        "[playlist]\nFile1={target}\n",
        "1,2\n3,4\n5,7\n",
    ],
)
def test_text_named_wav_is_refused_and_opens_nothing_else(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(wav(chirps()))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in (
            "other.wav",
            tmp_path / "other.wav",
            f"http://127.0.0.1:{server.getsockname()[1]}/a.wav",
        ):
            (tmp_path / "list.wav").write_text(text.format(target=target))
            with pytest.raises(InputError, match="not audio"):
                read_audio_or_table(tmp_path / "list.wav", "list.wav")
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_table_is_not_mistaken_for_audio(encoding):
    text = "\n".join(f"{a},{b}" for a, b in chirps(count=3000))
    assert isinstance(read_audio_or_table(text.encode(encoding), "leads.csv"), Table)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (wav(np.zeros((0, 2), np.int16)), "no sound"),
        (wav(np.zeros((100, 9), np.int16)), "9 channels, and the limit is 8"),
        (wav(np.zeros((100, 2), np.int16), 10**6), "limit is 768,000 Hz"),
        (wav(np.array([[0, np.nan]] * 100, np.float32)), "NaN"),
        (wav(np.array([[0, 1e300]] * 100)), "infinite"),
    ],
    ids=["empty", "no samples", "channels", "rate", "nan", "huge"],
)
def test_refusals_name_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        read_audio(data)


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    for path in (tmp_path / "absent.wav", tmp_path):
        with pytest.raises(InputError, match="Cannot read"):
            read_audio(path)


def test_one_byte_over_the_limit_is_refused(monkeypatch):
    data = wav(chirps())
    monkeypatch.setattr(decoding, "MAX_AUDIO_BYTES", len(data))
    assert read_audio(data).channels == 2
    with pytest.raises(InputError, match="larger than the limit"):
        read_audio(data + b"\0")


@pytest.mark.parametrize("honest", [True, False])
def test_a_small_file_that_expands_is_refused_early(honest, monkeypatch):
    data = bytearray(encode(np.zeros((2_000_000, 2)), 48_000, "flac", "flac"))
    if not honest:
        data[22:26] = struct.pack(">I", 1000)
    decoded, convert = [], decoding._as_floats
    for module in (decoding, joining):
        monkeypatch.setattr(module, "MAX_AUDIO_SAMPLES", 100_000)
    monkeypatch.setattr(decoding, "_as_floats", lambda *frame: decoded.append(convert(*frame)) or decoded[-1])
    with pytest.raises(InputError, match="longer than the limit"):
        read_audio(bytes(data))
    assert sum(block.size for block in decoded) <= (0 if honest else 100_000)


def test_a_rate_that_changes_midway_is_refused():
    parts = [encode(chirps(), rate, "adts", "aac") for rate in (48_000, 22_050)]
    with pytest.raises(InputError, match="changes its rate"):
        read_audio(b"".join(parts))


@settings(max_examples=40)
@given(st.integers(1, 8), st.integers(1, 3000), st.integers(1, 768_000), st.floats(1e-3, 1e3))
def test_what_is_written_is_read_back_and_never_clips(channels, count, rate, peak):
    samples = np.random.default_rng(count).uniform(-1, 1, (count, channels))
    samples *= peak / np.abs(samples).max()
    data = encode_wav(samples, rate)
    recording, (their_rate, theirs) = read_audio(data), wavfile.read(io.BytesIO(data))
    assert recording.rate == their_rate == rate
    assert np.abs(theirs.astype(int)).max() < 32767
    np.testing.assert_array_equal(recording.samples * 32768, theirs.reshape(count, -1))
    np.testing.assert_allclose(recording.samples, samples / max(peak, 1), atol=1e-4)


INTACT = [encode(chirps(count=4000), 48_000, *form) for form in [LOSSLESS[0], *LOSSLESS[-4:], *LOSSY[2:]]]


@settings(max_examples=300)
@given(
    st.sampled_from(INTACT),
    st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), max_size=6),
    st.floats(0.3, 1),
)
def test_a_damaged_file_gives_finite_samples_or_a_message(data, changes, kept):
    damaged = bytearray(data[: round(kept * len(data))])
    for place, value in changes:
        damaged[int(place**3 * len(damaged))] = value  # Mostly in the header.
    try:
        outcome = read_audio(bytes(damaged), "take 1")
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith("take 1 ") if isinstance(outcome, str) else np.isfinite(outcome.samples).all()


@pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")
def test_public_files_decode_as_scipy_reads_them(public_data):
    for path in sorted((public_data / "formats").iterdir()):
        if "-be-" in path.name:
            with pytest.raises(InputError, match="big-endian"):
                read_audio(path)
            continue
        recording = read_audio(path)
        assert recording.samples.size > 0
        assert recording.notes == ()
        if path.suffix == ".wav" and "ulaw" not in path.name:
            rate, raw = wavfile.read(path)
            scale = 1 if raw.dtype.kind == "f" else 2.0 ** (8 * raw.itemsize - 1)
            expected = raw.reshape(len(raw), -1) / scale - (raw.dtype.kind == "u")
            assert recording.rate == rate
            np.testing.assert_allclose(recording.samples, expected, atol=1e-7)
