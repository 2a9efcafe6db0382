"""The gallery's map: Principe's table of criteria against switch positions, and Schraudolph's approaches."""

from typing import NamedTuple

CRITERIA = {
    "min-entropy": "Minimise entropy",
    "max-entropy": "Maximise entropy",
    "min-information": "Minimise mutual information",
    "max-information": "Maximise mutual information",
}
SWITCHES = {1: "The outputs alone", 2: "Outputs and inputs", 3: "Outputs and a desired response"}
APPROACHES = {
    "parametric": "Assume a shape for the density, and optimise that shape's entropy.",
    "probabilistic": "Read a unit's output as a probability, whose entropy is then known.",
    "nonparametric": "Let the samples be the model, through a Parzen window.",
}
PLACES = (*(f"{criterion}-{switch}" for criterion in CRITERIA for switch in SWITCHES), *APPROACHES)


class Entry(NamedTuple):
    """`name` is also its thumbnail's."""

    name: str
    title: str
    address: str
    place: str


ON_OTHER_PAGES = (
    Entry("pursuit", "Projection pursuit", "/networks?task=pursuit", "min-entropy-1"),
    Entry("filtering", "Information filtering", "/networks?task=regression", "min-entropy-3"),
    Entry("nonlinear-pca", "Nonlinear PCA", "/networks?task=nonlinear-pca", "max-entropy-1"),
    Entry("particles", "Free particles", "/?n=200", "max-entropy-1"),
    Entry("separation", "Blind separation", "/separation?data=matrix", "min-information-1"),
    Entry("information", "Virtual particles", "/information?data=ring", "min-information-1"),
    Entry("infomax", "Infomax", "/networks?task=infomax", "max-information-2"),
    Entry("classify", "Classification", "/networks?task=classify", "max-information-3"),
    Entry("features", "Feature extraction", "/networks?task=features", "max-information-3"),
)
