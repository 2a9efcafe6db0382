"""Compiles every kernel that the app can come to: for sums, for particles, and for each way to separate."""

import numpy as np

from itlviz.experiments import find_experiment
from itlviz.experiments.shared.run import Run
from itlviz.kernels import warm_up
from itlviz.separation import METHODS, Recording, separate

warm_up()
Run(find_experiment("particles"), {}).at(1)
sources = np.random.default_rng(0).laplace(size=(16_000, 3))
recording = Recording((sources @ (np.eye(3) + 0.3)).astype(np.float32), 16_000)
separate(recording, mixing="room")
for method in METHODS:
    separate(recording, mixing="instant", method=method)
