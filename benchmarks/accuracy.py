"""Measurements against known truths, beside KSG and scikit-learn, and the independence test's power."""

import numpy as np
from scipy import stats
from scipy.signal import lfilter
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform
from scipy.special import digamma
from sklearn.feature_selection import mutual_info_regression

import itlviz
from benchmarks.goals import Goals
from benchmarks.laws import beyond_normal, everyday, paired
from benchmarks.timing import best_time, milliseconds, print_table, timed

SEED = 2027


def ksg(x, y, neighbours=5):
    """Kraskov, Stögbauer and Grassberger's first estimator, on standardised columns."""
    x, y = (stats.zscore(np.reshape(each, (len(each), -1))) for each in (x, y))
    joint = np.hstack([x, y])
    radii = KDTree(joint).query(joint, [neighbours + 1], p=np.inf)[0][:, 0] * (1 - 1e-12)
    counts = [KDTree(each).query_ball_point(each, radii, p=np.inf, return_length=True) for each in (x, y)]
    return digamma(neighbours) + digamma(len(x)) - digamma(counts).sum(axis=0).mean()


def parzen(x, y):
    split, columns = x.shape[1], x.shape[1] + y.shape[1]
    return itlviz.shannon_mi(np.hstack([x, y]), "silverman", [range(split), range(split, columns)]).value


def published_tasks(goals, draws=3):
    methods = {
        "itlviz": lambda x, y: itlviz.mutual_information(x, y).value,
        "KSG, k = 5": ksg,
        'Parzen, "silverman"': parzen,
        "scikit-learn": lambda x, y: mutual_info_regression(x, y[:, 0])[0] if x.shape[1] == 1 else np.nan,
    }
    laws, generator = beyond_normal(), np.random.default_rng(SEED)
    samples = [[law.draw(generator, 2000) for _ in range(draws)] for law in laws.values()]
    truths = np.array([[law.truth] for law in laws.values()])
    errors = {
        name: np.array([[work(*each) for each in row] for row in samples]) - truths
        for name, work in methods.items()
    }
    pairs = np.isfinite(errors["scikit-learn"][:, 0])
    print_table(
        f"The 40 tasks of Czyż and others at N = 2,000, over {draws} draws",
        ["Estimator", "Within 0.1 nats", "Mean error", f"Mean error on the {pairs.sum()} pairs of columns"],
        (
            [
                name,
                *(
                    ["-"] * 2
                    if np.isnan(each).any()
                    else [f"{(abs(each) < 0.1).sum() / draws:.1f}", f"{abs(each).mean():.3f}"]
                ),
                f"{abs(each[pairs]).mean():.3f}",
            ]
            for name, each in errors.items()
        ),
    )
    ours, theirs = errors["itlviz"].mean(axis=1), errors["KSG, k = 5"].mean(axis=1)
    print_table(
        "The tasks on which itlviz is over 0.1 nats off",
        ["Task", "Truth", "itlviz's error", "KSG's"],
        (
            [name, f"{truths[k, 0]:.2f}", f"{ours[k]:+.2f}", f"{theirs[k]:+.2f}"]
            for k, name in enumerate(laws)
            if abs(ours[k]) > 0.1
        ),
    )
    goals.at_least("Tasks within 0.1 nats", 34, [(abs(errors["itlviz"]) < 0.1).sum() / draws])
    goals.at_most("Mean error", 0.1, [abs(errors["itlviz"]).mean()])


def is_honest(found, truth):
    """The interval holds the truth, or the result says on which side the truth may lie."""
    low, high = found.interval
    return (low <= truth + 1e-9 or found.upper_bound) and (truth <= high or found.lower_bound)


def other_laws():
    """Each law's name, truth, and a measurement of so many rows."""
    for name, law in everyday().items():
        if sum(np.size(each) for each in law.draw(np.random.default_rng(0), 1)) <= 4:
            yield name, law.truth, lambda g, rows, law=law: itlviz.mutual_information(*law.draw(g, rows))
    heavy = stats.multivariate_t(np.zeros(3), (np.eye(3) + 1) / 2, 3)
    for name, law in {
        "normal": stats.norm(),
        "Cauchy": stats.cauchy(),
        "uniform": stats.uniform(),
        "Student, 3 columns": heavy,
    }.items():
        yield (
            f"entropy: {name}",
            law.entropy(),
            lambda g, rows, law=law: itlviz.shannon_entropy(law.rvs(rows, random_state=g)),
        )
    for name, change in {"normal": np.positive, "lognormal": np.exp}.items():
        for alpha in (1, 2):
            yield (
                f"divergence of order {alpha}: shifted {name}",
                alpha / 2,
                lambda g, rows, change=change, alpha=alpha: itlviz.renyi_divergence(
                    *change(g.normal([[0], [1]], size=(2, rows))), alpha=alpha
                ),
            )


def intervals(goals, sizes=(50, 500, 5000), draws=(100, 100, 50)):
    generator, honest, covered = np.random.default_rng(SEED), [], []

    def row(name, truth, measure):
        cells = []
        for rows, count in zip(sizes, draws, strict=True):
            found = [measure(generator, rows) for _ in range(count)]
            covered.append(np.mean([each.interval[0] - 1e-9 <= truth <= each.interval[1] for each in found]))
            honest.append(np.mean([is_honest(each, truth) for each in found]))
            error = np.mean([abs(each.value - truth) for each in found])
            cells.append(f"{error:.3f}, {covered[-1]:.0%} ({honest[-1]:.0%})")
        return [name, f"{truth:.2f}", *cells]

    print_table(
        "Up to four columns: mean error, coverage (and with the results that say they may be bounds)",
        ["Law", "Truth", *(f"N = {rows:,}" for rows in sizes)],
        (row(*law) for law in other_laws()),
    )
    print("\nMean coverage at each N:", np.reshape(covered, (-1, len(sizes))).mean(axis=0).round(3).tolist())
    goals.at_least("Intervals that hold the truth or say that they may not", 0.9, honest)


