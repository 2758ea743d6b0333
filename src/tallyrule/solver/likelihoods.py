"""The likelihood of each outcome, as a function of the rows' linear predictors.

Each fits whatever else it has (a baseline hazard, cut points, intercepts) by itself, so a search
needs only the rows' residuals and curvatures. This is NumPy alone, so measures can use it too.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

LEAST_CURVATURE = 1e-9
# Standardised slopes end here. It takes classes that do not overlap to get so far.
STEEPEST = 64.0


class Local(NamedTuple):
    """The negative log likelihood near some linear predictors."""

    loss: float
    residuals: np.ndarray  # its gradient, negated
    curvatures: np.ndarray  # its second derivative in each row's own predictor, or a bound on it


@dataclass(frozen=True, eq=False)
class Likelihood(ABC):
    counts: np.ndarray  # how many samples each row stands for

    @abstractmethod
    def at(self, eta: np.ndarray) -> Local: ...

    @property
    def information(self) -> float:
        """How many events, or samples of a rarer class, would tell as much."""
        return float(self.counts.sum() / 2)

    @property
    def start(self) -> float:
        """The best linear predictor that is the same for all rows."""
        return 0.0

    def following(self, eta: np.ndarray) -> "Likelihood":
        """The loss of a simpler model that should say what `eta` says."""
        return Quadratic(self.counts, eta, self.at(eta).curvatures)

    def slope(self, scores: np.ndarray, ridge: float = 1e-6) -> float:
        """The likeliest factor from scores to linear predictors. It is 0 for a constant score.

        `ridge` is the precision of a prior on the slope per standard deviation.
        """
        from scipy.optimize import brentq

        centred = scores - np.average(scores, axis=0, weights=self.counts)
        spread = np.sqrt(np.average(centred**2, axis=0, weights=self.counts).mean())
        if spread <= 1e-12 * np.abs(scores).max():
            return 0.0
        x = centred / spread

        def pull(slope: float) -> float:
            return float((self.at(slope * x).residuals * x).sum()) - ridge * slope

        near, far = 0.0, np.sign(pull(0))
        while far and pull(far) * far > 0:
            if abs(far) >= STEEPEST:
                return float(far / spread)
            near, far = far, 2 * far
        return float(far and brentq(pull, near, far, xtol=1e-8) / spread)


@dataclass(frozen=True, eq=False)
class Logistic(Likelihood):
    """Its linear predictor is the log odds, and must hold the intercept."""

    target: np.ndarray  # each row's label as 0 or 1, or a probability to follow

    def at(self, eta: np.ndarray) -> Local:
        risks = (1 + np.tanh(eta / 2)) / 2
        return Local(
            -float(self.counts @ np.log(np.abs(1 - self.target - risks) + 1e-300)),
            self.counts * (self.target - risks),
            self.counts * np.maximum(risks * (1 - risks), LEAST_CURVATURE),
        )

    @property
    def information(self) -> float:
        return float(min(self.counts @ self.target, self.counts @ (1 - self.target)))

    @property
    def start(self) -> float:
        return float(np.log(self.counts @ self.target / (self.counts @ (1 - self.target))))

    def following(self, eta: np.ndarray) -> "Logistic":
        return Logistic(self.counts, (1 + np.tanh(eta / 2)) / 2)


@dataclass(frozen=True, eq=False)
class Quadratic(Likelihood):
    """Any other likelihood, to second order around its best linear predictors."""

    target: np.ndarray
    curvatures: np.ndarray

    def at(self, eta: np.ndarray) -> Local:
        residuals = self.curvatures * (self.target - eta)
        return Local(float(residuals @ (self.target - eta) / 2), residuals, self.curvatures)


@dataclass(frozen=True, eq=False)
class Cox(Likelihood):
    """The partial likelihood, with Breslow's treatment of tied times."""

    time: np.ndarray
    event: np.ndarray

    @cached_property
    def _times(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distinct times, which of them each row has, and the events at each."""
        times, place = np.unique(self.time, return_inverse=True)
        return times, place, np.bincount(place, self.counts * self.event)

    def at(self, eta: np.ndarray) -> Local:
        _, place, events = self._times
        eta = np.maximum(eta - eta.max(), -600)
        hazards = self.counts * np.exp(eta)
        at_risk = self._at_risk(hazards)
        expected = hazards * np.cumsum(events / at_risk)[place]
        seen = self.counts * self.event
        loss = float(events @ np.log(at_risk) - seen @ eta)
        return Local(loss, seen - expected, expected + LEAST_CURVATURE * self.counts)

    @property
    def information(self) -> float:
        return float(self.counts @ self.event)

    def baseline_hazard(self, eta: np.ndarray, horizons: np.ndarray) -> np.ndarray:
        """Breslow's cumulative hazard by each horizon, for a linear predictor of 0."""
        times, _, events = self._times
        steps = events / self._at_risk(self.counts * np.exp(eta.clip(-600, 600)))
        return np.append(0, np.cumsum(steps))[np.searchsorted(times, horizons, side="right")]

    def _at_risk(self, hazards: np.ndarray) -> np.ndarray:
        return np.cumsum(np.bincount(self._times[1], hazards)[::-1])[::-1]


@dataclass(frozen=True, eq=False)
class ProportionalOdds(Likelihood):
    """The log odds of being above the grade `k` are the linear predictor less a border."""

    grade: np.ndarray  # from 0 up, with none left out

    def at(self, eta: np.ndarray) -> Local:
        reaches, passes = self._chances(eta, self.borders(eta))
        bends = reaches * (1 - reaches) + passes * (1 - passes)
        return Local(
            -float(self.counts @ np.log(np.maximum(reaches - passes, 1e-300))),
            self.counts * (1 - reaches - passes),
            self.counts * np.maximum(bends, LEAST_CURVATURE),
        )

    def borders(self, eta: np.ndarray) -> np.ndarray:
        """The likeliest ones, by Newton's method."""
        grade, counts = self.grade, self.counts
        sizes = np.bincount(grade, counts)
        borders = special.logit(np.cumsum(sizes)[:-1] / sizes.sum())
        mean = np.average(eta, weights=counts)
        borders = mean + borders * np.sqrt(1 + np.average((eta - mean) ** 2, weights=counts) / 3)
        for _ in range(100):
            # A grade's likelihood is a factor for each of its borders, and one for their distance.
            reaches, passes = self._chances(eta, borders)
            apart = 1 / np.expm1(np.minimum(np.diff(borders), 600))
            push, stiff = sizes[1:-1] * apart, sizes[1:-1] * apart * (1 + apart)
            pull = np.bincount(grade, counts * passes)[:-1] + np.append(0, push)
            pull -= np.bincount(grade, counts * (1 - reaches))[1:] + np.append(push, 0)
            own = np.bincount(grade, counts * passes * (1 - passes))[:-1] + np.append(0, stiff)
            own += np.bincount(grade, counts * reaches * (1 - reaches))[1:] + np.append(stiff, 0)
            hessian = np.diag(own + LEAST_CURVATURE) - np.diag(stiff, 1) - np.diag(stiff, -1)
            step = np.linalg.solve(hessian, pull)
            step /= max(1, np.abs(step).max() / 2)
            while (np.diff(borders + step) <= 0).any():
                step /= 2
            borders = borders + step
            if step @ pull < 1e-10:
                break
        return borders

    def _chances(self, eta: np.ndarray, borders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's probability of at least its own grade, and of a higher one."""
        ends = np.concatenate([[-np.inf], borders, [np.inf]])
        return special.expit(eta - ends[self.grade]), special.expit(eta - ends[self.grade + 1])


@dataclass(frozen=True, eq=False)
class Multinomial(Likelihood):
    """Its linear predictors are rows × classes."""

    label: np.ndarray  # from 0 up, with none left out

    def at(self, eta: np.ndarray) -> Local:
        logs = special.log_softmax(eta + self.intercepts(eta), axis=1)
        shares, seen = np.exp(logs), self.label[:, None] == np.arange(eta.shape[1])
        counts = self.counts[:, None]
        bends = np.maximum(shares * (1 - shares), LEAST_CURVATURE)
        return Local(-float(self.counts @ logs[seen]), counts * (seen - shares), counts * bends)

    def intercepts(self, eta: np.ndarray) -> np.ndarray:
        """Those at which each class is expected as often as it occurs, by Newton's method."""
        sizes = np.bincount(self.label, self.counts)
        intercepts = np.log(sizes) - np.average(eta, axis=0, weights=self.counts)
        for _ in range(100):
            shares = special.softmax(eta + intercepts, axis=1)
            expected = self.counts @ shares
            hessian = np.diag(expected + 1e-6) - (shares.T * self.counts) @ shares
            step = np.linalg.solve(hessian, sizes - expected)
            intercepts = intercepts + step / max(1, np.abs(step).max())
            if step @ (sizes - expected) < 1e-10:
                break
        return intercepts - intercepts.mean()


@dataclass(frozen=True, eq=False)
class Normal(Likelihood):
    """Squared error, on values that are scaled to vary about as much as log odds do."""

    values: np.ndarray

    @cached_property
    def _scaled(self) -> np.ndarray:
        centred = self.values - np.average(self.values, weights=self.counts)
        return 2 * centred / (np.sqrt(np.average(centred**2, weights=self.counts)) or 1)

    def at(self, eta: np.ndarray) -> Local:
        errors = self._scaled - eta + np.average(eta, weights=self.counts)
        # The errors of a shrunken fit are too small on its own samples. Their covariance with the
        # values is not, and is the variance that the marginal likelihood would choose.
        squares = float(np.average(errors**2, weights=self.counts))
        variance = max(np.average(errors * self._scaled, weights=self.counts), squares, 0.01)
        loss = self.counts.sum() * np.log(squares + 1e-12) / 2
        return Local(float(loss), self.counts * errors / variance, self.counts / variance)
