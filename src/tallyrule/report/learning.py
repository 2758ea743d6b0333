"""Plots of how a rule was learned, which only an Evaluation has.

Each draws on `ax`, or on pyplot's current axes, and returns them. They import from `evaluation`
only once they hold its result, since that loads the solvers.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tallyrule.errors import InputError
from tallyrule.report.axes import (
    ABOVE,
    BLUE,
    GREY,
    GUIDE,
    INK,
    ORANGE,
    in_percent,
    literal,
    name_rows,
    prepared,
)
from tallyrule.report.results import check_evaluation
from tallyrule.report.views import view_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from tallyrule.evaluation import Evaluation

MAX_OWN_COLUMNS, MAX_OTHER_COLUMNS = 30, 8


def plot_stability(result: Evaluation, ax: Axes | None = None) -> Axes:
    """How often the folds chose the rule's columns (in bold) and their closest rivals."""
    check_evaluation(result, "plot_stability")
    from tallyrule.evaluation.wording import column_names

    ax = prepared(ax, "Share of folds that chose the column", "")
    table, names = shown_columns(result), column_names(result)
    favoured = view_of(result).favoured
    sides = (
        (table["for"], BLUE, f"Higher is for {literal(favoured)}"),
        (table["against"], ORANGE, "Higher is against"),
        (
            table["chosen"] - table["for"] - table["against"],
            GREY if favoured else BLUE,
            "Categories or gaps",
        ),
    )
    rows, left = np.arange(len(table)), np.zeros(len(table))
    for shares, colour, label in sides:
        if (shares > 1e-9).any():
            ax.barh(rows, shares, 0.66, left, color=colour, label=label)
            left = left + shares.to_numpy()
    name_rows(ax, [names[column] for column in table.index], table["in_rule"].tolist())
    ax.set_xlim(0, 1)
    in_percent(ax.xaxis)
    if left.any() and favoured:
        ax.legend(**ABOVE | {"loc": "lower right", "bbox_to_anchor": (1, 1)})
    return ax


def plot_sizes(result: Evaluation, ax: Axes | None = None) -> Axes:
    """The held-out leading measure, with its 95% interval, against the limit on terms."""
    from tallyrule.evaluation.wording import size_unit

    check_evaluation(result, "plot_sizes")
    ax = prepared(ax, f"Most {size_unit(result)} allowed", _held_out(result))
    sizes, suite = result.sizes, result.overall.suite
    ax.axhline(suite.chance, **GUIDE)
    ax.fill_between(sizes.index, sizes["low"], sizes["high"], color=BLUE, alpha=0.15, linewidth=0)
    ax.plot(sizes.index, sizes[suite.leading], "o-", color=BLUE, markersize=4)
    if (own := len(result.rule.columns if result.rule.style.banded else result.rule.terms)) > 0:
        ax.axvline(own, color=INK, linewidth=1, linestyle=":", label=f"This rule has {own}")
        ax.legend(**ABOVE)
    ax.locator_params("x", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    ax.set_ylim(min(suite.chance - 0.05, sizes["low"].min() - 0.02), 1.01)
    return ax


def plot_baselines(result: Evaluation, ax: Axes | None = None) -> Axes:
    """The leading measure of the rule and of other models, held out, with 95% intervals."""
    check_evaluation(result, "plot_baselines")
    from tallyrule.evaluation.wording import MODELS

    ax, chance = prepared(ax, _held_out(result), ""), result.overall.suite.chance
    table = result.baselines[[result.overall.suite.leading + end for end in ("", "_low", "_high")]]
    ax.axvline(chance, **GUIDE)
    lowest = chance - 0.05
    for row, (model, value, low, high) in enumerate(table.itertuples()):
        colour = BLUE if model == "rule" else INK
        if model not in ("majority", "null"):  # which are at chance by definition
            ax.hlines(row, low, high, color=colour)
            lowest = min(lowest, low - 0.02)
        ax.plot(value, row, "o", color=colour)
        above: dict[str, Any] = {"xytext": (0, 7), "textcoords": "offset points", "ha": "center"}
        ax.annotate(f"{value:z.2f}", (value, row), color=colour, **above)
    ax.set_yticks(range(len(table)), [MODELS[model] for model in table.index])
    ax.tick_params(axis="y", length=0)
    ax.set(xlim=(lowest, 1.02), ylim=(len(table) - 0.5, -0.7))
    return ax


def plot_permutations(result: Evaluation, ax: Axes | None = None) -> Axes:
    """The leading measure on shuffled labels, beside that on the real ones."""
    check_evaluation(result, "plot_permutations")
    if result.p_value is None:
        raise InputError("There was no permutation test. Evaluate with permutations=99 or more.")
    ax, suite = prepared(ax, _held_out(result), "Runs"), result.overall.suite
    real, shuffled = result.overall.lead.estimate, result.shuffled_aucs
    edges = np.linspace(1 - suite.span(suite.leading), 1, 51)
    ax.hist(shuffled, edges.tolist(), color=GREY, label="Shuffled")
    ax.axvline(real, color=BLUE, linewidth=2, label="Real labels")
    ax.set_xlim(min(suite.chance - 0.2, real - 0.03, shuffled.min() - 0.03), 1.01)
    ax.locator_params("y", integer=True)
    ax.legend(**ABOVE)
    return ax


def _held_out(result: Evaluation) -> str:
    return f"Held-out {result.judge.lead}"


def shown_columns(result: Evaluation) -> pd.DataFrame:
    """The rows of the stability table that fit in a figure."""
    table = result.stability
    own, others = table[table["in_rule"]], table[~table["in_rule"]]
    return pd.concat([own.head(MAX_OWN_COLUMNS), others.head(MAX_OTHER_COLUMNS)])
