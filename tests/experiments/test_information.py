import numpy as np
import pytest
from scipy import stats
from scipy.spatial import KDTree

from itlviz import quadratic_mi
from itlviz.data.presets import preset_points
from itlviz.experiments import find_experiment
from itlviz.experiments.information.criterion import objective
from itlviz.experiments.shared.edits import Add, Erase
from itlviz.experiments.shared.picture import Arrows, Field, Points, View
from itlviz.experiments.shared.run import Run
from tests.gallery.tables import uploaded

LAB = find_experiment("information")
UNCORRELATED = ["ring", "cross", "parabola", "chequerboard"]


def draw(moment, view=None, **shown):
    return LAB.draw(moment.state, moment.settings.changed(shown, "view"), view or View())


def marks(drawing, kind):
    return {mark.label: mark for mark in drawing.marks if isinstance(mark, kind)}


@pytest.mark.parametrize("data", UNCORRELATED)
def test_presets_are_uncorrelated_and_plainly_dependent(data):
    assert abs(np.corrcoef(preset_points(data, 50_000, 0).T)[0, 1]) < 0.02
    moment = Run(LAB, {"data": data}).at(0)
    assert LAB.report(moment.state, moment.settings)["Could it be chance?"].caption.startswith("Unlikely")


@pytest.mark.parametrize("data", UNCORRELATED)
@pytest.mark.parametrize("kind", ["ed", "cs"])
@pytest.mark.parametrize("goal", ["min", "max"])
def test_qmi_moves_and_the_marginals_neither_collapse_nor_fly_away(data, kind, goal):
    run = Run(LAB, {"data": data, "kind": kind, "goal": goal, "n": 150, "seed": 7, "box": False})
    start, end = run.at(0).state.points, run.to_end()
    before, after = (quadratic_mi(points, 0.3, kind).value for points in (start, end.state.points))
    assert after < 0.02 * before if goal == "min" else after > 1.2 * before
    assert end.step < 500
    assert np.abs(end.state.points).max() < np.abs(start).max() + 0.2
    for was, now in zip(start.T, end.state.points.T, strict=True):
        assert stats.wasserstein_distance(was, now) < 0.15


@pytest.mark.parametrize("values", [{"kind": "ed"}, {"kind": "cs", "goal": "max"}, {"mode": "two-sample"}])
def test_the_objective_s_gradient_matches_finite_differences(values):
    moment = Run(LAB, {"n": 12, **values}).at(15)
    points, direction = moment.state.points, np.random.default_rng(0).normal(size=(12, 2))

    def at(shift):
        return objective(points + shift * direction, moment.state, moment.settings, moment.state.sigma)

    assert (at(1e-6).value - at(-1e-6).value) / 2e-6 == pytest.approx(
        (at(0).gradient * direction).sum(), rel=1e-5
    )


@pytest.mark.parametrize("divergence", ["ed", "cs", "kl"])
def test_one_cloud_flows_onto_the_other(divergence):
    values = {"mode": "two-sample", "divergence": divergence, "data": "gaussian", "target": "ring", "n": 200}
    cloud = Run(LAB, values).to_end().state
    # Kullback-Leibler fills the target's Parzen density, which is wider than its points by σ = 0.3.
    reach = 0.5 if divergence == "kl" else 0.35
    assert np.quantile(KDTree(cloud.target).query(cloud.points)[0], 0.9) < reach
    assert np.quantile(KDTree(cloud.points).query(cloud.target)[0], 0.9) < 0.35


@pytest.mark.parametrize("data", ["ring", "gaussian"])
def test_kullback_leibler_covers_a_long_line_and_leaves_no_strays(data):
    line = np.linspace((-2.6, -2), (2.6, 2), 120) + np.random.default_rng(0).normal(0, 0.07, (120, 2))
    values = {"mode": "two-sample", "divergence": "kl", "data": data, "target": "empty"}
    cloud = Run(LAB, values, [Add(step=0, layer=1, points=line.tolist())]).to_end().state
    assert KDTree(cloud.points).query(line)[0].max() < 0.45
    assert KDTree(line).query(cloud.points)[0].max() < 0.75


