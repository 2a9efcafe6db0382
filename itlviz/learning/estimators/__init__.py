"""The learning loop behind scikit-learn's interface. Importing this package imports scikit-learn."""

from itlviz.learning.estimators.features import QMIProjection
from itlviz.learning.estimators.pursuit import ProjectionPursuit
from itlviz.learning.estimators.regressor import MEERegressor

__all__ = ["MEERegressor", "ProjectionPursuit", "QMIProjection"]
