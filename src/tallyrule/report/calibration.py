"""Observed against predicted: risks, the probabilities of classes, or a number."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pandas as pd

from tallyrule.errors import InputError, listing
from tallyrule.measures.net_benefit import RARE
from tallyrule.report.axes import (
    ABOVE,
    BLUE,
    COLOURS,
    GREY,
    GUIDE,
    LONG,
    SHORT,
    Legend,
    add_legend,
    in_percent,
    line_styles,
    literal,
    prepared,
)
from tallyrule.report.survival import group_colours
from tallyrule.report.views import NumberView, SeveralView, SurvivalView, View, view_for
from tallyrule.rule.names import quoted
from tallyrule.validation.measured import Measured
from tallyrule.validation.performance import Performance

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_DOTS = 1000


def plot_calibration(
    result: Performance,
    ax: Axes | None = None,
    *,
    by: str | None = None,
    horizon: float | None = None,
    classes: Any = None,
) -> Axes:
    """Observed against predicted, as a smooth curve with its 95% band, or for a number as means.

    `by` names a column of the result's subgroups, to draw a curve for each of its values.
    `horizon` is by default the last that has risks, and `classes` are by default all.
    """
    view = view_for("calibration", result)
    keys = [key for key in view.asked(horizon, classes) if len(_curve(view, result.overall, key))]
    if not keys:
        raise InputError("The rule has no probabilities to plot. Give it some with recalibrate.")
    if not (by_class := isinstance(view, SeveralView)):
        keys = keys[-1:]
    parts = view.cohorts if by is None else _subgroups(result, by)
    curves = [
        (_label(view.name(key) * (len(keys) > 1), name, by), curve)
        for key in keys
        for name, part in parts.items()
        if len(curve := _curve(view, part, key))
    ]
    drawn = pd.concat(curve for _, curve in curves)
    place: dict[str, Any] = {
        "loc": "best",
        "title": by and literal(quoted(by)),
        "alignment": "left",
    }
    if isinstance(view, NumberView):
        ax, legend = _draw_numbers(view, ax, curves, dots=by is None)
    else:
        ax = prepared(ax, f"Predicted {view.forecast}", view.observed(keys[0]))
        ax.plot([1e-9, 1], [1e-9, 1], **GUIDE)
        if isinstance(view, SurvivalView) and by is None:
            _draw_curves(ax, curves, [{"color": GREY, "linewidth": 2}])
            legend, groups = _draw_groups(view, ax, keys[0])
            across = 3 if all(len(name) <= 12 for _, name in legend) else 2
            drawn = pd.concat([drawn, groups])
            place = ABOVE | {"ncols": across, "columnspacing": 1, "handlelength": 0.6}
        else:
            legend = _draw_curves(ax, curves, line_styles())
        _fit_to_risks(ax, drawn, max(map(view.prevalence, keys)))
    if by_class and len(keys) == 1:
        ax.set_title(literal(view.name(keys[0]), 54, line=20), size="medium")
    if by is not None or len(legend) > 1:
        add_legend(ax, legend, **place)
    return ax


def _curve(view: View, part: Measured, key: Any) -> pd.DataFrame:
    return view.rows(part, "calibration_curve", key)


def _label(question: str, part: str, by: str | None) -> str:
    if question and by is None:
        return literal(question, LONG)
    return ", ".join(literal(name, SHORT) for name in (question, part) if name)


def _draw_curves(ax: Axes, curves: list[tuple[str, pd.DataFrame]], styles: Iterable[Any]) -> Legend:
    legend: Legend = []
    for (name, curve), style in zip(curves, styles, strict=False):
        predicted, observed, low, high = curve.to_numpy().T
        (line,) = ax.plot(predicted, observed, **style)
        if len(curve) > 1:
            ax.fill_between(predicted, low, high, color=style["color"], alpha=0.15, linewidth=0)
        else:  # every sample has the same risk
            line.set_marker("o")
            ax.vlines(predicted, low, high, color=style["color"])
        legend.append((line, name))
    return legend


def _draw_groups(view: View, ax: Axes, horizon: float) -> tuple[Legend, pd.DataFrame]:
    """Each risk group's Kaplan-Meier risk, at its mean predicted one."""
    groups = view.result.risk_groups.xs(horizon, level="horizon").dropna()
    colours, legend = group_colours(view.result), []
    for name, row in groups.iterrows():
        style: dict[str, Any] = {"color": colours[name], "zorder": 3}
        ax.vlines(row["predicted"], row["observed_low"], row["observed_high"], **style)
        (dot,) = ax.plot(row["predicted"], row["observed"], "o", mec="white", ms=8, **style)
        legend.append((dot, literal(name)))
    corner: dict[str, Any] = {"transform": ax.transAxes, "color": GREY, "style": "italic"}
    ax.text(0.03, 0.98, "Predicted too low", va="top", **corner)
    ax.text(0.98, 0.03, "Predicted too high", ha="right", **corner)
    return legend, groups.rename(columns={"observed_high": "high"})


def _draw_numbers(
    view: View, ax: Axes | None, curves: list[tuple[str, pd.DataFrame]], dots: bool
) -> tuple[Axes, Legend]:
    outcome, overall = view.outcome, view.result.overall
    name = literal(quoted(outcome.name) + f" ({outcome.unit})" * bool(outcome.unit), 30)
    ax, legend = prepared(ax, f"Predicted {name}", f"Observed {name}"), []
    if dots:
        # In cross-validation these are of the first repeat.
        shown = slice(0, overall.samples, math.ceil(overall.samples / MOST_DOTS))
        values = overall.predictions.called[shown], overall.predictions.truth.values[shown]
        ax.plot(*values, "o", color=BLUE, alpha=0.3, mew=0, ms=4)
    for number, (label, curve) in enumerate(curves):
        predicted, observed, low, high = curve.to_numpy().T
        colour = COLOURS[(number + dots) % len(COLOURS)]
        ax.vlines(predicted, low, high, color=colour, zorder=3)
        legend.append((ax.plot(predicted, observed, "o-", color=colour, ms=5)[0], label))
    limits = min(*ax.get_xlim(), *ax.get_ylim()), max(*ax.get_xlim(), *ax.get_ylim())
    ax.plot(limits, limits, **GUIDE)
    ax.set(xlim=limits, ylim=limits)
    return ax, legend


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


def _fit_to_risks(ax: Axes, curves: pd.DataFrame, prevalence: float) -> None:
    """Give both axes the range of the risks. A rare outcome's would crowd a corner without logs."""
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
