"""Every stated limit, and the one error type. docs/limits.md lists them, and a test keeps it in step."""

import sys


class InputError(ValueError):
    """Input that cannot be used. The message says what to change.

    `setting` names the control at fault, where there is one, so that a page can answer beside it.
    """

    def __init__(self, message: str, setting: str | None = None) -> None:
        super().__init__(message)
        self.setting = setting


def is_constant(low: float, high: float) -> bool:
    """Whether a column with these extremes varies by no more than rounding noise, given its magnitude."""
    return bool(high - low <= ROUNDING * max(abs(low), abs(high)))


ROUNDING = 16 * sys.float_info.epsilon

# Estimators
MAX_FAST_DIMENSIONS = 3
# Within these, the square of any distance measured in kernel widths is a finite float.
MAX_MAGNITUDE = 1e75
MIN_SIGMA = 1e-75
MAX_PERMUTATIONS = 100_000
MAX_COUNTED_ROWS = 200_000  # among which a measurement of three or four columns looks for neighbours
MAX_COUNTED_VALUES = 100_000  # the same for more columns, as rows times columns
MAX_FITTED_ROWS = 20_000  # for a measurement's regressions and summaries, and the counts of a divergence
MAX_TESTED_ROWS = 50_000  # for the p-value of a pair in a survey

# Learning
MAX_WEIGHT = 1e9  # A training that passes it has diverged.
MAX_EXACT_BATCH = 512  # where the criterion has more than MAX_FAST_DIMENSIONS
MAX_STARTS = 1_000
MAX_ESTIMATOR_UNITS = 4_096  # in one hidden layer

# The networks page
MAX_HIDDEN_LAYERS = 6
MAX_LAYER_UNITS = 32
MAX_NETWORK_INPUTS = 64
MAX_CLASSES = 12
MAX_TRAINING_ROWS = 100_000

# The gallery's tables: the rows drawn at random to learn from
MAX_EXHIBIT_ROWS = 2_000
MAX_CLUSTERED_ROWS = 600
MAX_KERNEL_SIZE_ROWS = 1_200

# Tables
MAX_TABLE_BYTES = 150_000_000
MAX_TABLE_ROWS = 5_000_000
MAX_TABLE_COLUMNS = 2_000
MAX_TABLE_CELLS = 50_000_000
MAX_ABSENT_CELLS = 5_000_000  # that a table spans but its file does not hold, which still take memory
MAX_WORKBOOK_BYTES = 500_000_000  # once unpacked
MAX_WORKBOOK_SHEETS = 20  # searched for a table

# Audio and separation
MAX_AUDIO_BYTES = 500_000_000
MAX_AUDIO_SAMPLES = 120_000_000  # once decoded, over all channels: 20 minutes of 48 kHz stereo
MAX_AUDIO_PACKETS = 1_000_000
MAX_AUDIO_RATE = 768_000
MAX_CHANNELS = 8
MAX_TABLE_CHANNELS = 128  # columns of a table that are separated
MAX_OFFSET_SECONDS = 60  # between the starts of two files of one event
MAX_DRIFT_PPM = 200  # between their clocks
MAX_STEREO_SOUNDS = 6  # separated from two channels
MIN_SEPARATION_SAMPLES = 32
MIN_SEPARATION_SIGMA = 0.005
MAX_SEPARATION_SIGMA = 5.0
MIN_ROOM_SAMPLES = 4_096
MAX_MIXER_SECONDS = 60
MAX_DRIVE = 5.0
MAX_REVERBERATION = 0.8  # seconds

# Pictures
MAX_IMAGE_PIXELS = 50_000_000
MIN_IMAGE_SIDE = 16  # once scaled

# Deconvolution
MIN_SIGNAL_SAMPLES = 200
MAX_SIGNAL_SAMPLES = 8_000  # Of a longer signal, the strongest stretch is used.

# Runs
MAX_PARTICLES = 200_000
# Laplace and Cauchy windows have only the exact path, whose cost grows as N².
MAX_PARTICLES_EXACT = 10_000
MAX_STEPS = 5_000
MAX_EDITS = 20_000
MAX_PAINTED_POINTS = 50_000
MAX_COORDINATE = 1_000.0
MAX_NAME_LENGTH = 1_000
MAX_SURVEY_COLUMNS = 300
MAX_REQUEST_BYTES = 8_000_000

# Links, scenes, exports and lessons
MAX_LINK_CHARACTERS = 8_000  # A longer link points into the server's store of shared scenes.
MAX_QR_CHARACTERS = 600  # A denser code is hard to read from a projector.
MAX_SCENE_BYTES = 600_000_000  # a scene file, packed or unpacked
MAX_SHARED_SCENE_BYTES = 50_000_000
MAX_FILM_FRAMES = 600
MAX_FILM_PART_FRAMES = 30  # encoded in one request
MAX_FILM_SIDE = 1_920
MAX_FILM_BYTES = 100_000_000
MAX_LESSON_BYTES = 200_000
MAX_LESSON_STEPS = 50

# `itlviz measure`. Above three columns there is only the exact path.
MAX_MEASURED_WIDE_ROWS = 100_000
MAX_MEASURED_JOINT_COLUMNS = 64
