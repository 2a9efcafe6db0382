"""Networks trained by information forces in place of an injected error."""

from itlviz.experiments.networks.lab import NetworkLab

EXPERIMENT = NetworkLab()
