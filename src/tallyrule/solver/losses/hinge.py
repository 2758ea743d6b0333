"""The hinge loss `max(0, 1 - y × (score + intercept) / margin)`, and its best single moves."""

from functools import cached_property

import numpy as np

from tallyrule.solver.losses.deviance import log_loss
from tallyrule.solver.problem import TIE, Problem
from tallyrule.solver.runtime import in_parts, kernel, summing_kernel
from tallyrule.solver.sorting import lowest

# Work allowed for one replacement, in cells read. Small problems are searched in full.
SCREENING_CELLS = 500_000
FEWEST_SCREENED = 24
REFITTING_CELLS = 2_000
# With this many rows, refitting the intercept is costly and seldom beats just shifting it.
MANY_ROWS = 200_000


class HingeFit:
    """A rule's scores with their best intercept."""

    def __init__(self, problem: Problem, margin: float, coef: np.ndarray, scores: np.ndarray):
        self.problem, self.margin, self.coef, self.scores = problem, margin, coef, scores
        self.intercept = _intercept(problem, margin, scores, -1e-12)
        self.risk = float(_risk(scores, problem.y, problem.share, margin, self.intercept))

    @classmethod
    def of(cls, problem: Problem, margin: float, coef: np.ndarray) -> "HingeFit":
        return cls(problem, margin, coef, problem.matrix.scores(coef))

    def central_intercept(self) -> float:
        """Halfway between the lowest and highest intercept that give the least risk."""
        return (self.intercept + _intercept(self.problem, self.margin, self.scores, 1e-12)) / 2

    def changed(self, column: int, weight: int) -> "HingeFit":
        coef = self.coef.copy()
        coef[column] = weight
        step = np.float64(weight - self.coef[column])
        scores = self.scores + step * self.problem.matrix.column(column)
        return HingeFit(self.problem, self.margin, coef, scores)

    @cached_property
    def log_loss(self) -> float:
        return log_loss(self.problem, self.scores)

    def duals(self) -> np.ndarray:
        """Each row's dual variable × label."""
        problem = self.problem
        rows = self.scores, problem.y, problem.share
        return _duals(*rows, self.margin, self.intercept, problem.fit_intercept)

    @cached_property
    def gradient(self) -> np.ndarray:
        """A subgradient of the risk in the weights. By convexity, it bounds any move's gain."""
        return self.problem.matrix.correlate(self.duals()) / -self.margin

    def best_replacement(
        self, dropped: int | None, low: np.ndarray, high: np.ndarray, may_shrink: bool, goal: float
    ) -> "HingeFit | None":
        """See `polishing.Fit`."""
        # By convexity, dropping the term leaves at least this risk, and an addition can bring that
        # below the goal only if its gradient is steep enough.
        slot, weight = (-1, 0) if dropped is None else (dropped, self.coef[dropped])
        least = self.risk - self.gradient[slot] * weight
        columns, signs, lower_bounds = _steep_moves(
            self.gradient, low, high, slot, weight, least, goal
        )
        may_shrink = may_shrink and least <= goal + 2 * TIE
        if not may_shrink and not len(columns):
            return None

        base = self if dropped is None else self.changed(dropped, 0)
        if may_shrink and base.risk <= goal + 2 * TIE:
            return base
        tall = len(self.scores) >= MANY_ROWS and self.problem.matrix.density == 1
        if tall and len(columns) <= 128:
            # Rows are in random order, so the first sixteenth is a fair sample to rank moves on.
            shortlist = _lowest(base._screened(columns, signs, len(self.scores) // 16), 4)
        else:
            if base is not self:
                gains = self.problem.matrix.correlate_some(base.duals(), columns) / self.margin
                lower_bounds = np.maximum(lower_bounds, base.risk - signs * gains)
            shortlist = (lower_bounds < goal).nonzero()[0]
            most = max(FEWEST_SCREENED, SCREENING_CELLS // len(self.scores))
            if len(shortlist) > most:
                shortlist = shortlist[_lowest(lower_bounds[shortlist], most)]
        return base._best_addition(columns[shortlist], signs[shortlist], goal)

    def _screened(self, columns: np.ndarray, signs: np.ndarray, n_rows: int) -> np.ndarray:
        """The first rows' risk after each addition, with the intercept shifted but not refitted."""
        problem = self.problem
        block, positions = problem.matrix.block(columns)
        intercepts = self.intercept - signs * problem.centres[columns]
        rows = self.scores[:n_rows], problem.y[:n_rows], problem.share[:n_rows]
        risks = np.empty(len(columns))

        def screen(part: slice) -> None:
            moves = block, positions[part], signs[part], intercepts[part]
            _risks_after(*moves, *rows, self.margin, risks[part])

        in_parts(screen, len(columns), len(columns) * n_rows)
        return risks

    def _best_addition(
        self, columns: np.ndarray, signs: np.ndarray, goal: float
    ) -> "HingeFit | None":
        """Screen the additions, then refit the intercept for the best few."""
        problem, n_rows = self.problem, len(self.scores)
        if not len(columns):
            return None
        risks = self._screened(columns, signs, n_rows)
        if n_rows >= MANY_ROWS and risks.min() > 1.02 * goal:
            return None
        best = _lowest(risks, 1 if n_rows >= MANY_ROWS else max(2, REFITTING_CELLS // n_rows))
        risks = risks[best]
        if problem.fit_intercept:
            block, positions = problem.matrix.block(columns[best])
            rows = self.scores, problem.y, problem.share
            _refitted_risks_after(block, positions, signs[best], *rows, self.margin, risks)
        winner = int((risks <= risks.min() + TIE).argmax())
        if risks[winner] >= goal:
            return None
        return self.changed(columns[best[winner]], int(signs[best[winner]]))


def _lowest(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` lowest values, in rising order of position."""
    return lowest(np.rint(values / TIE), count)


def _intercept(problem: Problem, margin: float, scores: np.ndarray, tie_break: float) -> float:
    if not problem.fit_intercept:
        return 0.0
    return float(_best_intercept(scores, problem.y, problem.share, margin, tie_break))


@kernel
def _steep_moves(
    gradient: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    dropped: int,
    weight: int,
    least: float,
    goal: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The columns and signs whose lower bound is under the goal, and those bounds."""
    size, count = 2 * len(low) + 1, 0
    columns, signs, bounds = np.empty(size, np.int64), np.empty(size), np.empty(size)
    for sign, reach in ((1, high), (-1, low)):
        for j in range(len(low)):
            bound = least + sign * gradient[j]
            if bound < goal and reach[j] and not (j == dropped and sign * weight > 0):
                columns[count], signs[count], bounds[count] = j, sign, bound
                count += 1
    return columns[:count], signs[:count], bounds[:count]


@summing_kernel
def _risk(
    scores: np.ndarray, y: np.ndarray, share: np.ndarray, margin: float, intercept: float
) -> float:
    total = 0.0
    for i in range(len(y)):
        total += share[i] * max(0.0, margin - y[i] * (scores[i] + intercept))
    return total / margin


@kernel
def _best_intercept(
    scores: np.ndarray, y: np.ndarray, share: np.ndarray, margin: float, tie_break: float
) -> float:
    """A weighted quantile of the intercepts at which each row lies on the margin.

    The risk's slope starts at minus the positives' share and rises by a row's share at each such
    point. Where it is flat, the sign of `tie_break` picks an end. Found by quickselect.
    """
    points, weights = np.empty(len(y)), np.empty(len(y))
    target = tie_break
    for i in range(len(y)):
        points[i], weights[i] = y[i] * margin - scores[i], share[i]
        target += share[i] * (y[i] > 0)
    count = len(y)
    while True:
        a, b, c = points[0], points[count // 2], points[count - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        below, through = _weight_up_to(points[:count], weights, pivot)
        if below < target <= through:
            return pivot
        side = -1.0 if target <= below else 1.0
        if side > 0:
            target -= through
        kept = 0
        for i in range(count):  # written without a branch, which could not be predicted
            point = points[i]
            points[kept], weights[kept] = point, weights[i]
            kept += side * point > side * pivot
        if kept == 0:
            return pivot
        count = kept


@summing_kernel
def _weight_up_to(points: np.ndarray, weights: np.ndarray, pivot: float) -> tuple[float, float]:
    below = through = 0.0
    for i in range(len(points)):
        below += weights[i] * (points[i] < pivot)
        through += weights[i] * (points[i] <= pivot)
    return below, through


@kernel
def _duals(
    scores: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    margin: float,
    intercept: float,
    balance: bool,
) -> np.ndarray:
    """Each row's dual variable × label. If `balance`, they sum to 0, as an intercept requires."""
    duals = np.empty(len(y))
    excess = tied = 0.0
    near = 1e-10 * margin
    for i in range(len(y)):
        gap = y[i] * margin - scores[i] - intercept
        duals[i] = share[i] * ((y[i] > 0) - (gap < -near))
        excess += duals[i]
        tied += share[i] * (abs(gap) <= near)
    if tied > 0:
        # The hinge has a kink at the margin, so rows there may take any part of their share.
        part = min(max(excess / tied, 0.0), 1.0) if balance else 0.5
        for i in range(len(y)):
            duals[i] -= part * share[i] * (abs(y[i] * margin - scores[i] - intercept) <= near)
    return duals


@summing_kernel
def _risks_after(
    block: np.ndarray,
    positions: np.ndarray,
    signs: np.ndarray,
    intercepts: np.ndarray,
    scores: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    margin: float,
    risks: np.ndarray,
) -> None:
    risks.fill(0)
    for start in range(0, len(y), 4096):  # a stretch of rows stays in cache for all the moves
        rows = slice(start, start + 4096)
        before, labels, shares = scores[rows], y[rows], share[rows]
        for move in range(len(risks)):
            column, sign, intercept = block[positions[move]][rows], signs[move], intercepts[move]
            total = 0.0
            for i in range(len(labels)):
                after = before[i] + sign * column[i] + intercept
                total += shares[i] * max(0.0, margin - labels[i] * after)
            risks[move] += total / margin


@kernel
def _refitted_risks_after(
    block: np.ndarray,
    positions: np.ndarray,
    signs: np.ndarray,
    scores: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    margin: float,
    risks: np.ndarray,
) -> None:
    moved = np.empty(len(y))
    for move in range(len(risks)):
        column = block[positions[move]]
        for i in range(len(y)):
            moved[i] = scores[i] + signs[move] * column[i]
        intercept = _best_intercept(moved, y, share, margin, 0.0)
        risks[move] = _risk(moved, y, share, margin, intercept)
