"""Data with a known answer, for the estimators' tests and benchmark."""

import numpy as np
from scipy.stats import ortho_group
from sklearn.neighbors import KNeighborsClassifier

OUTLIERS = ("both sides", "one side", "leverage")


def in_odd_units(inputs, rng):
    """The columns up to 1e6 apart in scale, and far from zero."""
    scales = 10 ** rng.uniform(-3, 3, inputs.shape[1])
    return (inputs + rng.normal(0, 100, len(scales))) * scales


def contaminated(kind, rows, columns, seed, share=0.2):
    """Inputs and targets to learn from, then fresh inputs with their noise-free targets."""
    rng = np.random.default_rng(seed)
    inputs, wild = rng.normal(size=(rows + 1000, columns)), int(share * rows)
    clean = inputs @ rng.choice([-1.0, 1.0], columns) + 3
    target = rng.normal(clean[:rows], 0.3)
    if kind == "both sides":
        target[:wild] += rng.normal(0, 30, wild)
    elif kind == "one side":
        target[:wild] += rng.normal(15, 1, wild)
    elif kind == "leverage":
        inputs[:wild] += 5
        target[:wild] = rng.normal(-20 * columns, 1, wild)
    inputs = in_odd_units(inputs, rng)
    return inputs[:rows], target, inputs[rows:], clean[rows:]


# Each makes a target from a standard normal score of the inputs. None of its values is a mistake.
LOPSIDED = {
    "counts": lambda score, rng: rng.poisson(np.exp(score - 1)),
    "overdispersed counts": lambda score, rng: rng.poisson(
        np.exp(1 + 0.7 * score) * rng.gamma(0.5, 2, len(score))
    ),
    "mostly zero": lambda score, rng: (rng.normal(score) > 0.7) * rng.lognormal(7, 0.7, len(score)),
    "zero or far off": lambda score, rng: (rng.normal(score) > -0.4) * rng.normal(100 + 10 * score, 5),
    "censored": lambda score, rng: rng.normal(score, 0.3).clip(0),
    "yes or no": lambda score, rng: rng.normal(score, 0.5) > 1,
    "log-normal": lambda score, rng: rng.lognormal(0.7 * score, 1),
    "gamma": lambda score, rng: rng.gamma(0.3, np.exp(0.7 * score)),
    "a line with skewed noise": lambda score, rng: rng.exponential(2, len(score)) + score,
}


def lopsided(kind, rows, columns, seed):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(rows, columns))
    return in_odd_units(inputs, rng), LOPSIDED[kind](inputs.sum(axis=1) / columns**0.5, rng).astype(float)


def miss(model, inputs, target, fresh, clean):
    return np.sqrt(np.mean((model.fit(inputs, target).predict(fresh) - clean) ** 2))


def _among_noise(signal, columns, rng):
    noise = rng.normal(0, 5, (len(signal), columns - signal.shape[1]))
    return in_odd_units(np.hstack([signal, noise]) @ ortho_group.rvs(columns, random_state=rng), rng)


def hidden_classes(kind, rows, columns, seed):
    """Named classes that no line separates, turned among noise axes: to learn from, then held out."""
    rng, count = np.random.default_rng(seed), rows + 500
    if kind == "xor":
        corners = rng.choice([-1, 1], (count, 2))
        classes, plane = (corners.prod(axis=1) + 1) // 2, rng.normal(corners, 0.3)
    else:
        classes, angle = (
            rng.integers(3 if kind == "three rings" else 2, size=count),
            rng.uniform(0, 2 * np.pi, count),
        )
        plane = rng.normal((1 + classes[:, None]) * np.column_stack([np.cos(angle), np.sin(angle)]), 0.12)
    inputs, labels = _among_noise(plane, columns, rng), np.array(["ash", "elm", "oak"])[classes]
    return inputs[:rows], labels[:rows], inputs[rows:], labels[rows:]


def shared_factors(rows, columns, seed):
    """Noisy mixtures of five factors, and three classes that differ in two of those."""
    rng = np.random.default_rng(seed)
    classes, factors = rng.integers(3, size=rows), rng.normal(size=(rows, 5))
    factors[:, :2] += 3 * np.eye(3)[classes, :2]
    return rng.normal(factors @ rng.normal(size=(5, columns)), 2), classes


def neighbour_accuracy(model, inputs, labels, fresh, fresh_labels):
    features = model.fit_transform(inputs, labels)
    return KNeighborsClassifier(1).fit(features, labels).score(model.transform(fresh), fresh_labels)


def hidden_clusters(shares, rows, columns, seed):
    """Inputs, and the clustered coordinate that is turned among their wider Gaussian ones."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(2 * rng.choice(len(shares), rows, p=shares), 0.3)
    return _among_noise(signal[:, None], columns, rng), signal


def best_correlation(features, signal):
    return np.abs(np.corrcoef(signal, features.T)[0, 1:]).max()
