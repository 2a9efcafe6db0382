"""What a criterion returns."""

from dataclasses import dataclass

from itlviz.kernels import FloatArray


@dataclass(frozen=True, eq=False)
class Estimate:
    """A criterion's value, its gradient in the samples, and the sigma of each column.

    The gradient has the shape of the samples and holds sigma fixed, even one chosen from the data.
    """

    value: float
    gradient: FloatArray
    sigma: FloatArray
