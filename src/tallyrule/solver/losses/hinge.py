"""The hinge loss `max(0, 1 - y × (score + intercept) / margin)`, and its best single moves."""

from functools import cached_property

import numpy as np

from tallyrule.solver.choices import top_k
from tallyrule.solver.losses import hinge_loops as loops
from tallyrule.solver.losses.deviance import log_loss
from tallyrule.solver.matrices.binned import BinnedMatrix
from tallyrule.solver.matrices.matrix import DenseMatrix
from tallyrule.solver.problem import TIE, Problem
from tallyrule.solver.runtime import in_parts
from tallyrule.solver.sorting import lowest

# Work allowed for one replacement, in cells read. Small problems are searched in full.
SCREENING_CELLS = 500_000
FEWEST_SCREENED = 24
REFITTING_CELLS = 2_000
FEW_ROWS = 2_000  # with no more, a checklist's items are screened one by one at every margin
# On a matrix of more cells, a search keeps to about this many columns at a time.
FOCUS_CELLS, FOCUS = 2_000_000, 500
# With this many rows, refitting the intercept is costly and seldom beats just shifting it.
MANY_ROWS = 200_000


class HingeFit:
    """A rule's scores with their best intercept."""

    def __init__(
        self,
        problem: Problem,
        margin: float,
        coef: np.ndarray,
        scores: np.ndarray,
        focus: np.ndarray | None = None,
    ) -> None:
        self.problem, self.margin, self.coef, self.scores = problem, margin, coef, scores
        self.focus = focus  # which columns a search from here may add; None is all
        self.intercept = _intercept(problem, margin, scores, -1e-12)
        self.risk = float(loops.risk_at(scores, problem.y, problem.share, margin, self.intercept))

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
        return HingeFit(self.problem, self.margin, coef, scores, self.focus)

    @cached_property
    def log_loss(self) -> float:
        return log_loss(self.problem, self.scores)

    def duals(self) -> np.ndarray:
        """Each row's dual variable × label."""
        problem = self.problem
        rows = self.scores, problem.y, problem.share
        return loops.row_duals(*rows, self.margin, self.intercept, problem.fit_intercept)

    @cached_property
    def gradient(self) -> np.ndarray:
        """A subgradient of the risk in the weights. By convexity, it bounds any move's gain."""
        matrix = self.problem.matrix
        if self.focus is None:
            return matrix.correlate(self.duals()) / -self.margin
        gradient, columns = np.zeros(len(self.coef)), self.focus.nonzero()[0]
        gradient[columns] = matrix.correlate_some(self.duals(), columns) / -self.margin
        return gradient

    def focused(self) -> "HingeFit":
        """On a large, wide matrix: the rule, with its search kept to the steepest columns."""
        problem, limits = self.problem, self.problem.limits
        (n_rows, n_columns), count = problem.matrix.shape, FOCUS + 2 * limits.room
        large = isinstance(problem.matrix, DenseMatrix) and n_rows * n_columns > FOCUS_CELLS
        if not large or n_columns < 2 * count:
            return self
        gains = problem.matrix.correlate(self.duals())
        steepest = top_k(
            np.maximum(gains * limits.upper, gains * limits.lower), self.coef == 0, count
        )
        focus = self.coef != 0
        focus[steepest] = True
        return HingeFit(problem, self.margin, self.coef, self.scores, focus)

    def best_replacement(
        self, dropped: int | None, low: np.ndarray, high: np.ndarray, may_shrink: bool, goal: float
    ) -> "HingeFit | None":
        """See `polishing.Fit`."""
        matrix = self.problem.matrix
        tall_items = isinstance(matrix, BinnedMatrix) and len(self.scores) > FEW_ROWS
        if tall_items and self.margin < 1 and not low.any():
            base = self if dropped is None else self.changed(dropped, 0)
            if may_shrink and base.risk <= goal + 2 * TIE:
                return base
            return base._best_item(high, dropped, goal)
        if self.focus is not None:
            low, high = low * self.focus, high * self.focus
        # By convexity, dropping the term leaves at least this risk, and an addition can bring that
        # below the goal only if its gradient is steep enough.
        slot, weight = (-1, 0) if dropped is None else (dropped, self.coef[dropped])
        least = self.risk - self.gradient[slot] * weight
        columns, signs, lower_bounds = loops.steep_moves(
            self.gradient, low, high, slot, weight, least, goal
        )
        may_shrink = may_shrink and least <= goal + 2 * TIE
        if not may_shrink and not len(columns):
            return None

        base = self if dropped is None else self.changed(dropped, 0)
        if may_shrink and base.risk <= goal + 2 * TIE:
            return base
        tall = len(self.scores) >= MANY_ROWS and matrix.density == 1
        if tall and len(columns) <= 128:
            # Rows are in random order, so the first sixteenth is a fair sample to rank moves on.
            shortlist = _lowest(base._screened(columns, signs, len(self.scores) // 16), 4)
        else:
            if base is not self:
                gains = matrix.correlate_some(base.duals(), columns) / self.margin
                lower_bounds = np.maximum(lower_bounds, base.risk - signs * gains)
            shortlist = (lower_bounds < goal).nonzero()[0]
            most = max(FEWEST_SCREENED, SCREENING_CELLS // len(self.scores))
            if len(shortlist) > most:
                shortlist = shortlist[_lowest(lower_bounds[shortlist], most)]
        if not len(shortlist):
            return None
        columns, signs = columns[shortlist], signs[shortlist]
        risks = base._screened(columns, signs, len(self.scores))
        return base._best_refitted(columns, signs, risks, goal)

    def _best_item(self, high: np.ndarray, dropped: int | None, goal: float) -> "HingeFit | None":
        """Under a margin of less than one item, the best threshold about stays or rises by one.

        At each of the two, the risk is linear in the item's column, so one pass screens them all.
        """
        problem, allowed = self.problem, high > 0
        if dropped is not None:
            allowed[dropped] = False
        rows = self.scores, problem.y, problem.share
        changes, risen = loops.changes_if_ticked(*rows, self.margin, self.intercept)
        columns = allowed.nonzero()[0]
        after = problem.matrix.correlate(changes)[columns]
        risks = np.minimum(self.risk + after.real, risen + after.imag)
        return self._best_refitted(columns, np.ones(len(columns)), risks, goal)

    def _screened(self, columns: np.ndarray, signs: np.ndarray, n_rows: int) -> np.ndarray:
        """The first rows' risk after each addition, with the intercept shifted but not refitted."""
        problem = self.problem
        block, positions = problem.matrix.block(columns)
        intercepts = self.intercept - signs * problem.centres[columns]
        rows = self.scores[:n_rows], problem.y[:n_rows], problem.share[:n_rows]
        risks = np.empty(len(columns))

        def screen(part: slice) -> None:
            moves = block, positions[part], signs[part], intercepts[part]
            loops.risks_after(*moves, *rows, self.margin, risks[part])

        in_parts(screen, len(columns), len(columns) * n_rows)
        return risks

    def _best_refitted(
        self, columns: np.ndarray, signs: np.ndarray, risks: np.ndarray, goal: float
    ) -> "HingeFit | None":
        """Refit the intercept for the few additions whose screened `risks` are lowest."""
        problem, n_rows = self.problem, len(self.scores)
        if not len(columns) or (n_rows >= MANY_ROWS and risks.min() > 1.02 * goal):
            return None
        best = _lowest(risks, 1 if n_rows >= MANY_ROWS else max(2, REFITTING_CELLS // n_rows))
        if len(best) == 1:
            added = self.changed(columns[best[0]], int(signs[best[0]]))
            return added if added.risk < goal else None
        risks = risks[best]
        if problem.fit_intercept:
            block, positions = problem.matrix.block(columns[best])
            rows = self.scores, problem.y, problem.share
            loops.refitted_risks_after(block, positions, signs[best], *rows, self.margin, risks)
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
    return float(loops.best_intercept(scores, problem.y, problem.share, margin, tie_break))
