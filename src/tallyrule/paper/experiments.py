"""The paper's experiments, as independent trials that each carry their own seed."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

from tallyrule.errors import silenced
from tallyrule.estimators.checklist import ChecklistClassifier
from tallyrule.estimators.discrete import DiscreteLinearClassifier
from tallyrule.estimators.signature import SignatureClassifier
from tallyrule.evaluation.workers import Progress, run_all
from tallyrule.paper.datasets import Dataset
from tallyrule.paper.methods import DEFAULT, Setup, fit_methods
from tallyrule.paper.synthetic import make_synthetic
from tallyrule.solver.runtime import threads

# The synthetic problem. Each panel of Figure 2 varies m or n, and keeps the other as it is here.
K, N, M, ETA = 10, 100, 50, 0.1
TEST_ROWS = 2000
# The paper states no margin, and its claims depend on it. So both panels are run at ours, at the
# customary one, and at about twice the standard deviation of the target's score.
SYNTHETIC_MARGINS = {"chosen margin": None, "margin 1": 1.0, "margin 40": 40.0}

STAND_IN_ROWS, STAND_IN_COLUMNS = 38, 69
STAND_IN_LIMITS = {"k = 10": 10, "k = 20": 20, "k = ∞": None}
COLON_GENES = 15
COLON = Setup("ternary", COLON_GENES, n_draws=5)
MUSHROOM = Setup("binary", None, n_draws=20)


@dataclass(frozen=True)
class Plan:
    """How much to run."""

    panels: Mapping[str, tuple[int, ...]]  # the values of m, and those of n
    draws: int  # of the synthetic problem, at each point
    repeats: int
    folds: int
    mip_seconds: float
    theory_rows: tuple[int, ...]


FULL = Plan(
    {"m": (10, 20, 35, 50, 70, 100, 140, 200), "n": (20, 50, 100, 200, 400, 800)},
    draws=50,
    repeats=10,
    folds=10,
    mip_seconds=3.0,
    theory_rows=(50, 1000, 50_000),
)
QUICK = Plan(
    {"m": (20, 50, 100), "n": (20, 100, 800)},
    draws=4,
    repeats=3,
    folds=3,
    mip_seconds=0.2,
    theory_rows=(50, 1000),
)


class Key(NamedTuple):
    experiment: str
    setting: str
    size: int  # the value of m or n on Figure 2's axis; 0 in the tables
    repeat: int
    fold: int


@dataclass(frozen=True, eq=False)
class Trial:
    """Every method on one split. Our default reads `table`; the paper's methods read `matrix`."""

    key: Key
    table: Any
    matrix: np.ndarray
    y: np.ndarray
    train: np.ndarray
    test: np.ndarray
    setup: Setup
    default: Any

    def run(self) -> list[dict[str, Any]]:
        with threads(1):
            results = [*self._papers_methods(), self._our_default()]
        return [self.key._asdict() | result for result in results]

    def _papers_methods(self) -> Iterator[dict[str, Any]]:
        X, y = self.matrix.astype(np.float64, copy=False), self.y.astype(np.float64)
        rng = np.random.default_rng([self.key.size, self.key.repeat, self.key.fold, 1])
        for fit in fit_methods(X[self.train], y[self.train], self.setup, rng):
            positive = X[self.test] @ fit.rule.coef + fit.rule.intercept > 0
            yield {
                "method": fit.method,
                "error": np.mean(positive != (y[self.test] > 0)),
                "terms": np.count_nonzero(np.abs(fit.rule.coef) > 1e-9),
                "margin": fit.margin,
                "seconds": fit.seconds,
                "proven": fit.rule.proven,
            }

    def _our_default(self) -> dict[str, Any]:
        train, test = (self.table.take(rows, axis=0) for rows in (self.train, self.test))
        start = time.process_time()
        with silenced():  # that a rule on 34 samples is weak is what the tables will say
            model = clone(self.default).set_params(n_jobs=1).fit(train, self.y[self.train])
            seconds = time.process_time() - start
            error = np.mean(model.predict(test) != self.y[self.test])
        return {
            "method": DEFAULT,
            "error": error,
            "terms": len(model.rule_.terms),
            "margin": model.margin_,
            "seconds": seconds,
        }


