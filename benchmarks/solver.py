"""The solver against plain HiGHS, and as problems grow. Name sections to run only those."""

import multiprocessing
import resource
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from common import corpus, data_set, header, on_one_thread, planted, row, run_sections, timed
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from tallyrule import (
    ConsensusClassifier,
    DiscreteLinearClassifier,
    SignatureClassifier,
    TallyruleWarning,
    relax,
)

K = 10
PATIENCE = 300  # seconds that plain HiGHS is given


def whole_program(X, y, margin):
    """Cost, `A @ x <= b` and bounds, over doubled columns, an intercept and each row's loss."""
    m, n = X.shape
    signed = X * (-y[:, None] / margin)
    rows = sparse.hstack(
        [sparse.csr_array(np.hstack([signed, -signed, -y[:, None]])), -sparse.eye_array(m)]
    )
    A = sparse.vstack([rows, np.r_[np.ones(2 * n), np.zeros(m + 1)][None, :]], format="csr")
    lower, upper = (
        np.r_[np.zeros(2 * n), -np.inf, np.zeros(m)],
        np.r_[np.ones(2 * n), [np.inf] * (m + 1)],
    )
    return np.r_[np.zeros(2 * n + 1), np.full(m, 1 / m)], A, np.r_[-np.ones(m), K], lower, upper


def standardised_logs(name):
    X, labels = data_set(name)
    X = X.loc[:, X.max() > 0].to_numpy()
    logs = np.log(X + X[X > 0].min() / 2)
    return (logs - logs.mean(axis=0)) / logs.std(axis=0), np.where(labels == labels.iloc[0], 1, -1)


def relaxation():
    """`relax` against `linprog` on the whole program"""
    header("Problem", "relax (s)", "linprog (s)", "Speed-up", "Optima differ by")
    for name, (X, y), margin in [
        ("t2d", standardised_logs("t2d"), 4.0),
        ("200 × 20,000", planted(200, 20_000), 3.0),
        ("10,000 × 50", planted(10_000, 50), 3.0),
    ]:
        ours, found = timed(relax, X, y, max_terms=K, margin=margin, runs=5)
        cost, A, b, *bounds = whole_program(X, y, margin)
        options = {"time_limit": PATIENCE}
        theirs, result = timed(
            linprog, cost, A, b, bounds=np.transpose(bounds), options=options, runs=1
        )
        agreement = f"{abs(result.fun - found.risk):.0e}" if result.success else "linprog stopped"
        row(name, f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:,.0f}×", agreement)


def counts(n_rows, n_columns):
    """30% of cells hold a count. The label follows the signed logs of 6 columns, plus noise."""
    rng, X = np.random.default_rng(0), np.empty((n_rows, n_columns))
    for line in X:  # a row at a time, so that making the table does not set the peak memory
        line[:] = (rng.random(n_columns) < 0.3) * rng.integers(1, 500, n_columns)
    scores = np.log1p(X[:, :6]) @ np.resize([1, -1], 6) + 3 * rng.standard_normal(n_rows)
    return X, scores > 0


def noise(n_rows, n_columns):
    rng = np.random.default_rng(0)
    return rng.standard_normal((n_rows, n_columns)), rng.random(n_rows) < 0.5


def product(X):
    return X @ np.ones(X.shape[1])


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak / 1e3


def measured(model, make, shape, unit):
    """Seconds for a fit and for `unit`, the table's size, and the process's peak after one fit."""
    warnings.simplefilter("ignore", TallyruleWarning)
    X, y = make(*shape)
    model.fit(X, y)
    peak = peak_megabytes()
    return timed(model.fit, X, y)[0], timed(unit, X, runs=7)[0], X.nbytes / 1e6, peak


