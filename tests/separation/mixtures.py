"""Mixtures that several test files share."""

from functools import cache

import numpy as np

from itlviz.data.audio import Recording, demo_sound, mix_instant, mix_room

MATRIX = np.array([[1, 0.6], [0.5, 1]])


def sounds(*names):
    return [demo_sound(name) for name in names]


def sound(samples):
    return Recording(samples, 16_000)


@cache
def instant():
    return mix_instant(sounds("john", "guitar"), MATRIX)


@cache
def room():
    return mix_room(sounds("ljspeech", "john"))
