"""Every stated limit, and the one error type."""


class InputError(ValueError):
    """Input that cannot be used. The message says what to change.

    `setting` names the control at fault, where there is one, so that a page can answer beside it.
    """

    def __init__(self, message: str, setting: str | None = None) -> None:
        super().__init__(message)
        self.setting = setting


# Estimators
MAX_FAST_DIMENSIONS = 3
# Within these, the square of any distance measured in kernel widths is a finite float.
MAX_MAGNITUDE = 1e75
MIN_SIGMA = 1e-75
MAX_PERMUTATIONS = 100_000

# Tables
MAX_TABLE_BYTES = 150_000_000
MAX_TABLE_ROWS = 5_000_000
MAX_TABLE_COLUMNS = 2_000
MAX_TABLE_CELLS = 50_000_000
MAX_WORKBOOK_BYTES = 500_000_000  # once unpacked
MAX_WORKBOOK_SHEETS = 20  # searched for a table

# Runs
MAX_PARTICLES = 200_000
# Laplace and Cauchy windows have only the exact path, whose cost grows as N².
MAX_PARTICLES_EXACT = 10_000
MAX_STEPS = 5_000
MAX_EDITS = 20_000
MAX_PAINTED_POINTS = 50_000
MAX_COORDINATE = 1_000.0
MAX_NAME_LENGTH = 1_000
MAX_SURVEY_COLUMNS = 16
MAX_REQUEST_BYTES = 8 * 2**20

# `itlviz measure`. Above three columns there is only the exact path.
MAX_MEASURED_WIDE_ROWS = 100_000
MAX_MEASURED_PAIR_COLUMNS = 64

# The server's memory
CACHE_BYTES = {"recent": 384 * 2**20, "checkpoints": 256 * 2**20, "uploads": 1024 * 2**20}
CACHE_HOURS = 12
