"""Which of the columns that describe the samples, such as the study, predict the class."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from tallyrule.errors import InputError
from tallyrule.frames import warn_if_reordered
from tallyrule.measures.discrimination import auc_of
from tallyrule.measures.predictions import holds_both
from tallyrule.names import names_identifiers
from tallyrule.rule.names import quoted
from tallyrule.rule.samples import Samples
from tallyrule.truth import Classes, FollowUp, Grades, Values

FALSE_ALARMS = 0.05  # the chance of naming any of a file's unrelated columns
LEAST_AUC = 0.58  # a weaker column is not worth a warning
SAME_AUC = 0.995  # from here on a column is as good as the label
RARE_LEVEL = 5  # levels with fewer samples are pooled, as the chi-squared test needs
MOST_NAMED = 6
_STUDY = re.compile(
    r"(^|[\W_])(study|cohort|table|site|cent(er|re)|data.?set|(bio)?project|hospital|country)"
    r"([\W_]?(id|name|no|code|accession))?$",
    re.IGNORECASE,
)


def screened(
    described: Any, ids: pd.Index, truth: Any, groups: Any = None, cohorts: Any = None
) -> pd.DataFrame:
    """The columns that predict the class, strongest first, each with its `remedy`.

    That is "cohort" or "adjust"; or "label" for a column that is the label again, and "none" for
    a study that determines the class. A column that repeats the `cohorts` is passed over.
    `truth` is a mask of the positive samples, or a `Truth`, which is then split in two.
    """
    found: dict[str, tuple[float, float, str]] = {}
    tests = 0
    if described is not None:
        warn_if_reordered(described, ids, "screen")
        table = Samples(pd.DataFrame(described))
        if len(table) != len(ids):
            raise InputError(f"There are {len(ids):,} samples, but screen has {len(table):,}.")
        names = [name for name in table.names if name not in table.repeated_names]
        if cohorts is not None:
            names = [name for name in names if not _alike(table.levels(name)[0], cohorts)]
        for rows, positive in _splits(truth):
            if groups is not None:  # a patient's samples of one class are evidence only once
                pairs = pd.DataFrame({"group": np.ravel(groups)[rows], "positive": positive})
                rows, positive = rows[~pairs.duplicated()], positive[~pairs.duplicated()]
            part = table if len(rows) == len(table) else table.take(rows)
            for name in names:
                if test := _tested(part, name, positive):
                    found[name] = min(test, found.get(name, test), key=lambda each: each[1])
                    tests += 1
    suspects = pd.DataFrame(list(found.values()), list(found), ["auc", "p_value", "remedy"])
    suspects["p_value"] *= tests  # Bonferroni's correction
    named = (suspects["p_value"] <= FALSE_ALARMS) & (suspects["auc"] >= LEAST_AUC)
    return suspects[named].sort_values("auc", ascending=False, kind="stable").rename_axis("column")


def _splits(truth: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Some rows, and which of them are positive: at the middle, or for each class in turn."""
    rows = np.arange(len(truth))
    if isinstance(truth, FollowUp):
        middle = np.median(truth.time[truth.event > 0])
        early = (truth.time <= middle) & (truth.event > 0)
        known = early | (truth.time >= middle)
        yield rows[known], early[known]
    elif isinstance(truth, Grades | Values):
        values = truth.columns[0]
        sides = values > np.median(values), values >= np.median(values)
        yield rows, max(sides, key=np.std)
    elif isinstance(truth, Classes):
        yield from ((rows, truth.codes == code) for code in np.unique(truth.codes))
    else:
        yield rows, truth


def _alike(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two columns put the samples in the same groups."""
    return np.array_equal(pd.factorize(first)[0], pd.factorize(second)[0])


def _tested(table: Samples, name: str, positive: np.ndarray) -> tuple[float, float, str] | None:
    """A column's AUC, p-value and remedy. Identifiers and constants have none."""
    codes, levels = table.levels(name)
    study = bool(_STUDY.search(name)) and len(levels) <= len(table) / RARE_LEVEL
    if names_identifiers(name) and not study:
        return None
    if table.column(name).dtype.kind in "iuf" and len(levels) > 2 and not study:
        numbers, sides = table.numbers(name)[codes >= 0], positive[codes >= 0]
        if sides.all() or not sides.any():
            return None
        auc = 0.5 + abs(auc_of(sides, numbers) - 0.5)
        p_value = stats.mannwhitneyu(numbers[sides], numbers[~sides]).pvalue
        return auc, p_value, "label" if auc >= SAME_AUC else "adjust"
    rare = np.bincount(codes + 1)[codes + 1] < RARE_LEVEL
    codes = np.unique(np.where(rare, -2, codes), return_inverse=True)[1]
    if rare.mean() > 0.5 or not codes.any() or positive.all() or not positive.any():
        return None
    counts = np.array([np.bincount(codes, side) for side in (positive, ~positive)])
    auc = auc_of(positive, (counts[0] / counts.sum(axis=0))[codes])
    p_value = stats.chi2_contingency(counts).pvalue
    if auc >= SAME_AUC:
        return auc, p_value, "none" if study else "label"
    return auc, p_value, "cohort" if study and holds_both(positive, codes).sum() > 1 else "adjust"


def warnings_of(suspects: pd.DataFrame, two_classes: bool = True) -> list[str]:
    """What to tell the user about the screened columns."""
    sentences, outcome = [], "the class" if two_classes else "the outcome"
    for remedy, part in suspects.groupby("remedy", sort=False):
        names, rest = [quoted(name) for name in part.index[:MOST_NAMED]], len(part) - MOST_NAMED
        more, s = f" and {rest} more" * (rest > 0), "s" * (len(part) == 1)
        plain = ", ".join(names) + more
        pairs = zip(names, part["auc"], strict=False)
        rated = ", ".join(f"{name} (AUC {auc:.2f})" for name, auc in pairs) + more
        predicts = f"{'Each of ' * (len(part) > 1)}{rated} predicts {outcome} on its own"
        typed = list(map(shlex.quote, part.index[:MOST_NAMED]))
        flags = " ".join(f"--adjust {name}" for name in typed)
        wordings = {
            "cohort": f"{predicts}, so a rule may only be telling cohorts apart. Give --cohort "
            f"{typed[0]}.",
            "adjust": f"{predicts}, so a rule may follow that instead. Unless it is a result of "
            f"{outcome}, give {flags}.",
            "label": f"{plain} look{s} like the label again, and cannot be adjusted for.",
            "none": f"{plain} determine{s} {outcome}, so these samples cannot show whether a rule "
            f"finds {outcome} or only where a sample came from.",
        }
        sentences.append(wordings[str(remedy)])
    return sentences
