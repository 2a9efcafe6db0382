import io

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import map_coordinates

from itlviz.data.pictures import head_slice
from itlviz.experiments.gallery.alignment import EXPERIMENT, RADIUS, sampled_information, squared_correlation
from itlviz.experiments.shared.run import Run
from itlviz.learning.warping import RigidWarp
from tests.gallery.tables import last_sheet
from tests.learning.test_gradients import assert_pull_is_the_gradient

TISSUES = head_slice(300, np.random.default_rng(3))


def errors(**settings):
    """Rows of distance and turn, and columns of mutual information and correlation."""
    end = Run(EXPERIMENT, settings).to_end()
    return np.array([list(score.by_method.values()) for score in EXPERIMENT.compare(end.state, end.settings)])


def scan(shades):
    return Image.fromarray(np.array(shades, np.uint8)[TISSUES])


def upload(api, image):
    image.save(file := io.BytesIO(), "PNG")
    return api.post("/api/files", data=file.getvalue(), query_string={"name": "scan.png"}).json["id"]


@pytest.mark.parametrize("seed", range(10))
def test_information_aligns_two_kinds_of_scan_and_correlation_does_not(seed):
    found = errors(seed=seed)
    assert found[:, 0].max() < 0.6
    assert found[:, 1].max() > 3


def test_correlation_wins_on_one_kind_of_scan_in_heavy_noise():
    information, correlation = np.mean([errors(data="noisy", seed=seed) for seed in range(3)], axis=0).T
    assert (correlation < information / 2).all()


def test_both_pulls_are_gradients():
    start = Run(EXPERIMENT, {"sample": 40}).at(0)
    for training in EXPERIMENT.trainings(start.state.problem, start.settings):
        assert_pull_is_the_gradient(training, np.array([4.3, -2.1, 6.7]))


def test_the_warp_agrees_with_scipy_and_has_an_inverse():
    rng = np.random.default_rng(0)
    warp, places = RigidWarp(rng.random((9, 13)), 4.0), rng.normal(0, 5, (200, 2))
    pose = np.array([2.0, 1.5, -0.7])
    moved = (places @ [1, 1j]) * np.exp(0.5j) + (1.5 - 0.7j)
    expected = map_coordinates(warp.picture, [moved.real + 4, moved.imag + 6], order=1, mode="nearest")
    np.testing.assert_allclose(warp.forward(pose, places)[0][:, 0], expected)
    np.testing.assert_allclose(warp.moved(warp.inverse(pose), warp.moved(pose, places)), places)


def test_the_objectives_match_a_gaussians_closed_forms():
    samples = np.random.default_rng(0).multivariate_normal([0, 0], [[1, -0.8], [-0.8, 1]], 4000)
    first, second = samples[:, :1], samples[:, 1:]
    assert squared_correlation(first, second, 0).value == pytest.approx(np.corrcoef(samples.T)[0, 1] ** 2)
    assert sampled_information(first, second, 0.2).value == pytest.approx(-np.log(1 - 0.8**2) / 2, abs=0.05)


def test_two_uploads_of_different_sizes_come_into_register(api):
    turned = scan([90, 0, 180, 110, 255]).rotate(10, fillcolor=90).resize((200, 200))
    settings = {
        "data": "own",
        "fixed": upload(api, scan([0, 255, 110, 180, 50])),
        "moving": upload(api, turned),
    }
    run = Run(EXPERIMENT, settings, resources=api.backend)
    arc, *shift = run.to_end().state.learnt[0].weights
    assert np.degrees(arc / RADIUS) == pytest.approx(10, abs=0.7)
    assert np.hypot(*shift) < 0.5
    frame = api.frame("alignment", settings=settings)
    assert frame["score"]["rows"][1][0] == "Shared (nats)"
    assert frame["unused"] == ["turn", "shift"]


def test_the_transform_and_the_aligned_picture_are_in_the_originals_pixels(api):
    shades = [90, 0, 180, 110, 255]
    first, wanted = (
        scan(each).resize((900, 900)).crop((0, 60, 900, 840)) for each in ([0, 255, 110, 180, 50], shades)
    )
    second = wanted.rotate(8, translate=(30, -18), fillcolor=90).resize((450, 390)).convert("RGB")
    settings = {"data": "own", "fixed": upload(api, first), "moving": upload(api, second)}
    found = last_sheet(api, "alignment", "transform", settings)[0]
    # Undoing it shifts back and then turns clockwise, which on a screen is by a negative angle.
    shift = (-30 + 18j) * np.exp(1j * np.radians(8))
    assert float(found["scale"]) == 2
    assert float(found["turn anticlockwise (°)"]) == pytest.approx(-8, abs=0.5)
    assert abs(complex(float(found["shift right (pixels)"]), float(found["shift down (pixels)"])) - shift) < 3
    matrix = np.array([float(found[name]) for name in "abcdef"]).reshape(2, 3)
    assert abs(complex(*matrix @ (224.5, 194.5, 1)) - (449.5 + 389.5j + shift)) < 3

    request = {"experiment": "alignment", "settings": settings, "step": EXPERIMENT.steps, "image": "aligned"}
    aligned = Image.open(io.BytesIO(api.post("/api/exports/image", json=request).data))
    assert aligned.size == first.size
    covered = np.array(aligned)[..., 3] == 255
    assert 0.8 < covered.mean() < 1
    assert np.abs(np.array(aligned, float)[..., 0] - np.array(wanted))[covered].mean() < 4
    assert api.post("/api/exports/image", json={**request, "image": "other"}).status_code == 400


def test_one_upload_is_aligned_with_a_copy_of_itself(api):
    settings = {"data": "own", "moving": upload(api, scan([0, 255, 110, 180, 50]).crop((0, 40, 300, 260)))}
    assert any("copy" in note for note in api.frame("alignment", settings=settings)["notes"])
    end = Run(EXPERIMENT, settings, resources=api.backend).to_end().state
    np.testing.assert_allclose(end.learnt[0].weights, end.problem.truth, atol=0.5)


def test_one_rare_shade_does_not_outweigh_the_other_pixels():
    first, second = np.random.default_rng(0).normal(0, 0.3, (2, 400, 1))
    usual = sampled_information(first + second, second, 0.25).value
    for row in range(6):
        rare = np.where(np.arange(400)[:, None] == row, 6, 0)
        assert sampled_information(first + second + rare, second + rare, 0.25).value == pytest.approx(
            usual, abs=0.03
        )


def test_a_missing_or_bad_picture_is_refused_beside_its_control(api):
    assert api.ask("alignment", settings={"data": "own"}).json["setting"] == "fixed"
    flat = upload(api, Image.new("L", (50, 50)))
    assert api.ask("alignment", settings={"data": "own", "moving": flat}).json["setting"] == "moving"
