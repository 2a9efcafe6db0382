"""The fast path in one to three dimensions: spread weights onto a grid, blur it, and gather the results."""

from itlviz.kernels.mesh.line import Line
from itlviz.kernels.mesh.plane import Plane
from itlviz.kernels.mesh.tiles import Tiles, tiles_cost
from itlviz.kernels.mesh.whole import Mesh

__all__ = ["Line", "Mesh", "Plane", "Tiles", "tiles_cost"]
