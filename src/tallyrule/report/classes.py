"""Plots for several classes, and for ordered ones."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from tallyrule.measures.scored import LEAST_RISK
from tallyrule.report.axes import BLUE, INK, SHORT, name_rows, prepared
from tallyrule.report.marks import box_diagonal, draw_cells, draw_spreads
from tallyrule.report.results import is_evaluation
from tallyrule.report.views import View, view_for
from tallyrule.validation.performance import Performance

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_confusion(result: Performance, ax: Axes | None = None) -> Axes:
    """How many samples of each class were given each class, shaded by their share of the row."""
    view = view_for("confusion", result)
    ax, counts = prepared(ax, "Predicted", "Observed"), result.confusion
    names = [view.name(key) for key in view.questions]
    shares = counts.div(counts.sum(axis=1).clip(lower=1e-9), axis=0)
    # Long names would not fit under the columns, so those go by number.
    if numbered := max(map(len, names)) > SHORT:
        shares.columns = [str(number + 1) for number in range(len(names))]
        names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    level = numbered or max(map(len, names)) * len(names) <= 32
    draw_cells(ax, shares, 1, lambda i, j: f"{counts.iat[i, j]:,.0f}", slanted=not level)
    name_rows(ax, names, [False] * len(names))
    box_diagonal(ax, len(names))
    return ax


def draw_totals(view: View, ax: Axes | None) -> Axes:
    """The totals in each of ordered classes, with the cuts between them."""
    result, whole = view.result, view.result.rule.style.whole
    label, answers = "Total" if whole else "Score", result.overall.predictions
    scores = answers.score
    if is_evaluation(result):
        label, scores = f"Held-out {label.lower()}, on the card's scale", _on_the_cards_scale(view)
    ax = prepared(ax, label, "Observed")
    rows = np.flatnonzero(answers.counts)
    centiles = [np.percentile(scores[answers.truth.codes == k], [5, 25, 50, 75, 95]) for k in rows]
    draw_spreads(ax, rows, np.array(centiles), BLUE)
    for cut in (cut for cut in view.outcome.cuts if scores.min() < cut <= scores.max()):
        ax.axvline(np.ceil(cut) - 0.5 if whole else cut, color=INK, linewidth=1, linestyle="--")
    ax.locator_params("x", integer=whole, min_n_ticks=1, steps=[1, 2, 5, 10])
    names = [view.name(key) for key in view.questions]
    name_rows(ax, names, [False] * len(names))
    return ax


def _on_the_cards_scale(view: View) -> np.ndarray:
    """Each fold's rule has totals of its own, so they are matched to the card's by probability."""
    answers, card = view.result.overall.predictions, view.outcome
    if not (card.slope and view.result.rule.terms):  # the card then has no scale
        return answers.score
    up_to = answers.risks().cumsum(axis=1)[:, :-1].clip(LEAST_RISK, 1 - LEAST_RISK)
    return np.mean(card.midpoints) - special.logit(up_to).mean(axis=1) / card.slope
