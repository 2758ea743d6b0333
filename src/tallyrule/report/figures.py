"""Which figures a result has, and each of them as a file."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tallyrule.errors import listing, warn
from tallyrule.files import PathLike, make_folder, write_atomically
from tallyrule.report import cohorts, learning, performance
from tallyrule.report.axes import LONG, crowded
from tallyrule.report.calibration import plot_calibration
from tallyrule.report.classes import plot_confusion
from tallyrule.report.drawing import FULL, HALF, TALL, Drawing, house_style, not_in_the_font, saved
from tallyrule.report.results import check_result, is_evaluation
from tallyrule.report.subgroups import plot_subgroups
from tallyrule.report.survival import plot_survival
from tallyrule.report.views import SeveralView, View, view_of
from tallyrule.validation.performance import Performance

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from tallyrule.evaluation import Evaluation

ROW, LETTER, PANEL = 0.24, 0.08, 3.9  # in inches
ROWS_PER_PAGE = 40
MOST_CURVES = 4  # with more subgroups, their calibration curves hide each other
PANELS_PER_ROW = 4


def write_figures(result: Performance, folder: PathLike) -> list[Path]:
    """Write each figure of the report into `folder`, as PDF and as PNG, and return the paths."""
    check_result(result, "write_figures")
    folder, paths, lacking = make_folder(folder), [], set()
    with house_style():
        for name, drawing in drawings_of(result).items():
            figure = drawing.drawn()
            for form in ("pdf", "png"):
                paths.append(folder / f"{name}.{form}")
                write_atomically(paths[-1], saved(figure, form))
            lacking |= not_in_the_font(figure)
    if lacking:
        warn(
            f"The figures' font lacks {listing(sorted(lacking))}, so boxes stand in their place. "
            "Change those names, or call the plot functions with a font that has them."
        )
    return paths


def drawings_of(result: Performance) -> dict[str, Drawing]:
    """The figures that this result can fill, by names that hold none of the user's text."""
    view = view_of(result)
    drawings = _of_performance(view)
    if result.calibration_curve is not None and not isinstance(view, SeveralView):
        sizes = Counter(by for by, _ in result.by_subgroup)
        few = [by for by, size in sizes.items() if 1 < size <= MOST_CURVES]
        curves = [_of(result, plot_calibration, by=by) for by in few]
        drawings |= _numbered("calibration_by_subgroup", curves)
    drawings |= _numbered("subgroups", list(_forests(view)))
    if is_evaluation(result):
        of = partial(_of, result)
        if result.external and not view.overlaid:
            external = _of_performance(view_of(result.external))
            drawings |= {f"test_{name}": drawing for name, drawing in external.items()}
        drawings["sizes"] = of(learning.plot_sizes)
        drawings["baselines"] = of(learning.plot_baselines)
        if rows := len(learning.shown_columns(result)):
            drawings["stability"] = of(learning.plot_stability, FULL, 1 + ROW * rows)
        if result.p_value is not None:
            drawings["permutations"] = of(learning.plot_permutations)
        drawings |= _of_terms_and_cohorts(result)
    return drawings


def _of(
    result: Performance,
    plot: Callable[..., Axes],
    width: float = HALF,
    height: float = TALL,
    **options: Any,
) -> Drawing:
    return Drawing([partial(plot, result, **options)], width, height)


def _of_performance(view: View) -> dict[str, Drawing]:
    result, of = view.result, partial(_of, view.result)
    keys, names = view.questions, [view.name(key) for key in view.questions]
    width = FULL if crowded(names) else HALF
    height = max(TALL, 1 + 1.3 * ROW * len(names))
    drawings: dict[str, Drawing] = {}
    if "survival" in view.plots:
        groups = len(result.risk_groups.index.unique("group"))
        drawings["survival"] = of(plot_survival, FULL, TALL + ROW * (2 + groups))
    if "scores" in view.plots:
        drawings["scores"] = of(performance.plot_scores, width, height)
    if "roc" in view.plots and any(view.roc(result.overall, key) for key in keys):
        drawings["roc"] = of(performance.plot_roc, width, max(TALL, ROW * (1 + len(names))))
    if "confusion" in view.plots:
        drawings["confusion"] = of(plot_confusion, width, height)
    calibrated = [key for key in keys if len(view.rows(result.overall, "calibration_curve", key))]
    if isinstance(view, SeveralView):
        return drawings | _numbered("calibration", _panels(result, calibrated))
    if "decision_curve" in view.plots:
        for key in (key for key in keys if performance.has_benefit(view, key)):
            drawing = of(performance.plot_decision_curve, horizon=key)
            drawings[view.figure("decision_curve", key)] = drawing
    for key in calibrated:
        drawings[view.figure("calibration", key)] = of(plot_calibration, horizon=key)
    return drawings


def _panels(result: Performance, classes: list[str]) -> list[Drawing]:
    """Each class's calibration, in rows of much the same length."""
    rows = math.ceil(len(classes) / PANELS_PER_ROW)
    across = math.ceil(len(classes) / (rows or 1)) or 1
    plots = [partial(plot_calibration, result, classes=[name]) for name in classes]
    side = FULL / max(across, 3)
    parts = (plots[start : start + across] for start in range(0, len(plots), across))
    return [Drawing(part, side * len(part), side + 0.2, shared=False) for part in parts]


def _of_terms_and_cohorts(result: Evaluation) -> dict[str, Drawing]:
    terms, n_cohorts = len(result.heat_map.columns), len(result.cohorts)
    heights = {}
    if terms:
        heights["heat_map", cohorts.plot_heat_map] = 1.2 + ROW * terms + 1.2 * bool(n_cohorts)
    if shown := len(result.term_abundances):
        heights["term_abundances", cohorts.plot_abundances] = 1 + 0.8 * ROW * shown
    if 0 < n_cohorts <= cohorts.MOST_COHORTS:
        heights["transfer", cohorts.plot_transfer] = 2 + 1.3 * ROW * n_cohorts
        if terms:
            heights["term_effects", cohorts.plot_term_effects] = 1.6 + 1.2 * ROW * terms
        if terms and result.term_effects["prevalence_positive"].notna().any():
            heights["term_prevalence", cohorts.plot_term_prevalence] = 1.6 + 1.2 * ROW * terms
    return {
        name: Drawing([partial(plot, result)], FULL, height)
        for (name, plot), height in heights.items()
    }


def _forests(view: View) -> Iterator[Drawing]:
    """Forest plots that each fit on a page."""
    result, metrics = view.result, view.in_forests
    subgroups = list(result.by_subgroup.items())
    for start in range(0, len(subgroups), ROWS_PER_PAGE):
        page = replace(result, by_subgroup=dict(subgroups[start : start + ROWS_PER_PAGE]))
        plots = [partial(plot_subgroups, page, metric=metric) for metric in metrics]
        letters = min(max(len(by + value) for by, value in page.by_subgroup), LONG)
        width = min(1 + LETTER * letters + PANEL * len(plots), FULL)
        yield Drawing(plots, width, 1 + ROW * len(page.by_subgroup))


def _numbered(name: str, drawings: list[Drawing]) -> dict[str, Drawing]:
    return {name + f"_{n}" * (n > 1): drawing for n, drawing in enumerate(drawings, 1)}