def test_chance_has_no_verdict_on_moved_particles_and_never_claims_independence():
    def verdict(run, step):
        moment = run.at(step)
        numbers = dict(LAB.quantities(moment.state, moment.settings))
        return LAB.report(moment.state, moment.settings)["Could it be chance?"].caption, "p" in numbers

    run = Run(LAB, {"data": "uniform", "n": 60})
    (first, has_p), (later, still_has_p) = verdict(run, 0), verdict(run, 1)
    assert first.startswith("No dependence found")
    assert "does not show independence" in first
    assert later.startswith("No verdict")
    assert (has_p, still_has_p, "p =" in later) == (True, False, False)


@pytest.mark.parametrize("in_order", [True, False])
def test_a_verdict_on_rows_that_may_be_a_series_says_so(api, in_order):
    walks = np.random.default_rng(2).normal(size=(200, 2)).cumsum(axis=0)
    a, b = (walks if in_order else np.random.default_rng(0).permutation(walks)).T
    moment = Run(LAB, uploaded(api, a=a, b=b), resources=api.backend).at(0)
    caption = LAB.report(moment.state, moment.settings)["Could it be chance?"].caption
    assert caption.startswith("Unlikely")
    assert ("time series" in caption) == in_order


def test_a_table_opens_with_the_librarys_qmi_and_its_points_keep_their_rows(api):
    a, noise = np.random.default_rng(0).normal(size=(2, 80))
    columns = {"time": 1.7e9 + 50 * a, "b": a**2 + noise / 2}
    settings = uploaded(api, **columns)
    (shown,) = (
        each for each in api.frame("information", settings=settings)["formulas"] if "I_{CS}=" in each["tex"]
    )
    assert shown["numbers"] == f"= {quadratic_mi(np.column_stack(list(columns.values()))).cs:.4g}"

    settings |= {"mode": "two-sample", "target": "table", "target_table": settings["table"]}
    first = Run(LAB, settings, resources=api.backend).at(0).state
    edits = [Erase(step=0, layer=layer, points=[tuple(first.points[0])], radius=1e-6) for layer in (0, 1)]
    picture = draw(Run(LAB, settings, edits, api.backend).at(0), View(selected=0))
    assert f"(row {first.rows[1]}) at ({columns['time'][1]:.11g}, " in picture.details.title
    assert marks(picture.panels["main"], Points)["target"].rows.tolist() == first.rows[1:].tolist()


def test_the_virtual_field_is_the_density_of_the_virtual_points():
    panels = draw(Run(LAB, {"n": 9}).at(0), fields="side-by-side").panels
    joint, virtual, difference = (
        next(iter(marks(panels[name], Field).values())).values for name in list(panels)[:3]
    )
    points = marks(panels["virtual"], Points)["virtual"].xy
    assert len(np.unique(points, axis=0)) == 81
    sizes = zip((panels["virtual"].x, panels["virtual"].y), virtual.shape, strict=True)
    places = np.stack(
        np.meshgrid(*(np.linspace(axis.low, axis.high, size) for axis, size in sizes), indexing="ij"), -1
    )
    expected = np.mean([stats.multivariate_normal(point, 0.09).pdf(places) for point in points], axis=0)
    assert np.abs(virtual - expected).max() < 3e-3 * expected.max()
    np.testing.assert_allclose(difference, joint - virtual)


@pytest.mark.parametrize("kind", ["ed", "cs"])
def test_drawn_parts_add_up_to_the_drawn_force(kind):
    picture = draw(Run(LAB, {"kind": kind, "n": 40}).at(3), View(selected=5), parts=True)
    for panel in ("main", "chain"):
        arrows = marks(picture.panels[panel], Arrows)
        total = sum(arrows[f"{name} part"].vectors for name in ("joint", "marginal", "cross"))
        np.testing.assert_allclose(total, arrows["force"].vectors, atol=1e-12)


def test_the_vector_picture_has_the_angle_and_distance_of_the_two_qmis():
    moment = Run(LAB, {}).at(0)
    other, real = (
        mark.vectors[0] for mark in draw(moment).panels["vectors"].marks if isinstance(mark, Arrows)
    )
    qmi = quadratic_mi(moment.state.points, 0.3)
    assert np.log((real @ real) * (other @ other) / (real @ other) ** 2) == pytest.approx(qmi.cs)
    assert np.sum((real - other) ** 2) / (real @ real) == pytest.approx(qmi.ed / qmi.joint.value)
