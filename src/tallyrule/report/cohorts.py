"""Plots of an Evaluation's terms and cohorts. Each draws on `ax`, or on pyplot's current axes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tallyrule.errors import InputError
from tallyrule.report.axes import (
    ABOVE,
    BLUE,
    INK,
    ORANGE,
    add_legend,
    literal,
    name_rows,
    prepared,
)
from tallyrule.report.marks import box_diagonal, draw_cells, draw_shades, draw_spreads
from tallyrule.report.results import check_evaluation
from tallyrule.rule.outcome import TwoClasses

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from tallyrule.evaluation import Evaluation

MOST_COHORTS = 20  # with more, the figures in the cells do not fit


def plot_transfer(result: Evaluation, ax: Axes | None = None) -> Axes:
    """How a rule from one cohort does in each other, above a rule from all the others."""
    table = _table(result, "transfer", "plot_transfer", "cohorts")
    suite = result.overall.suite
    table = pd.concat([table, result.cohorts[suite.leading].to_frame("All the others").T])
    ax = prepared(ax, "Tested on", "Trained on")
    draw_cells(ax, table - suite.chance, 1 - suite.chance, lambda i, j: f"{table.iat[i, j]:z.2f}")
    name_rows(ax, table.index.tolist(), [False] * (len(table) - 1) + [True])
    ax.axhline(len(table) - 1.5, color="white", linewidth=3, zorder=0.5)
    box_diagonal(ax, len(table.columns))
    return ax


def plot_term_effects(result: Evaluation, ax: Axes | None = None) -> Axes:
    """The AUC of each term alone in each cohort. A star marks a p-value under 0.05."""
    effects = _table(result, "term_effects", "plot_term_effects", "terms")
    auc, clear = _by_cohort(effects["auc"]), _by_cohort(effects["p_value"] < 0.05)
    ax = prepared(ax, "", "")
    draw_cells(ax, auc - 0.5, 0.35, lambda i, j: f"{auc.iat[i, j]:.2f}{'*' * int(clear.iat[i, j])}")
    _name_terms(ax, result, auc.index)
    return ax


def plot_term_prevalence(result: Evaluation, ax: Axes | None = None) -> Axes:
    """In what percentage of positive, and of negative, samples each term is present."""
    effects = _table(result, "term_effects", "plot_term_prevalence", "terms")
    ours, theirs = (100 * _by_cohort(effects[f"prevalence_{s}"]) for s in ("positive", "negative"))
    ax = prepared(ax, "", "")
    draw_cells(ax, ours - theirs, 70, lambda i, j: f"{ours.iat[i, j]:.0f} | {theirs.iat[i, j]:.0f}")
    _name_terms(ax, result, ours.index)
    return ax


def plot_heat_map(result: Evaluation, ax: Axes | None = None) -> Axes:
    """Each term's standard score across the samples, ordered by class, cohort and total."""
    table = _table(result, "heat_map", "plot_heat_map", "terms")
    ax = prepared(ax, "", "")
    image = draw_shades(ax, table.T, 2.5)
    ax.figure.colorbar(image, ax=ax, label="Standard score", fraction=0.03, pad=0.01)
    _name_terms(ax, result, table.columns)
    places = table.index.to_frame(index=False).assign(place=np.arange(len(table)))
    blocks = places.groupby(["class", "cohort"], sort=False)["place"]
    for start in blocks.min().iloc[1:]:
        ax.axvline(start - 0.5, color=INK, linewidth=0.4)
    ax.set_xticks([])
    if 0 < len(result.cohorts) <= MOST_COHORTS:
        names = [literal(cohort) for _, cohort in blocks.mean().index]
        ax.set_xticks(blocks.mean(), names, rotation=90, fontsize=8)
    for label, part in places.groupby("class", sort=False)["place"]:
        ax.axvline(part.min() - 0.5, color=INK, linewidth=1.5)
        above = ax.get_xaxis_transform()
        ax.text(part.mean(), 1.01, literal(label), transform=above, ha="center", va="bottom")
    return ax


def plot_abundances(result: Evaluation, ax: Axes | None = None) -> Axes:
    """Each term's abundance in each class: median, quartiles, and 5th to 95th centile."""
    table = _table(result, "term_abundances", "plot_abundances", "terms that read abundances")
    abundances = result.rule.abundances
    unit = "fraction" if abundances and abundances.proportions else result.rule.unit
    ax = prepared(ax, "Abundance" + f" ({unit})" * (unit != "abundance"), "")
    terms, legend = table.index.unique("term"), []
    for label, colour, shift in (
        (result.rule.positive, BLUE, -0.18),
        (result.rule.negative, ORANGE, 0.18),
    ):
        part, rows = table.xs(str(label), level="class"), np.arange(len(terms)) + shift
        bars = draw_spreads(ax, rows, part.to_numpy(), colour)
        legend.append((bars, literal(str(label))))
    seen = table.to_numpy()[table.to_numpy() > 0]
    # The axis is linear below the least value, so that zero has a place.
    least = 10 ** np.floor(np.log10(seen.min())) if len(seen) else 1
    ax.set_xscale("symlog", linthresh=least, linscale=0.5)
    ax.set_xlim(-0.2 * least, 1.5 * seen.max(initial=least))
    ax.xaxis.set_major_formatter(lambda value, _: f"{value:g}")
    _name_terms(ax, result, terms)
    add_legend(ax, legend, **ABOVE)
    return ax


def _table(result: Evaluation, name: str, user: str, needed: str) -> pd.DataFrame:
    check_evaluation(result, user)
    if name != "transfer" and not isinstance(outcome := result.rule.outcome, TwoClasses):
        raise InputError(f"{user} compares two classes, so it does not apply to {outcome.noun}.")
    if (table := getattr(result, name)).empty:
        raise InputError(f"{user} needs an evaluation with {needed}, and this one has none.")
    return table


def _by_cohort(values: pd.Series) -> pd.DataFrame:
    """Terms × cohorts, both in the order that they came in."""
    terms = values.index.unique("term")
    cells = values.to_numpy().reshape(len(terms), -1)
    return pd.DataFrame(cells, terms, values.index.get_level_values("cohort")[: cells.shape[1]])


def _name_terms(ax: Axes, result: Evaluation, terms: pd.Index) -> None:
    points = result.term_effects["points"].groupby("term").first()
    names = [f"{term}  {points[term]:+}".replace("  -", "  −") for term in terms]
    name_rows(ax, names, [False] * len(names))
