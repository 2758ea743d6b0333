"""A forest plot: one measure in each subgroup."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from tallyrule.errors import InputError, check_choice
from tallyrule.report.axes import BLUE, GUIDE, INK, LONG, in_percent, literal, name_rows, prepared
from tallyrule.report.results import check_result
from tallyrule.validation.performance import Performance
from tallyrule.validation.rows import subgroup_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# What each measure is held against: chance, or perfect calibration.
_GUIDES = {"auc": 0.5, "concordance": 0.5, "observed_over_expected": 1, "calibration_slope": 1}
_GUIDES |= dict.fromkeys(["spearman", "r2", "weighted_kappa", "calibration_intercept"], 0)
SHARES = "sensitivity", "specificity", "ppv", "npv", "accuracy", "balanced_accuracy"
_BESIDE: dict[str, Any] = {"xytext": (8, 0), "textcoords": "offset points", "va": "center"}


def plot_subgroups(
    result: Performance, ax: Axes | None = None, *, metric: str | None = None
) -> Axes:
    """A measure with its 95% interval, in all samples and in each subgroup.

    By default it is the leading one. A small subgroup has a star and a hollow mark.
    """
    check_result(result, "plot_subgroups")
    metric = result.overall.suite.leading if metric is None else metric
    check_choice("metric", metric, list(result.overall.suite.measures))
    if not result.by_subgroup:
        raise InputError("There are no subgroups. Pass by= to validate or evaluate.")
    ax = prepared(ax, literal(result.overall.label(metric), LONG), "")
    parts = [result.overall, *result.by_subgroup.values()]
    for row, part in enumerate(parts):
        measure, colour = part[metric], BLUE if row else INK
        if not measure.reason:
            ax.hlines(row, measure.low, measure.high, color=colour)
            face = "white" if row and part.small else colour
            ax.plot(measure.estimate, row, "o" if row else "D", color=colour, mfc=face, ms=5.5)
        ax.annotate(part.cell(metric), (1, row), xycoords=ax.get_yaxis_transform(), **_BESIDE)
    ax.axvline(result.overall[metric].estimate, color=INK, linewidth=0.8, linestyle=":", zorder=1)
    if metric in _GUIDES:
        ax.axvline(_GUIDES[metric], **GUIDE)
    elif metric in SHARES:
        in_percent(ax.xaxis)
    # A tiny subgroup's interval may be huge, so it runs off the plot and does not squeeze the rest.
    farthest = np.nanmax([1, *(abs(part[metric].estimate) for part in parts)])
    ax.set_xlim(*np.clip(ax.get_xlim(), -2 * farthest, 2 * farthest))
    ax.locator_params("x", nbins="auto", steps=[1, 2, 5, 10])
    names = [row[0] for row in subgroup_rows(result, ())[1:]]
    name_rows(ax, ["All samples", *names], [part is result.overall for part in parts])
    return ax
