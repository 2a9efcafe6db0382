"""Blind separation of instant mixtures and room recordings. `estimator.ICA` loads scikit-learn.

Every page imports this package, so it names SciPy's parts in full: SciPy then loads each on first use.
"""

from itlviz.learning.linear import rotation
from itlviz.progress import Progress
from itlviz.separation.contrasts import CONTRASTS, DEFAULT_SIGMA, rotation_curve
from itlviz.separation.dependence import Dependence
from itlviz.separation.instant import METHODS
from itlviz.separation.nonlinear import NonlinearSeparation, separate_nonlinear
from itlviz.separation.pipeline import Mixing, separate
from itlviz.separation.recording import Recording
from itlviz.separation.results import Learning, Separation
from itlviz.separation.scores import Scores, amari_error, score
from itlviz.separation.verdict import Verdict

__all__ = [
    "CONTRASTS",
    "DEFAULT_SIGMA",
    "METHODS",
    "Dependence",
    "Learning",
    "Mixing",
    "NonlinearSeparation",
    "Progress",
    "Recording",
    "Scores",
    "Separation",
    "Verdict",
    "amari_error",
    "rotation",
    "rotation_curve",
    "score",
    "separate",
    "separate_nonlinear",
]
