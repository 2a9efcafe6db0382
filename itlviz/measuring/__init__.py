"""Measurements: the best estimate of a true entropy, information or divergence, with its interval.

`criteria` has Parzen's formulas, which steer learning by their gradients. These have none, and are accurate.
"""

from itlviz.measuring.divergence import measure_divergence
from itlviz.measuring.entropy import measure_entropy
from itlviz.measuring.information import measure_information, mutual_information
from itlviz.measuring.inputs import Labels, as_columns
from itlviz.measuring.measurement import Measurement
from itlviz.measuring.survey import Dependence, mutual_information_scores, survey

__all__ = [
    "Dependence",
    "Labels",
    "Measurement",
    "as_columns",
    "measure_divergence",
    "measure_entropy",
    "measure_information",
    "mutual_information",
    "mutual_information_scores",
    "survey",
]
