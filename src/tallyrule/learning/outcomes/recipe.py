"""The recipe that the four outcomes share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Literal

import numpy as np

from tallyrule.abundance import WIDE, detect_unit
from tallyrule.decimals import significant
from tallyrule.errors import InputError, check_choice, check_positive, check_whole
from tallyrule.learning.adjustment import Confounders
from tallyrule.learning.constraints import ColumnNames
from tallyrule.learning.data import seed_of
from tallyrule.learning.folds import few_samples
from tallyrule.learning.form import Form
from tallyrule.learning.inputs import remembered
from tallyrule.learning.outcomes.confounding import check_left_to_learn
from tallyrule.learning.outcomes.data import Observed
from tallyrule.learning.outcomes.folds import chosen_size, held_out_scores
from tallyrule.learning.outcomes.search import Search, Sums
from tallyrule.learning.scorecard import BlockForm
from tallyrule.learning.signature import MeasureForm
from tallyrule.learning.weakness import warn_of_weak_score
from tallyrule.links import Link
from tallyrule.links.base import tidy
from tallyrule.rule.evidence import Evidence
from tallyrule.rule.inputs import Inputs
from tallyrule.rule.model import Rule
from tallyrule.rule.outcome import Outcome
from tallyrule.rule.samples import Samples
from tallyrule.solver.api import check_jobs
from tallyrule.solver.runtime import Deadline, threads
from tallyrule.truth import Truth

FORMS: dict[str, type[Form]] = {"scorecard": BlockForm, "signature": MeasureForm}
MAX_TERMS = 100  # of a signature
BANDS, POINTS = 5, {"scorecard": 10, "signature": 3}
# The prior on the slope per standard deviation, which keeps it finite where classes separate.
SLOPE_PRECISION = 0.04


@dataclass(frozen=True, kw_only=True)
class OutcomeRecipe(ABC):
    """`tallyrule.estimators` says what each setting means."""

    may_peak: ClassVar[bool] = False

    kind: Literal["auto", "scorecard", "signature"] = "auto"
    max_terms: Any = 6
    max_bands: int | None = None
    max_points: int | None = None
    cuts: Any = None
    categorical: Any = None
    scale: Any = "auto"
    proportions: Any = "auto"
    balanced: bool = False
    clades: Any = False
    pseudocount: Any = "auto"
    min_prevalence: float = 0.0
    min_depth: float | None = None
    covariates: Any = None
    require: Any = None
    exclude: Any = None
    signs: Any = None
    at_most: Any = None
    at_least: Any = None
    calibration: Literal["auto", "cv", "train"] = "auto"
    unit: Any = "auto"
    time_limit: float | None = None
    random_state: Any = 0
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        check_choice("kind", self.kind, ["auto", *FORMS])
        check_whole("max_columns", self.max_terms, also=["auto"])
        check_choice("calibration", self.calibration, ["auto", "cv", "train"])
        check_positive("time_limit", self.time_limit, also=[None])
        check_jobs(self.n_jobs)
        if self.max_terms != "auto" and self.max_terms > MAX_TERMS:
            raise InputError(f"max_columns can be at most {MAX_TERMS}; got {self.max_terms:,}.")

    # What each outcome decides.

    @abstractmethod
    def truth(self, y: Any) -> Truth: ...

    def like(self, data: Observed) -> Outcome | None:
        """What is settled of the outcome before there are any terms."""
        return None

    def weighted(self, data: Observed) -> Observed:
        """The samples as they count toward the choice of terms."""
        return data

    def outcome(
        self, data: Observed, sums: Sums, scores: np.ndarray, slope: float, whole: bool, like: Any
    ) -> Outcome:
        return data.link.fitted(scores, slope, whole, like)

    # What all do with that.

    def data(
        self,
        samples: Samples,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        confounders: Confounders | None = None,
    ) -> Observed:
        return Observed.checked(samples, self.truth(y), sample_weight, groups, confounders)

    def form(self, samples: Samples) -> Form:
        kind = self._kind_for(samples) if self.kind == "auto" else self.kind
        other = next(name for name in FORMS if name != kind)
        if foreign := self._settings_only_for(other):
            raise InputError(f"{foreign[0]} is for a {other}, and does not apply to a {kind}.")
        settings = {field.name: getattr(self, field.name) for field in fields(FORMS[kind])}
        if self.max_points is None:
            settings["max_points"] = POINTS[kind]
        if kind == "scorecard" and self.max_bands is None:
            settings["max_bands"] = BANDS
        return FORMS[kind](**settings)

    def learn(self, data: Observed) -> tuple[Rule, int]:
        """The rule, and the limit on columns that it was learned under."""
        search, data = self._search(data)
        data.link.check(fewest=2)
        check_left_to_learn(data)
        like, scope = self.like(data), search.scope
        with threads(self.n_jobs):
            size = chosen_size(search) if self.max_terms == "auto" else int(self.max_terms)
            sums = search.sums(size)
            held_out = held_out_scores(search, size) if self._by_folds(search, sums) else None
        scores = sums.totals(data.samples)
        slope = _slope(data.link, scores, held_out)
        outcome = self.outcome(data, sums, scores, slope, search.form.style.whole, like)
        figures = data.link.figures(outcome, scores)
        if held_out and np.isfinite(ranked := held_out[0].ranked(held_out[1])):
            figures = replace(figures, held_out={data.link.ranking: tidy(ranked)})
        if data.confounders:
            figures = replace(figures, adjusted_for=data.confounders.names)
        inputs = remembered(sums.terms, data.samples, scope.declared, scope.abundances)
        rule = Rule(search.form.kind, inputs, sums.terms, outcome, Evidence(figures))
        scope.constraints.verify(rule, size)
        warn_of_weak_score(rule, data.link.information)
        return rule, size

    def scores_by_size(self, data: Observed, new: Samples, sizes: Sequence[int]) -> np.ndarray:
        """Sizes × new samples (× classes): the totals under a rule of each size.

        Several classes' totals are standardised, since their starts are not fitted.
        """
        search, data = self._search(data)
        with threads(self.n_jobs):
            every = [
                search.sums(max(size, search.scope.constraints.fewest_terms)) for size in sizes
            ]
        terms = (term for sums in every for term in sums.terms)
        new = Inputs((), search.scope.abundances).for_terms(terms).read(new).samples
        scores = []
        for sums in every:
            mean, spread = data.link.centred(sums.totals(data.samples))
            totals = sums.totals(new)
            scores.append(totals if sums.points is None else (totals - mean) / (spread or 1))
        return np.array(scores)

    def _search(self, data: Observed) -> tuple[Search, Observed]:
        """The search, and the samples as its terms read them."""
        form: Any = self.form(data.samples)
        most_points = form.max_points
        if isinstance(form, MeasureForm):  # the search finds the points, so none are evened first
            most_points, form = form.most_points, replace(form, max_points=1)
        scope, seed = form.scope(data), seed_of(self.random_state)
        part, deadline = self.weighted(scope.data), Deadline(self.time_limit)
        return Search(form, scope, part, most_points, self.may_peak, seed, deadline), scope.data

    def _by_folds(self, search: Search, sums: Sums) -> bool:
        if self.calibration != "auto" or not sums.terms:
            return self.calibration == "cv" and bool(sums.terms)
        chosen = len({term.columns for term in sums.terms})
        return few_samples(search.part.link.information, len(search.candidates.source), chosen)

    def _settings_only_for(self, kind: str) -> list[str]:
        """Those that the user has given."""
        shared = set.intersection(*({f.name for f in fields(form)} for form in FORMS.values()))
        own = {f.name: getattr(self, f.name) for f in fields(FORMS[kind]) if f.name not in shared}
        return [name for name, value in own.items() if _is_given(value)]

    def _kind_for(self, samples: Samples) -> str:
        """A signature for abundances and wide tables of numbers, unless the settings say more."""
        for kind in FORMS:
            if self._settings_only_for(kind):
                return kind
        named = ColumnNames(samples.names).several("covariates", self.covariates)
        aside = {*named, *samples.declared.covariates}
        pairs = zip(samples.names, samples.dtypes, strict=True)
        dtypes = {name: dtype for name, dtype in pairs if name not in aside}
        if not dtypes or any(dtype.kind not in "iufb" for dtype in set(dtypes.values())):
            return "scorecard"
        unit = detect_unit(samples.matrix(list(dtypes))) if self.unit == "auto" else self.unit
        return "signature" if unit or len(dtypes) >= WIDE else "scorecard"


def _is_given(setting: Any) -> bool:
    return setting != "auto" if isinstance(setting, str) else bool(np.any(setting))


def _slope(link: Link, scores: np.ndarray, held_out: tuple[Link, np.ndarray] | None) -> float:
    if not (spread := link.centred(scores)[1]):
        return significant(link.least_slope / 100, 1)  # so fine that whole starts lose nothing
    if held_out:
        standard = held_out[0].slope(held_out[1], SLOPE_PRECISION)
    else:
        standard = link.slope(scores, SLOPE_PRECISION) * spread
    return significant(max(standard, link.least_slope) / spread, 3)
