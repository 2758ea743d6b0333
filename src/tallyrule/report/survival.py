"""Kaplan-Meier curves by risk group, over the numbers at risk."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from tallyrule.report.axes import (
    ABOVE,
    GREY,
    Legend,
    add_legend,
    in_percent,
    literal,
    prepared,
    rising_colours,
)
from tallyrule.report.views import view_for
from tallyrule.validation.performance import Performance

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LINE, _UNDER_AXIS = 14, 42  # in points
_PREDICTED: dict[str, Any] = {"marker": "D", "mfc": "white", "mew": 1.5, "ms": 6, "ls": "none"}


def plot_survival(result: Performance, ax: Axes | None = None) -> Axes:
    """Each risk group's Kaplan-Meier curve with its 95% band, and what the rule predicted.

    The numbers at risk go under the axis, for which `layout="constrained"` makes room.
    """
    outcome = view_for("survival", result).outcome
    event = "the event" if outcome.event == "event" else literal(outcome.event, 60, line=30)
    ax = prepared(ax, literal((outcome.time_unit or "time").capitalize()), f"Free of {event}")
    curves, colours = result.survival_curves, group_colours(result)
    legend: Legend = []
    for group, colour in colours.items():
        curve, predicted = curves.loc[group], result.risk_groups.loc[group, "predicted"].dropna()
        band = curve.index, curve["low"], curve["high"]
        ax.fill_between(*band, step="post", color=colour, alpha=0.13, linewidth=0)
        (line,) = ax.step(curve.index, curve["survival"], where="post", color=colour, linewidth=1.8)
        ax.plot(predicted.index, 1 - predicted, color=colour, zorder=3, **_PREDICTED)
        legend.append((line, literal(group)))
    if result.risk_groups["predicted"].notna().any():
        legend.append((ax.plot([], [], color=GREY, **_PREDICTED)[0], "Predicted"))
    for horizon in result.overall.predictions.horizons:
        ax.axvline(horizon, color=GREY, linewidth=0.8, linestyle=":", zorder=1)
    add_legend(ax, legend, **ABOVE | {"ncols": 4})
    _numbers_at_risk(ax, result.at_risk["at_risk"].unstack(sort=False), colours)
    end = curves.index.get_level_values("time").max() or 1
    # Where events are rare, the whole scale would flatten the curves against the top.
    lowest = min(curves["low"].min(), 1 - result.risk_groups["predicted"].fillna(0).max())
    reach = 1 if lowest < 0.6 else 1 - lowest or 1
    ax.set(xlim=(-0.03 * end, 1.02 * end), ylim=(1 - 1.03 * reach, 1 + 0.03 * reach))
    ax.locator_params("y", nbins=7, steps=[1, 2, 5, 10])
    in_percent(ax.yaxis)
    return ax


def group_colours(result: Performance) -> dict[str, Any]:
    """For the groups that have samples, from the lowest risk."""
    groups = result.risk_groups.index.unique("group")
    return dict(zip(groups, rising_colours(len(groups)), strict=True))


def _numbers_at_risk(ax: Axes, counts: pd.DataFrame, colours: dict[str, Any]) -> None:
    def write(text: str, row: int, time: float | None = None, **style: Any) -> None:
        under = ax.transAxes if time is None else ax.get_xaxis_transform()
        shift = -8 * (time is None), -_UNDER_AXIS - _LINE * row
        style |= {"ha": "right" if time is None else "center", "va": "center", "size": 9}
        ax.annotate(text, (time or 0, 0), shift, under, "offset points", **style)

    ax.set_xticks(counts.columns)
    write("At risk", 0, weight="bold")
    for row, (group, colour) in enumerate(colours.items(), 1):
        write(literal(group), row, color=colour)
        for time, count in counts.loc[group].items():
            write(f"{count:,.0f}", row, time)
