"""Sound in and out: reading, joining, writing, the built-in sounds, and mixers that know the truth."""

from itlviz.data.audio.columns import from_table, read_audio_or_table
from itlviz.data.audio.decoding import read_audio
from itlviz.data.audio.demos import SOUNDS, demo_sound
from itlviz.data.audio.joining import join
from itlviz.data.audio.mixers import Mixture, mix_instant, mix_nonlinear, mix_panned, mix_room
from itlviz.data.audio.resampling import resample
from itlviz.data.audio.rooms import Room
from itlviz.data.audio.wav import encode_wav
from itlviz.separation.recording import Recording

__all__ = [
    "SOUNDS",
    "Mixture",
    "Recording",
    "Room",
    "demo_sound",
    "encode_wav",
    "from_table",
    "join",
    "mix_instant",
    "mix_nonlinear",
    "mix_panned",
    "mix_room",
    "read_audio",
    "read_audio_or_table",
    "resample",
]
