"""Check what `evaluate` was asked for, and settle its folds, seeds and sizes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import has_fit_parameter

from tallyrule.candidates.column_types import ColumnType, column_types
from tallyrule.errors import (
    InputError,
    check_choice,
    check_whole,
    counted,
    listing,
    silenced,
    warn,
)
from tallyrule.estimators.base import RuleEstimator
from tallyrule.evaluation.splits import Splitter, essentials, informative_groups, most_folds
from tallyrule.evaluation.study import (
    variant,
)
from tallyrule.evaluation.targets import Target
from tallyrule.frames import group_codes
from tallyrule.learning.adjustment import Confounders
from tallyrule.learning.data import seed_of
from tallyrule.learning.form import Form
from tallyrule.rule.samples import Samples
from tallyrule.solver.api import check_jobs
from tallyrule.truth import Classes
from tallyrule.validation.subgroups import MAX_SUBGROUPS

MAX_REPEATS = 1_000
MAX_PERMUTATIONS = 100_000


def check_settings(
    folds: int,
    repeats: int | None,
    leave_one_group_out: bool,
    by_cohort: bool,
    permutations: int,
    forest: bool,
    n_jobs: int | None,
    scheduler: str | None,
) -> None:
    check_whole("folds", folds, least=2)
    check_whole("repeats", repeats, also=[None])
    check_whole("permutations", permutations, least=0)
    check_choice("leave_one_group_out", leave_one_group_out, [True, False])
    check_choice("forest", forest, [True, False])
    check_jobs(n_jobs)
    if (repeats or 1) > MAX_REPEATS or permutations > MAX_PERMUTATIONS:
        raise InputError(
            f"There can be at most {MAX_REPEATS:,} repeats and {MAX_PERMUTATIONS:,} permutations."
        )
    if leave_one_group_out and by_cohort:
        raise InputError("Each cohort is left out in turn, so groups cannot be as well.")
    if (leave_one_group_out or by_cohort) and (repeats or 1) > 1:
        raise InputError("Leaving one group out always gives the same folds, so it has no repeats.")
    if scheduler is not None and not (isinstance(scheduler, str) and scheduler.strip()):
        raise InputError(f"scheduler must be an address, as tcp://HOST:PORT; got {scheduler!r}.")


def fixed_seed(model: RuleEstimator, fallback: int) -> int:
    """A plain number as the model's seed, so that every worker's copy draws alike."""
    state = variant(model).random_state
    if isinstance(state, int | np.integer):
        return int(state)
    return fallback if state is None else seed_of(state)


def warn_of_repeats(ids: pd.Index) -> None:
    # Row numbers repeat in any two tables that were joined, so only names are evidence.
    if repeated := [name for name in ids[ids.duplicated()].unique() if isinstance(name, str)]:
        warn(
            f"Some identifiers occur more than once ({listing(repeated, 3)}). If those rows share "
            "a subject, the figures flatter the rule: pass groups=X.index."
        )


def ordered_codes(groups: Any, order: np.ndarray) -> tuple[np.ndarray | None, list[object]]:
    if groups is None:
        return None, []
    codes, names = group_codes(groups, len(order))
    return codes[order], names


def splitter_for(
    target: Target, truth: Any, groups: np.ndarray | None, folds: int | None
) -> Splitter:
    if folds is None:
        if groups is None:
            raise InputError("To leave one group out at a time, say which group each sample is in.")
        if informative_groups(truth, groups) < 2:
            raise InputError(
                "Leaving one group out at a time needs at least two groups, such as cohorts, that "
                f"each hold {target.needs}. For groups such as patients use ordinary folds, which "
                "also keep each group whole."
            )
        return _each_left_out(truth, groups, "group")
    most = most_folds(truth, groups)
    if most < folds:
        units = np.arange(len(truth)) if groups is None else groups
        rarest = np.argmin([len(np.unique(units[side])) for side in essentials(truth)])
        where = counted(most, "sample" if groups is None else "group")
        shortage = f"{target.kinds[rarest]} occurs in only {where}"
        if most < 2:
            each = "each class" if hasattr(target.outcome, "classes") else "it"
            raise InputError(f"Cannot cross-validate: {shortage}, and {each} needs at least 2.")
        warn(f"Using {most} folds, not {folds}: {shortage}.")
    return Splitter(min(most, folds), groups)


def curve_sizes(fitted: RuleEstimator, usual: Sequence[int], n_columns: int) -> tuple[int, ...]:
    """The sizes of the size curve: the usual ones that the settings allow, and the model's own."""
    settings, rule = fitted.get_params(), fitted.rule_
    required = settings.get("require")
    n_required = 0 if required is None else 1 if np.isscalar(required) else len(set(required))
    least = max(n_required, 2 if settings.get("balanced") else 1)
    most = np.inf if rule.style.whole and not rule.style.banded else n_columns
    own = getattr(fitted, "max_terms_", settings.get("max_terms")) or n_columns
    return tuple(sorted({int(min(size, most)) for size in (*usual, own) if size >= least}))


def checked_confounders(
    model: RuleEstimator, samples: Samples, cohorts: Any, adjust: Any
) -> Confounders | None:
    confounders = Confounders.checked(samples, cohorts, adjust)
    if confounders and not has_fit_parameter(model, "adjust"):
        raise InputError(
            f"{type(model).__name__} takes neither cohorts nor adjust. Use SignatureClassifier."
        )
    if confounders and len(confounders.cohorts) > MAX_SUBGROUPS:
        raise InputError(f"At most {MAX_SUBGROUPS} cohorts can be left out in turn. Use --adjust.")
    return confounders


def usable_columns(
    form: Form, samples: Samples, confounders: Confounders | None, transformed: bool
) -> tuple[dict[str, ColumnType], set[str]]:
    """The columns that the baselines get, and the covariates among them."""
    with silenced():  # the fit has already given them
        if transformed:  # the model's settings speak of other columns than these
            types, covariates = column_types(samples, samples.names, (), ()), set()
        else:
            types = form.column_types(samples)
            covariates = form.covariates_in(samples)
    unused = confounders.names if confounders else ()
    return {name: types[name] for name in sorted(types) if name not in unused}, covariates


def cohort_splitter(target: Target, truth: Any, cohorts: np.ndarray) -> Splitter:
    if informative_groups(truth, cohorts) < 2:
        raise InputError(
            f"Leaving out each cohort needs at least two cohorts that each hold {target.needs}. "
            "To use ordinary folds, give the column to --adjust."
        )
    return _each_left_out(truth, cohorts, "cohort")


def _each_left_out(truth: Any, groups: np.ndarray, noun: str) -> Splitter:
    for k, side in enumerate(essentials(truth) if isinstance(truth, Classes) else ()):
        if not np.ptp(groups[side]):
            raise InputError(
                f"The class {str(truth.classes[k])!r} occurs in one {noun} only, so that {noun} "
                "cannot be left out. Use ordinary folds, or merge the class with another."
            )
    return Splitter(None, groups)
