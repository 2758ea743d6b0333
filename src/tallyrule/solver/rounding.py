"""Round a fractional solution to whole weights, at random or greedily, within the limits.

Both methods move two fractional weights against each other until one is whole, which keeps their
sum and so the limit on terms. Dependent rounding picks one of the two directions at random, and
pipage rounding picks it greedily. docs/method.md proves the greedy guarantee.
"""

from collections.abc import Callable

import numpy as np

from tallyrule.solver.choices import best_allowed, both_signs
from tallyrule.solver.limits import Limits
from tallyrule.solver.losses.hinge import HingeFit
from tallyrule.solver.problem import TIE, Problem
from tallyrule.solver.runtime import kernel, summing_kernel

WHOLE = 1e-9  # a size this close to 0 or 1 counts as whole

# A line lists the columns that move, each with its rate. A chooser is given the sizes |w|, a line
# and the distances to the line's two ends, and returns the signed step to one of those ends.
Line = tuple[tuple[int, float], ...]
Chooser = Callable[[np.ndarray, Line, float, float], float]


def round_randomly(limits: Limits, w: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One draw, in which column `j` is used with probability `|w[j]|`."""

    def choose(sizes: np.ndarray, line: Line, forward: float, back: float) -> float:
        return forward if rng.random() * (forward + back) < back else -back

    return _rounded(limits, w, choose)


def round_independently(w: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The paper's Algorithm 1. It can exceed the limit on terms, so no estimator uses it."""
    return (np.sign(w) * (rng.random(len(w)) < np.abs(w))).astype(int)


def best_of_draws(
    problem: Problem, margin: float, w: np.ndarray, n_draws: int, rng: np.random.Generator
) -> HingeFit:
    draws = (round_randomly(problem.limits, w, rng) for _ in range(n_draws))
    fits = (HingeFit.of(problem, margin, coef) for coef in draws)
    return min(fits, key=lambda fit: round(fit.risk / TIE))


def round_greedily(problem: Problem, margin: float, w: np.ndarray) -> np.ndarray:
    """Round so that the risk grows by at most `Potential(problem, margin, w).value`."""
    return _rounded(problem.limits, w, Potential(problem, margin, w).choose)


class Potential:
    """A pessimistic estimator: a bound on the final rise in risk, which no greedy step may raise.

    With `drift` the change in each row's score so far, and `pending` a bound on the variance
    that the remaining steps can add, it is
    `(sqrt(mean(drift²) + pending) - mean(y × drift)) / (2 × margin)`.
    """

    def __init__(self, problem: Problem, margin: float, w: np.ndarray) -> None:
        self.problem, self.margin, self.signs = problem, margin, np.sign(w)
        start = HingeFit.of(problem, margin, w)
        self.slack = margin - problem.y * (start.scores + start.intercept)
        self.drift = np.zeros(len(problem.y))
        # Pair steps can add twice the variance of single ones, as (a - b)² <= 2a² + 2b².
        factor = 2 if _needs_pairs(problem.limits) else 1
        sizes = np.abs(w)
        self.variances = {
            j: factor * _mean_square(problem.matrix.column(j), problem.centres[j], problem.share)
            for j in np.flatnonzero((sizes > WHOLE) & (sizes < 1 - WHOLE)).tolist()
        }
        self.pending = float(sum(q * sizes[j] * (1 - sizes[j]) for j, q in self.variances.items()))
        self.value = self.pending**0.5 / (2 * margin)
        self._change = np.empty(len(problem.y))

    def choose(self, sizes: np.ndarray, line: Line, forward: float, back: float) -> float:
        """Of the ends that do not raise the potential, take the one with the lower risk."""
        problem, change = self.problem, self._change
        (i, rate_i), (j, rate_j) = line if len(line) == 2 else (line[0], (line[0][0], 0.0))
        a, b = rate_i * self.signs[i], rate_j * self.signs[j]
        centre = a * problem.centres[i] + b * problem.centres[j]
        _combine(problem.matrix.column(i), a, problem.matrix.column(j), b, centre, change)
        # What is pending is a parabola in the step.
        slope = sum(self.variances[c] * rate * (1 - 2 * float(sizes[c])) for c, rate in line)
        curve = sum(self.variances[c] for c, _ in line)
        ends = []
        for step in (float(forward), -float(back)):
            pending = self.pending + step * (slope - step * curve)
            square, agreement, loss = _means_after_step(
                self.drift, change, step, self.slack, problem.y, problem.share
            )
            value = (max(square + pending, 0) ** 0.5 - agreement) / (2 * self.margin)
            rise = max(0.0, value - self.value - TIE)
            ends.append((rise, round(loss / self.margin / TIE), step, pending, value))
        _, _, step, self.pending, self.value = min(ends)
        _add(change, step, self.drift)
        return step


def _needs_pairs(limits: Limits) -> bool:
    return limits.room < len(limits.lower) or bool(limits.quotas) or limits.balanced


def _rounded(limits: Limits, w: np.ndarray, choose: Chooser) -> np.ndarray:
    sizes = np.minimum(np.abs(w), 1.0)

    def fractional(columns: np.ndarray) -> list[int]:
        """Smallest first."""
        columns = columns[(sizes[columns] > WHOLE) & (sizes[columns] < 1 - WHOLE)]
        return columns[np.argsort(sizes[columns].round(9), kind="stable")].tolist()

    def step(*line: tuple[int, float]) -> None:
        forward = min(1 - sizes[j] if rate > 0 else sizes[j] for j, rate in line)
        back = min(sizes[j] if rate > 0 else 1 - sizes[j] for j, rate in line)
        distance = choose(sizes, line, forward, back)
        for j, rate in line:
            sizes[j] += rate * distance

    def pair_off(columns: np.ndarray) -> None:
        waiting = fractional(columns)
        while len(waiting) > 1:
            first, second = waiting.pop(), waiting.pop()
            step((first, 1.0), (second, -1.0))
            waiting += [j for j in (first, second) if WHOLE < sizes[j] < 1 - WHOLE]

    used = np.flatnonzero(w)
    if _needs_pairs(limits):
        sides = [w > 0, w < 0] if limits.balanced else [w != 0]
        # Pairing within the smallest quotas first keeps the sum of every nested quota.
        shared = [limits.quotas[q].columns for q in np.flatnonzero(limits.usage(w) > 1)]
        for columns in [*sorted(shared, key=len), used]:
            for side in sides:
                pair_off(columns[side[columns]])
    if limits.balanced and len(last := fractional(used)) == 2:
        step((last[0], 1.0), (last[1], 1.0))
    for j in fractional(used):
        step((j, 1.0))

    coef = (np.sign(w) * np.rint(sizes)).astype(int)
    if limits.allows(coef):
        return coef
    # Rounding can break overlapping quotas, or miss a required column whose two signs cancelled.
    # The nearest allowed rule is then taken.
    return best_allowed(limits, 2 * np.maximum(both_signs(coef + w) / 2, 0) - 1 + 1e-3)


@summing_kernel
def _mean_square(column: np.ndarray, centre: float, share: np.ndarray) -> float:
    total = 0.0
    for i in range(len(share)):
        total += share[i] * (column[i] - centre) ** 2
    return total


@kernel
def _combine(
    first: np.ndarray, a: float, second: np.ndarray, b: float, centre: float, out: np.ndarray
) -> None:
    for i in range(len(out)):
        out[i] = a * first[i] + b * second[i] - centre


@kernel
def _add(change: np.ndarray, step: float, total: np.ndarray) -> None:
    for i in range(len(total)):
        total[i] += step * change[i]


@summing_kernel
def _means_after_step(
    drift: np.ndarray,
    change: np.ndarray,
    step: float,
    slack: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
) -> tuple[float, float, float]:
    """The means of drift², of y × drift and of the hinge, after a step."""
    square = agreement = loss = 0.0
    for i in range(len(y)):
        moved = drift[i] + step * change[i]
        square += share[i] * moved * moved
        agreement += share[i] * y[i] * moved
        loss += share[i] * max(0.0, slack[i] - y[i] * moved)
    return square, agreement, loss
