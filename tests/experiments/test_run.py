import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from itlviz.experiments import find_experiment
from itlviz.experiments.shared.edits import Add, Change, Clear, Drag, Erase
from itlviz.experiments.shared.picture import View
from itlviz.experiments.shared.run import Run
from itlviz.limits import MAX_EDITS, InputError
from itlviz.web.cache import BoundedMemory
from itlviz.web.wire import pack, picture_content

steps = st.integers(0, 12)
layers = st.sampled_from([0, 0, 1])
positions = st.tuples(st.floats(-5, 5), st.floats(-5, 5))
changes = st.sampled_from(
    [{"sigma": 0.01}, {"sigma": 3}, {"sigma": "ml"}, {"sigma": "silverman"}, {"goal": "min"}, {"goal": "max"},
     {"box": False}, {"rate": 10}, {"anneal": 4}]
)  # fmt: skip
edits = st.one_of(
    st.builds(Add, step=steps, layer=layers, points=st.lists(positions, min_size=1, max_size=3)),
    st.builds(
        Erase, step=steps, layer=layers, points=st.lists(positions, min_size=1), radius=st.floats(0.1, 2)
    ),
    st.builds(
        Drag, step=steps, layer=layers, index=st.integers(0, 20), position=positions, held=st.booleans()
    ),
    st.builds(Clear, step=steps, layer=layers),
    st.builds(Change, step=steps, values=changes),
)
logs = st.lists(edits, max_size=8).map(lambda log: sorted(log, key=lambda edit: edit.step))
setups = st.sampled_from(
    [
        ("particles", {"force_field": True}),
        ("particles", {"criterion": "shannon", "dimensions": 1, "force_field": True}),
        ("particles", {"criterion": "renyi", "alpha": 0.1, "window": "laplace", "force_field": True}),
        ("particles", {"criterion": "renyi", "alpha": 10, "window": "cauchy", "field": "density"}),
        ("information", {"parts": True}),
        ("information", {"kind": "cs", "fields": "side-by-side"}),
        ("information", {"mode": "two-sample", "divergence": "kl", "parts": True}),
        ("information", {"mode": "two-sample", "divergence": "ed", "parts": True}),
    ]
)


class Forgetful(BoundedMemory):
    def __init__(self, room):
        super().__init__(room, seconds=3600)

    def first(self, keys):
        return next(filter(None, map(self.get, keys)), None)

    def remember(self, key, compute, checkpoint=False):
        self.set(key, value := self.get(key) or compute())
        return value


@pytest.mark.filterwarnings("error")
@settings(max_examples=150)
@given(setups, logs, st.lists(st.integers(0, 14), max_size=4), st.sampled_from([8_000, 10**7]))
def test_any_log_replays_the_same_and_draws_whatever_the_cache_kept(setup, log, visits, room):
    experiment, values = find_experiment(setup[0]), {"n": 12, **setup[1]}
    store = Forgetful(room)
    for count, step in enumerate(visits):
        Run(experiment, values, log[:count], store=store).at(step)
    cached, fresh = Run(experiment, values, log, store=store).at(14), Run(experiment, values, log).at(14)
    np.testing.assert_array_equal(cached.state.points, fresh.state.points)
    np.testing.assert_equal(dict(cached.curves), dict(fresh.curves))
    assert np.isfinite(fresh.state.points).all()

    shown = experiment.settings_type.parse({**vars(fresh.settings), **setup[1]})
    packet = pack(picture_content(experiment.draw(fresh.state, shown, View(selected=0))))
    header = packet[4 : 4 + int.from_bytes(packet[:4], "little")]
    assert b"NaN" not in header
    assert b"Infinity" not in header


def test_an_edit_leaves_earlier_steps_alone():
    lab = find_experiment("particles")
    plain, edited = Run(lab, {"n": 20}), Run(lab, {"n": 20}, [Change(step=5, values={"goal": "min"})])
    assert plain.key(4) == edited.key(4)
    assert plain.key(5) != edited.key(5)
    np.testing.assert_array_equal(plain.at(5).state.points, edited.at(5).state.points)
    assert edited.at(30).curves["H₂ (nats)"][-1] < plain.at(30).curves["H₂ (nats)"][-1]


def test_layers_do_not_change_the_run():
    lab = find_experiment("particles")
    assert Run(lab, {"trails": True}).key(3) == Run(lab, {}).key(3)


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ([Clear(step=2), Clear(step=1)], "order"),
        ([Clear(step=0)] * (MAX_EDITS + 1), "at most 20,000 edits"),
        ([Add(step=0, points=[(0, 0)] * 30_000)] * 2, "at most 50,000"),
        ([Change(step=0, values={"n": 5})], "not a live setting"),
    ],
)
def test_bad_logs_are_refused(log, message):
    with pytest.raises(InputError, match=message):
        Run(find_experiment("particles"), {}, log).at(3)
