"""The fast path above three dimensions, for a kernel that is wide beside the data.

The sum is taken exactly at a few pivots and interpolated by their kernels (Nystrom's method). So are
its first moments, which give the gradient. A target is settled once the newest pivots no longer
change its result. Further pivots come from the unsettled targets, and the last few are summed exactly.
"""

from itlviz.kernels.low_rank.rounds import LowRank

__all__ = ["LowRank"]
