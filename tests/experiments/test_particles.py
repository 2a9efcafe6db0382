import numpy as np
import pytest
from scipy import stats

from itlviz.data.presets import PRESETS, preset_points
from itlviz.data.units import Units
from itlviz.experiments import find_experiment
from itlviz.experiments.shared.edits import Add, Change, Drag
from itlviz.experiments.shared.picture import Arrows, Field, View
from itlviz.experiments.shared.run import Run

LAB = find_experiment("particles")
THREE = [(0.0, 0.0), (1.0, 0.25), (-0.5, 0.75)]


def draw(moment, view=None, **shown):
    return LAB.draw(moment.state, moment.settings.changed(shown, "view"), view or View())


def numbers(cell):
    return np.array([float(part.replace("−", "-")) for part in cell.split()])


@pytest.mark.parametrize("criterion", ["quadratic", "renyi", "shannon"])
@pytest.mark.parametrize("goal", ["max", "min"])
@pytest.mark.parametrize(("n", "sigma"), [(30, 1.0), (300, 0.3), (3000, 0.15)])
def test_runs_go_the_right_way_and_settle(criterion, goal, n, sigma):
    end = Run(LAB, {"criterion": criterion, "goal": goal, "n": n, "sigma": sigma, "seed": n}).to_end()
    (curve,) = end.curves.values()
    assert end.step <= 500
    assert (curve[-1] - curve[0]) * (1 if goal == "max" else -1) > 0.5
    assert (np.abs(end.state.points) <= (4, 3)).all()


def test_maximum_entropy_in_a_box_is_uniform():
    end = Run(LAB, {"dimensions": 1, "n": 400, "sigma": 0.1, "data": "gaussian"}).to_end()
    assert stats.kstest(end.state.points[:, 0], stats.uniform(-4, 8).cdf).statistic < 0.04


@pytest.mark.parametrize(("n", "sigma"), [(300, 0.05), (60, 0.1)])
def test_shannon_s_entropy_at_a_small_sigma_parts_particles_without_flinging_them_at_the_walls(n, sigma):
    end = Run(LAB, {"criterion": "shannon", "n": n, "sigma": sigma}).to_end()
    assert (np.abs(end.state.points) >= (4, 3)).any(axis=1).mean() < 0.05
    # The most there is: N windows that do not overlap.
    assert end.state.reading.estimate.value == pytest.approx(np.log(n * 2 * np.pi * sigma**2), abs=0.05)


def test_without_the_box_particles_leave_it():
    assert np.abs(Run(LAB, {"box": False}).at(300).state.points).max() > 4.5


def test_annealing_finds_one_cluster_where_a_narrow_kernel_finds_several():
    narrow = {"goal": "min", "sigma": 0.2, "n": 90}
    assert Run(LAB, narrow).to_end().state.points.std() > 1
    assert (
        Run(LAB, {**narrow, "anneal": 12, "anneal_steps": 400}).to_end().state.points.std(axis=0).max() < 0.01
    )


def test_a_held_particle_stays_and_is_released_by_any_other_edit():
    hold = Drag(step=3, index=0, position=(-1.7, -0.7), held=True)
    run = Run(LAB, {}, [hold, Change(step=20, values={"sigma": 0.4})])
    assert tuple(run.at(20).state.points[0]) == hold.position
    assert tuple(run.at(25).state.points[0]) != hold.position


@pytest.mark.parametrize(("criterion", "order"), [("quadratic", 2), ("renyi", 3), ("shannon", 1)])
def test_a_hand_calculation_reproduces_the_selected_particle(criterion, order):
    sigma, y = 0.5, np.array(THREE)
    moment = Run(
        LAB, {"data": "empty", "sigma": sigma, "criterion": criterion}, [Add(step=0, points=THREE)]
    ).at(0)
    variance = sigma**2 if criterion == "shannon" else 2 * sigma**2
    kernel = np.exp(-((y[:, None] - y) ** 2).sum(axis=2) / (2 * variance)) / (2 * np.pi * variance)
    potential = kernel.mean(axis=1)
    weight = (potential[0] ** (order - 2) + potential ** (order - 2)) / np.mean(potential ** (order - 1))
    forces = (weight * kernel[0])[:, None] * (y[0] - y) / (9 * variance)

    details = draw(moment, View(selected=0)).details
    rows = {row[0]: row for row in details.rows}
    assert float(details.lines[0].split("=")[1]) == pytest.approx(potential[0], rel=1e-3)
    for other in (1, 2):
        assert numbers(rows[str(other + 1)][2]) == pytest.approx(kernel[0, other], rel=1e-3)
        assert numbers(rows[str(other + 1)][4]) == pytest.approx(forces[other], rel=1e-3)
    assert numbers(rows["net"][4]) == pytest.approx(forces.sum(axis=0), rel=1e-3)


@pytest.mark.parametrize(("field", "variance"), [("potential", 0.5), ("density", 0.25)])
def test_the_field_is_the_formula_s(field, variance):
    moment = Run(LAB, {"data": "empty", "sigma": 0.5}, [Add(step=0, points=THREE)]).at(0)
    stage = draw(moment, field=field).panels["stage"]
    (values,) = (mark.values for mark in stage.marks if isinstance(mark, Field))
    axes = [
        np.linspace(axis.low, axis.high, size)
        for axis, size in zip((stage.x, stage.y), values.shape, strict=True)
    ]
    places = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    expected = np.mean([stats.multivariate_normal(point, variance).pdf(places) for point in THREE], axis=0)
    assert np.abs(values - expected).max() < 2e-3 * expected.max()


@pytest.mark.parametrize("criterion", ["quadratic", "renyi", "shannon"])
def test_the_force_field_points_where_one_more_particle_would_be_pushed(criterion):
    values = {"criterion": criterion, "data": "moons", "n": 2000, "sigma": 0.5}
    marks = draw(Run(LAB, values).at(0), force_field=True).panels["stage"].marks
    arrows = next(mark for mark in marks if isinstance(mark, Arrows) and mark.label.startswith("force field"))
    for index in np.argsort(-np.hypot(*arrows.vectors.T))[:100:20]:
        vector = arrows.vectors[index]
        probe = Add(step=0, points=[tuple(arrows.xy[index] + vector / 2)])
        force = Run(LAB, values, [probe]).at(0).state.reading.forces[-1]
        assert force @ vector / np.hypot(*force) / np.hypot(*vector) > 0.99


def test_negative_entropy_is_explained():
    assert "Negative entropy" in draw(Run(LAB, {"sigma": 0.01}).at(0)).explanation


@pytest.mark.parametrize("name", [name for name in PRESETS if name != "empty"])
def test_presets_follow_their_seed_and_fit_the_stage(name):
    points = preset_points(name, 5000, 3)
    assert points.shape == (5000, 2)
    assert np.abs(points).max() < 3
    np.testing.assert_array_equal(points, preset_points(name, 5000, 3))
    assert (points != preset_points(name, 5000, 4)).any()


def test_one_wild_value_does_not_squeeze_the_rest():
    values = np.append(np.linspace(1e9, 1e9 + 1, 50), 1e15)[:, None]
    points = Units.fitted(values, ("x",)).to_stage(values)
    assert points[[0, 49], 0] == pytest.approx([-2.5, 2.5])
