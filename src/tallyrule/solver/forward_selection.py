"""Real weights for a point score: logistic regression on items, added one at a time."""

import numpy as np
from scipy.linalg.lapack import dposv

from tallyrule.solver.choices import smallest_allowed
from tallyrule.solver.losses.logistic import RIDGE, derivatives, moments_at
from tallyrule.solver.problem import Problem
from tallyrule.solver.runtime import kernel, summing_kernel


def forward_selection(problem: Problem) -> np.ndarray:
    """Each step adds the column with the largest Newton gain."""
    limits, patterns = problem.limits, _Patterns(problem)
    signs = smallest_allowed(limits, problem.covariances)
    chosen = np.flatnonzero(signs).tolist()
    for column in chosen:
        patterns.add(column)
    moments = patterns.fit()
    while len(chosen) < limits.room:
        low, high = limits.addable_range(signs)
        gradient, hessian = derivatives(problem, moments)
        if (column := _steepest(gradient, hessian, low, high)) < 0:
            break
        chosen.append(column)
        signs[column] = -np.sign(gradient[column])
        patterns.add(column)
        moments = patterns.fit()
    weights = np.zeros(len(signs))
    # Later terms can flip a weight's sign, which the limits may forbid. It is then made tiny.
    weights[chosen] = signs[chosen] * np.maximum(signs[chosen] * patterns.weights[1:], 1e-6)
    return weights


class _Patterns:
    """Logistic regression on a few 0/1 columns, over the distinct patterns that rows show."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.pattern_of = np.zeros(len(problem.y), dtype=np.int64)
        self.design = np.ones((1, 1))  # (intercept, columns) × patterns
        self.weights = np.zeros(1)

    def add(self, column: int) -> None:
        self.design = _refined(self.pattern_of, self.problem.matrix.column(column), self.design)
        self.weights = np.append(self.weights, 0.0)

    def fit(self) -> np.ndarray:
        """Refit the weights by Newton's method, and return the moments that `derivatives` takes."""
        by_class, ridge = self.problem.share_by_class, RIDGE / self.problem.effective_size
        tally = _by_pattern(self.pattern_of, by_class, self.design.shape[1])
        for _ in range(30):
            chances, gradient, hessian = _newton_system(self.design, tally, self.weights, ridge)
            step = dposv(hessian, -gradient)[1]
            if (size := max(map(abs, step.tolist()))) < 1e-2:
                break
            self.weights += step / max(1, size / 2)  # a long step could overshoot
        return moments_at(chances, self.pattern_of, 0, by_class)


@kernel
def _steepest(gradient: np.ndarray, hessian: np.ndarray, low: np.ndarray, high: np.ndarray) -> int:
    """The allowed column with the largest Newton gain, or -1. The first wins a tie."""
    best, column = 0.0, -1
    for j in range(len(low)):
        if (high[j] if gradient[j] < 0 else low[j]) and abs(gradient[j]) > 1e-9:
            gain = gradient[j] ** 2 / hessian[j]
            if gain > best * (1 + 1e-7):
                best, column = gain, j
    return column


@kernel
def _refined(pattern_of: np.ndarray, column: np.ndarray, design: np.ndarray) -> np.ndarray:
    """The design with one more column. The rows' patterns are numbered anew, in place."""
    n_old = design.shape[1]
    numbers, parents, count = np.zeros(2 * n_old, np.int64), np.empty(2 * n_old, np.int64), 0
    for i in range(len(column)):
        numbers[np.uint64(2 * pattern_of[i] + column[i])] = 1
    for finer in range(2 * n_old):
        occurs, numbers[finer], parents[count] = numbers[finer], count, finer
        count += occurs
    for i in range(len(column)):
        pattern_of[i] = numbers[np.uint64(2 * pattern_of[i] + column[i])]
    wider = np.empty((len(design) + 1, count))
    for pattern in range(count):
        for j in range(len(design)):
            wider[j, pattern] = design[j, parents[pattern] // 2]
        wider[-1, pattern] = parents[pattern] % 2
    return wider


@kernel
def _by_pattern(pattern_of: np.ndarray, by_class: np.ndarray, n_patterns: int) -> np.ndarray:
    tally = np.zeros((n_patterns, 2))
    for i in range(len(pattern_of)):
        pattern = np.uint64(pattern_of[i])
        tally[pattern, 0] += by_class[0, i]
        tally[pattern, 1] += by_class[1, i]
    return tally


@summing_kernel
def _newton_system(
    design: np.ndarray, tally: np.ndarray, weights: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pattern's probability, the gradient, and the Hessian's upper triangle."""
    n, n_patterns = design.shape
    chances, residuals, variances = np.zeros(n_patterns), np.empty(n_patterns), np.empty(n_patterns)
    for j in range(n):
        for i in range(n_patterns):
            chances[i] += weights[j] * design[j, i]
    for i in range(n_patterns):
        chances[i] = p = 1 / (1 + np.exp(-chances[i]))
        expected = (tally[i, 0] + tally[i, 1]) * p
        residuals[i], variances[i] = expected - tally[i, 0], expected * (1 - p)
    gradient, hessian = np.empty(n), np.zeros((n, n))
    for j in range(n):
        prior = ridge if j else 1e-12
        total = prior * weights[j]
        for i in range(n_patterns):
            total += design[j, i] * residuals[i]
        gradient[j] = total
        for other in range(j, n):
            total = prior * (other == j)
            for i in range(n_patterns):
                total += design[j, i] * design[other, i] * variances[i]
            hessian[j, other] = total
    return chances, gradient, hessian