def speed(goals):
    generator, ratios = np.random.default_rng(SEED), {}

    def row(rows):
        x, y = paired(0.7).draw(generator, rows)
        first = timed(lambda: itlviz.mutual_information(x, y))[1]
        ours = best_time(lambda: itlviz.mutual_information(x, y), at_least=1)
        theirs = (
            timed(lambda: mutual_info_regression(x, y[:, 0]))[1]
            if rows > 10**5
            else best_time(lambda: mutual_info_regression(x, y[:, 0]))
        )
        ratios[rows] = theirs / ours
        return [f"{rows:,}", *map(milliseconds, (first, ours, theirs)), f"{ratios[rows]:.1f}"]

    heading = ["Rows", "itlviz, first call", "Later calls", "mutual_info_regression", "Our speed-up"]
    print_table("A pair of columns, in ms", heading, map(row, (1_000, 10_000, 100_000, 1_000_000)))
    columns = {str(index): values for index, values in enumerate(generator.normal(size=(100, 10_000)))}
    seconds = timed(lambda: itlviz.survey(columns))[1]
    print(f"\nAll pairs of 100 columns by 10,000 rows, with p-values: {seconds:.1f} s")
    goals.at_least("A pair of 100,000 rows, beside scikit-learn", 10, [ratios[100_000]])
    goals.at_most("Seconds for 100 columns by 10,000 rows", 10, [seconds])


def peer_p_values(x, y, generator, shuffles):
    """HSIC with Gaussian kernels of the median width, and distance correlation."""
    distances, orders = (
        [pdist(each) for each in (x, y)],
        [generator.permutation(len(x)) for _ in range(shuffles)],
    )
    kernels = [np.exp(-(squareform(each) ** 2) / (2 * np.median(each) ** 2)) for each in distances]
    for first, second in (kernels, map(squareform, distances)):
        centred = first - first.mean(axis=0) - first.mean(axis=1)[:, None] + first.mean()
        null = [np.vdot(centred, second[order][:, order]) for order in orders]
        yield (1 + np.count_nonzero(null >= np.vdot(centred, second))) / (1 + shuffles)


def power(goals, rows=100, trials=60, sides=(1, 5, 20)):
    """The signal in each column fades with their number, so that no case is trivial."""
    generator, powers = np.random.default_rng(SEED), []

    def noise(columns):
        return generator.normal(size=(rows, columns))

    def of_x(function, strength, spread=lambda columns: noise(columns)):
        def draw(columns):
            x = spread(columns)
            return x, strength * columns**-0.1 * function(x) + noise(columns)

        return draw

    def uniform(columns):
        return generator.random((rows, columns))

    def ring(columns):
        angle = 2 * np.pi * uniform(columns)
        return (wave(angle) + 0.25 * columns**0.1 * noise(columns) for wave in (np.cos, np.sin))

    shapes = {
        "none": of_x(np.positive, 0.0),
        "line": of_x(np.positive, 0.25),
        "line in one column": of_x(lambda x: x * (np.arange(x.shape[1]) == 0), 0.5),
        "parabola": of_x(np.square, 0.35),
        "ring": ring,
        "one wave": of_x(lambda x: np.sin(2 * np.pi * x), 0.6, uniform),
        "four waves": of_x(lambda x: np.sin(8 * np.pi * x), 1.3, uniform),
    }

    def cell(draw, columns):
        chances, groups = [], [range(columns), range(columns, 2 * columns)]
        for _ in range(trials):
            x, y = draw(columns)
            ours = itlviz.independence_test(
                np.hstack([x, y]), permutations=99, random_state=generator, groups=groups, series=False
            )
            chances.append([ours.p_value, *peer_p_values(x, y, generator, 99)])
        powers.append((np.array(chances) <= 0.05).mean(axis=0))
        return " / ".join(f"{each:.2f}" for each in powers[-1])

    print_table(
        f"Share rejected at 5%, N = {rows}, {trials} trials: itlviz / HSIC / distance correlation",
        ["Dependence", *(f"{columns} + {columns} columns" for columns in sides)],
        ([name, *(cell(draw, columns) for columns in sides)] for name, draw in shapes.items()),
    )
    ours, *theirs = np.mean(powers[len(sides) :], axis=0)
    print(f"\nMean power: {ours:.2f} / {theirs[0]:.2f} / {theirs[1]:.2f}")
    goals.at_least("Power above the better peer's", 0, [ours - max(theirs)])

    def rejected(memory, series):
        pairs = (
            lfilter([1], [1, -memory], generator.normal(size=(500, 2)), axis=0)[300:] for _ in range(300)
        )
        tests = (
            itlviz.independence_test(y, permutations=39, random_state=generator, series=series) for y in pairs
        )
        return f"{np.mean([test.p_value <= 0.05 for test in tests]):.2f}"

    print_table(
        "Share of independent series of 200 rows rejected at 5%, 300 trials",
        ["Autocorrelation", "series=True", "series=False"],
        ([memory, rejected(memory, True), rejected(memory, False)] for memory in (0.5, 0.95, 1.0)),
    )


def main():
    goals = Goals()
    itlviz.mutual_information(*np.random.default_rng(0).normal(size=(2, 100)))
    for part in (speed, published_tasks, intervals, power):
        part(goals)
    goals.print()