def scaling_row(name, model, make, shape, unit=product):
    """Each problem gets a fresh process, whose peak is then its own. Returns the fit's seconds."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        seconds, of_unit, size, peak = pool.submit(measured, model, make, shape, unit).result()
    in_units = f"{seconds / of_unit:,.1f} × {'X @ w' if unit is product else 'log1p(X)'}"
    row(name, type(model).__name__, f"{seconds:.2f}", in_units, f"{size:,.0f}", f"{peak:,.0f}")
    return seconds


def scaling_header():
    header("Problem", "Classifier", "Fit (s)", "In units", "Table (MB)", "Process's peak (MB)")


def cohort():
    """A default signature on a large table of counts"""
    scaling_header()
    narrow, wide = (
        scaling_row(f"2,000 × {n:,}", SignatureClassifier(), counts, (2000, n), np.log1p)
        for n in (2000, 20_000)
    )
    print(f"\nTen times the columns take {wide / narrow:.1f} times as long.")


def terms():
    """Long rules on 300 × 3,000 noise"""
    for kind in (DiscreteLinearClassifier, SignatureClassifier):
        scaling_header()
        short, long = (
            scaling_row(f"{k:,} terms", kind(max_terms=k), noise, (300, 3000)) for k in (100, 1000)
        )
        print(f"\nTen times the terms take {long / short:.1f} times as long.\n")


def million():
    """A whole default fit at 1,000,000 × 50"""
    scaling_header()
    for name, spread, n_true in [
        ("10 true terms, noisy", 1.0, 10),
        ("10 true terms, nearly separable", 0.02, 10),
        ("50 true terms, noisy", 0.5, 50),
    ]:
        for model in (DiscreteLinearClassifier(), SignatureClassifier()):
            scaling_row(name, model, planted, (1_000_000, 50, spread, n_true))


def cores():
    """A default consensus on two threads against one"""
    header("Data", "One thread (s)", "Two (s)", "Speed-up", "Same rule")
    for name, (X, y) in [
        ("yachida_crc", corpus("microbiome")["yachida_crc"]),
        ("crc_10_cohorts", corpus("multicohort")["crc_10_cohorts"]),
        ("600 × 20,000 counts", counts(600, 20_000)),
        ("2,000 × 20,000 counts", counts(2000, 20_000)),
    ]:
        (one, first), (two, second) = (
            timed(ConsensusClassifier(n_jobs=n).fit, X, y, runs=2) for n in (1, 2)
        )
        row(name, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}×", first.rule_ == second.rule_)


def planted_sparse(n_rows, n_columns):
    rng = np.random.default_rng(0)
    X = sparse.random_array((n_rows, n_columns), density=0.001, rng=rng, format="csr")
    truth = rng.choice([-1, 1], n_columns) * (np.arange(n_columns) < n_columns // 10)
    return X, np.sign(X @ truth + 0.3 * rng.standard_normal(n_rows))


def growth():
    """A whole default fit on wide and tall data"""
    header("Problem", "Fit (s)", "Against a tenth of the rows", "Against a tenth of the columns")
    fit = DiscreteLinearClassifier().fit
    for name, make, m, n in [
        ("dense", planted, 20_000, 5_000),
        ("sparse, 0.1%", planted_sparse, 100_000, 50_000),
    ]:
        full, *smaller = (
            timed(fit, *make(*shape))[0] for shape in [(m, n), (m // 10, n), (m, n // 10)]
        )
        row(f"{m:,} × {n:,} {name}", f"{full:.2f}", *(f"{full / part:.1f}×" for part in smaller))


def optimum():
    """The default and `exact` against plain `milp`, on ten balanced 38 × 69 parts of obesity"""
    logs, labels = standardised_logs("obesity")
    common = np.flatnonzero((logs > logs.min(axis=0)).mean(axis=0) > 0.2)
    gaps, ours, theirs = [], 0.0, 0.0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        rows = np.r_[*(rng.choice(np.flatnonzero(labels == c), 19, replace=False) for c in (-1, 1))]
        X, y = logs[rows][:, rng.choice(common, 69, replace=False)], labels[rows]
        default = DiscreteLinearClassifier().fit(X, y)
        exact = DiscreteLinearClassifier(margin=default.margin_, method="exact")
        ours += timed(exact.fit, X, y, runs=1)[0]
        cost, A, b, lower, upper = whole_program(X, y, default.margin_)
        seconds, result = timed(
            milp,
            cost,
            constraints=LinearConstraint(A, ub=b),
            bounds=Bounds(lower, upper),
            integrality=upper == 1,
            runs=1,
        )
        theirs += seconds
        assert exact.optimal_
        assert exact.risk_ <= result.fun + 1e-6
        gaps.append(default.risk_ / exact.risk_ - 1)
    header("Default above the optimum, mean", "Worst", "exact (s)", "milp (s)", "Speed-up")
    row(
        f"{np.mean(gaps):.2%}",
        f"{max(gaps):.2%}",
        f"{ours / 10:.2f}",
        f"{theirs / 10:.2f}",
        f"{theirs / ours:.1f}×",
    )


if __name__ == "__main__":
    on_one_thread()
    warnings.simplefilter("ignore", TallyruleWarning)
    DiscreteLinearClassifier().fit(*planted(1000, 20))  # compiles
    run_sections(relaxation, cohort, terms, million, cores, growth, optimum)
