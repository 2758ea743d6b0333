"""Plots of how a rule did. Each draws on `ax`, or on pyplot's current axes, and returns them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from tallyrule.errors import InputError
from tallyrule.report.axes import (
    ABOVE,
    BESIDE,
    BLUE,
    GREY,
    GUIDE,
    INK,
    LONG,
    ORANGE,
    Legend,
    add_legend,
    crowded,
    in_percent,
    line_styles,
    literal,
    prepared,
    rival_styles,
)
from tallyrule.report.classes import draw_totals
from tallyrule.report.curves import FALSE_ALARMS, highest_threshold, score_bins
from tallyrule.report.results import is_evaluation
from tallyrule.report.views import OrderedView, SeveralView, View, view_for
from tallyrule.rule.names import quoted
from tallyrule.validation.performance import Performance
from tallyrule.validation.verdict import class_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_roc(result: Performance, ax: Axes | None = None, *, horizon: float | None = None) -> Axes:
    """The ROC curve with the rule's own threshold, beside the external cohort's and other rules'.

    Survival has a curve for each horizon, unless one is given, and classes have one each. In
    cross-validation a curve is the mean of the folds' curves.
    """
    view = view_for("roc", result)
    _check_varied(view, "plot_roc")
    keys = view.asked(horizon)
    own = [
        (literal(view.ranked_name(key), LONG) or name, roc)
        for key in keys
        for name, part in view.cohorts.items()
        if (roc := view.roc(part, key))
    ]
    curves: list[tuple[str, Any, Any]] = [
        (*curve, style | {"zorder": 3}) for curve, style in zip(own, line_styles(), strict=False)
    ]
    if not curves:
        raise InputError("plot_roc needs samples with the event by the horizon, and without it.")
    rivals = {} if isinstance(view, SeveralView) else result.overall.others
    for (name, other), style in zip(rivals.items(), rival_styles(), strict=False):
        if roc := view.roc(other, keys[-1]):
            when = f" {literal(view.name(keys[-1]))}" * (len(keys) > 1)
            curves.append((literal(quoted(name)) + when, roc, style))
    ax = prepared(ax, "1 − specificity", "Sensitivity")
    ax.plot([0, 1], [0, 1], **GUIDE)
    legend: Legend = [
        (ax.plot([0, *FALSE_ALARMS], [0, *hits], **style)[0], f"{name}, AUC {auc:.2f}")
        for name, (auc, hits), style in curves
    ]
    if keys == [None]:
        point = 1 - result.specificity, result.sensitivity
        (dot,) = ax.plot(*point, "o", color=INK, markeredgecolor="white", markersize=8, zorder=4)
        legend.append((dot, "At the threshold"))
    # The curve of a rule that points the wrong way runs through the usual corner.
    corner = {"loc": "upper left" if result.overall.lead.estimate < 0.45 else "lower right"}
    if beside := crowded(list(map(view.name, keys))):
        ax.set_box_aspect(1)
    add_legend(ax, legend, **BESIDE if beside else corner)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    in_percent(ax.xaxis, ax.yaxis)
    return ax


def plot_scores(result: Performance, ax: Axes | None = None) -> Axes:
    """Each class's scores. Held-out ones are measured from the threshold of their fold's rule.

    For ordered classes, held-out ones are put on the card's scale.
    """
    if isinstance(view := view_for("scores", result), OrderedView):
        return draw_totals(view, ax)
    whole = result.rule.style.whole
    if is_evaluation(result):
        table, label, threshold = result.predictions, "Held-out score minus the threshold", 0.0
        scores = (table["score"] - table["threshold"]).to_numpy()
        positive = (table["label"].astype(str) == str(result.rule.positive)).to_numpy()
    else:
        label, threshold = "Total" if whole else "Score", result.rule.threshold
        scores, positive = result.overall.predictions.score, result.overall.predictions.positive
    ax = prepared(ax, label, "Share of the class")
    edges, cut = score_bins(scores, threshold, whole)
    legend: Legend = []
    sides = zip((positive, ~positive), (BLUE, ORANGE), class_names(result.rule), strict=True)
    for side, colour, name in sides:
        if side.any():
            shares = np.histogram(scores[side].clip(edges[0], edges[-1]), edges)[0] / side.sum()
            shape = ax.stairs(shares, edges, fill=True, fc=(colour, 0.3), ec=colour, lw=1.3)
            legend.insert(0, (shape, literal(name)))
    ax.axvline(cut, color=INK, linewidth=1, linestyle="--")
    ax.locator_params("x", integer=whole, min_n_ticks=1, steps=[1, 2, 5, 10])
    ax.locator_params("y", nbins=6, steps=[1, 2, 5, 10])
    in_percent(ax.yaxis)
    add_legend(ax, legend, **ABOVE)
    return ax


def plot_decision_curve(
    result: Performance, ax: Axes | None = None, *, horizon: float | None = None
) -> Axes:
    """Net benefit, beside that of treating all, treating none, and the compared rules.

    `horizon` is by default the last that has risks.
    """
    view, overall = view_for("decision_curve", result), result.overall
    _check_varied(view, "plot_decision_curve")
    if not (keys := [key for key in view.asked(horizon) if has_benefit(view, key)]):
        raise InputError(
            "plot_decision_curve needs the rule's risks by a horizon, and events by then. "
            "recalibrate gives a rule risks."
        )
    # No rule can do better than to find every positive for free.
    key, most = keys[-1], view.prevalence(keys[-1])
    ax = prepared(ax, "Risk from which one would treat", "Net benefit")
    if when := view.name(key):
        ax.set_xlabel(f"Risk {literal(when)} from which one would treat")
    curve, end = view.rows(overall, "decision_curve", key), highest_threshold(most)
    # One row past the end takes each line to the edge.
    curve = curve.iloc[: curve.index.searchsorted(end) + 1]
    ax.fill_between(curve.index, curve["low"], curve["high"], color=BLUE, alpha=0.15, linewidth=0)
    own: dict[str, Any] = {"color": BLUE, "linewidth": 2, "zorder": 3}
    lines = [(next(iter(view.cohorts)), curve["net_benefit"], own)]
    for (name, other), style in zip(overall.others.items(), rival_styles(), strict=False):
        if len(theirs := view.rows(other, "decision_curve", key)):
            lines.append((quoted(name), theirs["net_benefit"].loc[curve.index], style))
    lines.append(("Treat all", curve["treat_all"], {"color": GREY, "linewidth": 1.3}))
    lines.append(("Treat none", curve["treat_none"], {"color": INK, "linewidth": 1}))
    legend = [(ax.plot(benefit, **style)[0], literal(name)) for name, benefit, style in lines]
    add_legend(ax, legend, **ABOVE | {"ncols": 2, "handlelength": 2})
    ax.set(xlim=(0, end), ylim=(-0.2 * most, 1.08 * most))
    ax.locator_params(nbins=7, steps=[1, 2, 5, 10])
    in_percent(ax.xaxis)
    return ax


def has_benefit(view: View, key: Any) -> bool:
    curve = view.rows(view.result.overall, "decision_curve", key)
    return bool(len(curve)) and 0 < view.prevalence(key) < 1


def _check_varied(view: View, user: str) -> None:
    if not view.result.overall.rarer:
        raise InputError(f"{user} needs samples of both classes, and these are all of one.")
