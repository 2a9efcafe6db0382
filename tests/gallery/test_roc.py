import numpy as np
import pytest
from sklearn import metrics

from itlviz.experiments.shared.roc import area_under, roc_curve


@pytest.mark.parametrize("digits", [0, 6])
def test_the_curve_agrees_with_scikit_learn_also_on_ties(digits):
    is_present = np.arange(90) < 30
    outputs = np.random.default_rng(0).normal(is_present).round(digits)
    curve = roc_curve(outputs[is_present], outputs[~is_present])
    alarms, hits, _ = metrics.roc_curve(is_present, outputs, drop_intermediate=False)
    np.testing.assert_allclose(curve.T, [alarms, hits])
    assert area_under(curve) == pytest.approx(metrics.roc_auc_score(is_present, outputs))