@dataclass(frozen=True)
class SyntheticTrial:
    """A trial that draws its data where it runs."""

    key: Key

    def run(self) -> list[dict[str, Any]]:
        key = self.key
        m, n = (key.size, N) if key.experiment == "m" else (M, key.size)
        X, y, _ = make_synthetic(K, n, m + TEST_ROWS, ETA, random_state=[m, n, key.repeat])
        # Our default needs both classes, which very few rows can lack: swap in a missing one.
        if abs(y[:m].sum()) == m:
            swap = [0, int(np.argmax(y != y[0]))]
            X[swap], y[swap] = X[swap[::-1]], y[swap[::-1]]
        setup = Setup("binary", K, fit_intercept=False, margin=SYNTHETIC_MARGINS[key.setting])
        default = DiscreteLinearClassifier("binary", K, fit_intercept=False)
        return Trial(key, X, X, y, np.arange(m), np.arange(m, len(y)), setup, default).run()


def run_trials(
    datasets: Mapping[str, Dataset], plan: Plan, n_jobs: int | None, progress: Progress | None
) -> pd.DataFrame:
    """One row for each method on each split."""
    tasks = [partial(_run, trial) for trial in trials(datasets, plan)]
    results = run_all(tasks, data=None, n_jobs=n_jobs, scheduler=None, progress=progress)
    return pd.DataFrame(chain.from_iterable(results))


def _run(trial: Trial | SyntheticTrial, _shared_data: None) -> list[dict[str, Any]]:
    return trial.run()


def trials(datasets: Mapping[str, Dataset], plan: Plan) -> Iterator[Trial | SyntheticTrial]:
    for name, data in datasets.items():
        yield from {"obesity": _stand_in, "colon": _colon, "mushroom": _mushroom}[name](data, plan)
    for setting in SYNTHETIC_MARGINS:
        for panel, sizes in plan.panels.items():
            for size in sizes:
                for draw in range(plan.draws):
                    yield SyntheticTrial(Key(panel, setting, size, draw, 0))


def stand_in_sample(obesity: Dataset, seed: int) -> Dataset:
    """A balanced subsample of the paper's shape, on the species that are most abundant in it."""
    rng = np.random.default_rng(seed)
    classes = (np.flatnonzero(obesity.y == label) for label in (-1, 1))
    rows = np.concatenate([rng.choice(rows, STAND_IN_ROWS // 2, replace=False) for rows in classes])
    table = obesity.features.iloc[rows]
    return Dataset(table[table.mean().nlargest(STAND_IN_COLUMNS).index], obesity.y[rows])


def _stand_in(obesity: Dataset, plan: Plan) -> Iterator[Trial]:
    for repeat in range(plan.repeats):
        table, y = stand_in_sample(obesity, repeat)
        for setting, limit in STAND_IN_LIMITS.items():
            setup = Setup("ternary", limit, mip_seconds=plan.mip_seconds)
            default = SignatureClassifier(limit or STAND_IN_COLUMNS)
            for fold, (train, test) in enumerate(_folds(y, plan, repeat)):
                key = Key("obesity", setting, 0, repeat, fold)
                yield Trial(key, table, table.to_numpy(), y, train, test, setup, default)


def _colon(colon: Dataset, plan: Plan) -> Iterator[Trial]:
    values = colon.features.to_numpy()
    # A copy with values of 0 or below has been logged or standardised already.
    matrix = np.log(values) if values.min() > 0 else values
    default = SignatureClassifier(COLON_GENES)
    return _cross_validated("colon", colon, matrix, COLON, default, plan)


def _mushroom(mushroom: Dataset, plan: Plan) -> Iterator[Trial]:
    matrix = pd.get_dummies(mushroom.features.astype(object).fillna("?").astype(str)).to_numpy()
    return _cross_validated("mushroom", mushroom, matrix, MUSHROOM, ChecklistClassifier(), plan)


def _cross_validated(
    name: str, data: Dataset, matrix: np.ndarray, setup: Setup, default: Any, plan: Plan
) -> Iterator[Trial]:
    for repeat in range(plan.repeats):
        for fold, (train, test) in enumerate(_folds(data.y, plan, repeat)):
            key = Key(name, "", 0, repeat, fold)
            yield Trial(key, data.features, matrix, data.y, train, test, setup, default)


def _folds(y: np.ndarray, plan: Plan, repeat: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    return StratifiedKFold(plan.folds, shuffle=True, random_state=repeat).split(y, y)
