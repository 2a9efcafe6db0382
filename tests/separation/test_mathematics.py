import numpy as np
import pytest
from scipy import linalg, optimize, signal, stats

from itlviz import InputError, quadratic_mi, renyi_entropy, shannon_entropy
from itlviz.learning.histograms import Histograms
from itlviz.learning.linear import unit_rows
from itlviz.progress import ignore
from itlviz.separation import CONTRASTS, amari_error, rotation, rotation_curve, score
from itlviz.separation.bins import Bins, update_pairs
from itlviz.separation.cells import Cells, cosine_transform, descend_cells
from itlviz.separation.descent import objective
from itlviz.separation.infomax import descend_infomax
from itlviz.separation.newton import moved, newton_step
from itlviz.separation.nonlinear import ChannelNetwork
from itlviz.separation.shannon import Information
from itlviz.separation.spectra import filter_frames
from itlviz.separation.whitening import whiten
from tests.separation.mixtures import instant


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def slopes(function, point, step=1e-5):
    nudges = step * np.eye(point.size).reshape(-1, *point.shape)
    return np.reshape(
        [function(point + nudge) - function(point - nudge) for nudge in nudges], point.shape
    ) / (2 * step)


@pytest.mark.parametrize("name", CONTRASTS)
def test_each_contrast_has_the_gradient_of_its_value(name, rng):
    cost = objective(CONTRASTS[name], rng.laplace(size=(3, 80)), np.array([0.3, 0.4, 0.5]))
    matrix = np.eye(3) + 0.3 * rng.normal(size=(3, 3))
    np.testing.assert_allclose(cost(matrix)[1], slopes(lambda at: cost(at)[0], matrix), atol=1e-6)


def test_infomax_ends_at_the_most_likely_logistic_sources(rng):
    signals = stats.ortho_group.rvs(3, random_state=rng) @ rng.laplace(0, 0.5**0.5, (3, 12_000))

    def surprise(flat):
        matrix = flat.reshape(3, 3)
        return -3 * stats.logistic.logpdf(matrix @ signals).mean() - np.linalg.slogdet(matrix)[1]

    found = descend_infomax(signals, ignore)[-1]
    best = optimize.minimize(surprise, 2 * found.ravel()).x.reshape(3, 3)
    np.testing.assert_allclose(found, unit_rows(best), atol=1e-3)


@pytest.mark.parametrize("sigma", [0.02, 0.2, 1.0])
@pytest.mark.parametrize("law", ["normal", "standard_cauchy", "ties"])
def test_histograms_give_the_librarys_entropies(law, sigma, rng):
    pair = rng.integers(4, size=(2, 500)) - 1.5 if law == "ties" else getattr(rng, law)(size=(2, 500))
    pair, angles = pair / pair.std(), np.array([0, 0.4])
    histograms, expected = Histograms(pair, sigma), CONTRASTS["shannon"].turned(pair, angles, sigma)
    assert histograms.entropies(pair, np.full(2, sigma))[0].sum() == pytest.approx(expected[0], abs=0.03)
    slack = 0.15 if law == "ties" else 0.03  # The search rounds each sample, and ties all err alike.
    assert histograms.turned(pair, angles, sigma) == pytest.approx(expected, abs=slack)


def test_histograms_give_the_librarys_forces_and_likelihood(rng):
    output, sigma = rng.uniform(-2, 2, (1, 500)), np.array([0.2])
    histograms, forces = Histograms(output, 0.2), renyi_entropy(output[0], 0.2, 1).gradient
    assert np.linalg.norm(histograms.entropies(output, sigma)[1] - forces) < 0.05 * np.linalg.norm(forces)
    expected = shannon_entropy(output[0], 2**0.5 * 0.2).value
    assert histograms.surprises(output[0], sigma) == pytest.approx([expected], abs=0.01)


def test_the_information_has_the_gradient_of_its_value(rng):
    information = Information(rng.laplace(size=(3, 80)), np.array([0.3, 0.4, 0.5]))
    matrix = unit_rows(np.eye(3) + 0.3 * rng.normal(size=(3, 3)))
    expected = slopes(lambda step: information(moved(matrix, -step)), np.zeros((3, 3)))
    np.testing.assert_allclose(information.read(matrix)[1] - np.eye(3), expected, atol=1e-5)


def test_newtons_step_solves_each_pairs_block():
    step, gain = newton_step(np.array([[0.0, 0.3], [-0.2, 0]]), np.array([[1.0, 4], [2, 1]]), 0.01)
    expected = np.linalg.solve([[4, 1], [1, 2]], [0.3, -0.2])
    assert [step[0, 1], step[1, 0], gain] == pytest.approx([*expected, expected @ [0.3, -0.2] / 2])


@pytest.mark.parametrize("size", [2, 3, 8, 30])
def test_no_step_makes_the_matrix_singular(size, rng):
    for step in (*rng.normal(0, 10, (20, size, size)), 1 - np.eye(size), np.zeros((size, size))):
        assert np.linalg.cond(moved(np.eye(size), step)) < 20


def test_the_network_passes_forces_back_to_its_weights(rng):
    network, (inputs, forces) = ChannelNetwork(), rng.uniform(-1, 1, (2, 30, 2))
    weights = network.initial(np.eye(2))
    weights += 0.1 * rng.normal(size=weights.shape)
    expected = slopes(lambda at: np.vdot(network.forward(at, inputs)[0], forces), weights)
    np.testing.assert_allclose(network.forward(weights, inputs)[1](forces), expected, atol=1e-6)


