"""Plots of how a rule did. Each draws on `ax`, or on pyplot's current axes, and returns them."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tallyrule.errors import InputError, listing
from tallyrule.measures.net_benefit import RARE
from tallyrule.report.axes import (
    ABOVE,
    BLUE,
    GREY,
    GUIDE,
    INK,
    MORE_COLOURS,
    ORANGE,
    Legend,
    add_legend,
    in_percent,
    literal,
    prepared,
    rival_styles,
)
from tallyrule.report.curves import FALSE_ALARMS, highest_threshold, mean_roc, score_bins
from tallyrule.report.results import check_result, cohorts_of, is_evaluation
from tallyrule.rule.names import quoted
from tallyrule.validation.measured import Measured
from tallyrule.validation.performance import Performance
from tallyrule.validation.verdict import class_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_roc(result: Performance, ax: Axes | None = None) -> Axes:
    """The ROC curve with the rule's own threshold, beside the external cohort's and other rules'.

    In cross-validation it is the mean of the folds' curves.
    """
    _check_both_classes(result, "plot_roc")
    ax = prepared(ax, "1 − specificity", "Sensitivity")
    ax.plot([0, 1], [0, 1], **GUIDE)
    curves: list[tuple[str, Measured, float, dict[str, Any]]] = [
        (name, part, part["auc"].estimate, {"color": colour, "linewidth": 2, "zorder": 3})
        for (name, part), colour in zip(cohorts_of(result).items(), (BLUE, ORANGE), strict=False)
    ]
    for (name, other), style in zip(result.overall.others.items(), rival_styles(), strict=False):
        curves.append((quoted(name), other, result.comparisons["estimate"][name, "auc"], style))
    legend: Legend = []
    for name, part, auc, style in curves:
        if not np.isnan(auc):
            (line,) = ax.plot([0, *FALSE_ALARMS], [0, *mean_roc(part.predictions)], **style)
            legend.append((line, f"{literal(name)}, AUC {auc:.2f}"))
    point = 1 - result.specificity, result.sensitivity
    (dot,) = ax.plot(*point, "o", color=INK, markeredgecolor="white", markersize=8, zorder=4)
    # The curve of a rule that points the wrong way runs through the usual corner.
    corner = "upper left" if result.auc < 0.45 else "lower right"
    add_legend(ax, [*legend, (dot, "At the threshold")], loc=corner)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    in_percent(ax.xaxis, ax.yaxis)
    return ax


def plot_scores(result: Performance, ax: Axes | None = None) -> Axes:
    """Each class's scores. Held-out ones are measured from the threshold of their fold's rule."""
    check_result(result, "plot_scores")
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


def plot_calibration(result: Performance, ax: Axes | None = None, *, by: str | None = None) -> Axes:
    """Observed against predicted risk, as a smooth curve with its 95% band.

    `by` names a column of the result's subgroups, to draw a curve for each of its values.
    """
    check_result(result, "plot_calibration")
    if result.calibration_curve is None:
        raise InputError("The rule has no probabilities to plot. Give it some with recalibrate.")
    parts = cohorts_of(result) if by is None else _subgroups(result, by)
    curves = {name: c for name, part in parts.items() if (c := part.calibration_curve) is not None}
    positive = literal(class_names(result.rule)[0])
    ax = prepared(ax, "Predicted probability", f"Observed share of {positive}")
    ax.plot([1e-9, 1], [1e-9, 1], **GUIDE)
    legend: Legend = []
    for (name, curve), colour in zip(curves.items(), cycle([BLUE, ORANGE, *MORE_COLOURS])):
        predicted, observed, low, high = curve.to_numpy().T
        (line,) = ax.plot(predicted, observed, color=colour, linewidth=2)
        if len(curve) > 1:
            ax.fill_between(predicted, low, high, color=colour, alpha=0.15, linewidth=0)
        else:  # every sample has the same risk
            line.set_marker("o")
            ax.vlines(predicted, low, high, color=colour)
        legend.append((line, literal(name)))
    if by is not None or len(legend) > 1:
        add_legend(ax, legend, loc="best", title=by and literal(quoted(by)), alignment="left")
    _fit_to_risks(ax, pd.concat(curves.values()), result.overall)
    return ax


def plot_decision_curve(result: Performance, ax: Axes | None = None) -> Axes:
    """Net benefit, beside that of treating all, treating none, and the compared rules."""
    _check_both_classes(result, "plot_decision_curve")
    ax = prepared(ax, "Risk from which one would treat", "Net benefit")
    overall, end = result.overall, highest_threshold(result.overall)
    # One row past the end takes each line to the edge.
    curve = result.decision_curve.iloc[: result.decision_curve.index.searchsorted(end) + 1]
    ax.fill_between(curve.index, curve["low"], curve["high"], color=BLUE, alpha=0.15, linewidth=0)
    own: dict[str, Any] = {"color": BLUE, "linewidth": 2, "zorder": 3}
    lines = [(next(iter(cohorts_of(result))), curve["net_benefit"], own)]
    for (name, other), style in zip(overall.others.items(), rival_styles(), strict=False):
        lines.append((quoted(name), other.decision_curve["net_benefit"].loc[curve.index], style))
    lines.append(("Treat all", curve["treat_all"], {"color": GREY, "linewidth": 1.3}))
    lines.append(("Treat none", curve["treat_none"], {"color": INK, "linewidth": 1}))
    legend = [(ax.plot(benefit, **style)[0], literal(name)) for name, benefit, style in lines]
    add_legend(ax, legend, **ABOVE | {"ncols": 2, "handlelength": 2})
    # No rule can do better than to find every positive for free.
    most = overall.positives / overall.samples
    ax.set(xlim=(0, end), ylim=(-0.2 * most, 1.08 * most))
    ax.locator_params(nbins=7, steps=[1, 2, 5, 10])
    in_percent(ax.xaxis)
    return ax


def _check_both_classes(result: Performance, user: str) -> None:
    check_result(result, user)
    if not result.overall.rarer:
        raise InputError(f"{user} needs samples of both classes, and these are all of one.")


def _subgroups(result: Performance, by: str) -> dict[str, Measured]:
    parts = {
        quoted(value) + " *" * part.small: part
        for (column, value), part in result.by_subgroup.items()
        if column == by
    }
    if not parts:
        known = list(dict.fromkeys(column for column, _ in result.by_subgroup))
        offer = f"Choose from {listing(known)}" if known else "Pass by= to validate or evaluate"
        raise InputError(f"The result has no subgroups by {by!r}. {offer}.")
    return parts


def _fit_to_risks(ax: Axes, curves: pd.DataFrame, overall: Measured) -> None:
    """Give both axes the range of the risks. A rare outcome's would crowd a corner without logs."""
    prevalence = overall.positives / overall.samples
    top = min(1.15 * curves[["predicted", "observed"]].to_numpy().max(), 1)
    top = max(top, curves["high"].min())
    limits = -0.02 * top, 1.02 * top
    if 0 < prevalence < RARE:
        lowest = max(curves[["predicted", "observed"]].to_numpy().min(), prevalence / 30)
        limits = min(lowest / 1.5, top / 10), 1.2 * top
        ax.set(xscale="log", yscale="log", xlabel=f"{ax.get_xlabel()} (log scales)")
        ax.locator_params(subs=(1, 3) if limits[1] < 1000 * limits[0] else (1,))
        ax.minorticks_off()
    ax.set(xlim=limits, ylim=limits)
    in_percent(ax.xaxis, ax.yaxis)