def test_whitening_whitens_and_inverts(rng):
    samples = rng.laplace(size=(5000, 3)) @ rng.normal(size=(3, 5)) * [1, 1e-6, 1e6, 1, 1] + [0, 0, 1e9, 5, 0]
    whitening = whiten(samples)
    white = whitening.apply(samples)
    np.testing.assert_allclose(np.cov(white, bias=True), np.eye(3), atol=1e-9)
    np.testing.assert_allclose((whitening.inverse @ white).T + whitening.mean, samples, rtol=1e-6)


def test_the_cosine_transform_keeps_inner_products_and_isolates_a_tone(rng):
    signals = np.pad(rng.normal(size=(2, 3584)), ((0, 0), (256, 256)))
    spectra = cosine_transform(signals).reshape(2, -1)
    np.testing.assert_allclose(spectra @ spectra.T, signals @ signals.T)
    energies = np.square(cosine_transform(np.sin(0.7 * np.arange(4096))[None])).sum(axis=(0, 1))
    assert np.sort(energies)[-6:].sum() > 0.9999 * energies.sum()


def test_the_descent_on_cells_ends_where_the_cost_is_flat(rng):
    samples = instant().recording.samples + rng.normal(0, 0.003, instant().truth.shape)
    cells = Cells(whiten(samples).apply(samples))
    start, *_, end = descend_cells(cells, 2)
    assert np.abs(slopes(cells.cost, end)).max() < 1e-2 * np.abs(slopes(cells.cost, start)).max()


def test_the_cells_give_the_outputs_own_covariances(rng):
    signals, unmixing = rng.normal(size=(5, 4096)), rng.normal(size=(5, 5))
    cells = Cells(signals)
    outputs = cosine_transform(unmixing @ signals).reshape(5, -1, cells.size)
    expected = np.einsum("ikl,jkl->ijk", outputs, outputs) / cells.size
    np.testing.assert_allclose(cells.turned(unmixing), expected, atol=1e-10)
    np.testing.assert_allclose(cells.variances(unmixing, 0), expected.diagonal().T)


def test_packed_products_give_the_powers_and_covariances_of_the_spectra(rng):
    spectra, unmixing = (rng.normal(size=(*shape, 2)) @ [1, 1j] for shape in ((3, 40, 5), (3, 3, 5)))
    bins, precisions = Bins(spectra, ignore), rng.uniform(1, 2, (3, 5, 40)).astype(np.float32)
    white = np.einsum("fab,btf->aft", bins.whitening, spectra)
    powers = np.abs(np.einsum("iaf,aft->ift", unmixing, white)) ** 2
    np.testing.assert_allclose(bins.powers(unmixing), powers, atol=1e-4)
    covariances = np.einsum("ift,aft,bft->iabf", precisions, white, white.conj()) / 40
    np.testing.assert_allclose(bins.covariances(precisions), covariances, atol=1e-4)


def test_the_pair_update_solves_the_generalised_eigenproblem(rng):
    roots = rng.normal(size=(2, 2, 6, 2)) @ [1, 1j]
    first, second = covariances = roots @ roots.conj().mT
    unmixing = np.eye(2, dtype=complex)[..., None]
    update_pairs(unmixing, covariances[..., None])
    rows, values = unmixing[..., 0], linalg.eigvalsh(first, second)
    np.testing.assert_allclose(rows @ first @ rows.conj().T, np.diag([1, values[1]]), atol=1e-6)
    np.testing.assert_allclose(rows @ second @ rows.conj().T, np.diag([1 / values[0], 1]), atol=1e-6)


@pytest.mark.parametrize("count", [50, 1000, 300_001])
def test_unchanged_frames_add_up_to_the_signal(count, rng):
    signals, out = rng.normal(size=(2, count)), np.empty((2, count))
    filter_frames(lambda rows: signals[:, rows], lambda spectra: spectra, 240, out, ignore)
    np.testing.assert_allclose(out, signals, atol=1e-5)


@pytest.mark.parametrize("method", CONTRASTS)
def test_the_curve_against_the_angle_is_lowest_on_the_sources(method, rng):
    white = rng.laplace(0, 0.5**0.5, (3000, 2)) @ rotation(np.radians(25))
    assert rotation_curve(white, np.radians(np.arange(0, 90, 5)), method).argmin() == 5


def test_the_curve_is_the_librarys_criterion(rng):
    white = rng.laplace(size=(200, 2))
    expected = quadratic_mi(white @ rotation(0.3).T, 0.5, "ed").value
    assert rotation_curve(white, [0.3], "ed-qmi", 0.5) == pytest.approx([expected])


def test_scores_recover_known_leakage_and_noise(rng):
    first, second, noise = rng.normal(size=(3, 200_000))
    scores = score(
        np.column_stack([0.01 * first - second, 5 * (first + 0.1 * second + 0.1 * noise)]),
        np.c_[first, second],
    )
    assert scores.outputs == (1, 0)
    assert scores.sir == pytest.approx([20, 40], abs=0.1)
    assert scores.sdr == pytest.approx([17, 40], abs=0.1)


def test_scores_forgive_a_short_filter_only_when_asked(rng):
    truth = rng.normal(size=(100_000, 2))
    outputs = signal.lfilter([0, 0, 0.6, 0, -0.8], 1, truth, axis=0) + 0.1 * truth[:, ::-1]
    assert score(outputs, truth, taps=16).sdr == pytest.approx([20, 20], abs=0.1)
    assert score(outputs, truth).sdr.max() < -15


def test_the_amari_error_by_hand():
    assert amari_error([[0, -3], [0.5, 0]], np.eye(2)) == 0
    assert amari_error([[4, 3], [0, 7]], np.eye(2)) == pytest.approx((3 / 4 + 0.6) / 4)
    with pytest.raises(InputError, match="lost"):
        amari_error([[1, 0], [1, 0]], np.eye(2))
