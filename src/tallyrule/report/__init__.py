"""A Validation or an Evaluation as one HTML page, and its figures and tables one by one.

Importing this loads neither matplotlib nor a solver. Each is loaded where it is first needed.
"""

from tallyrule.report.calibration import plot_calibration
from tallyrule.report.classes import plot_confusion
from tallyrule.report.cohorts import (
    plot_abundances,
    plot_heat_map,
    plot_term_effects,
    plot_term_prevalence,
    plot_transfer,
)
from tallyrule.report.figures import write_figures
from tallyrule.report.learning import plot_baselines, plot_permutations, plot_sizes, plot_stability
from tallyrule.report.page import write_report
from tallyrule.report.performance import plot_decision_curve, plot_roc, plot_scores
from tallyrule.report.subgroups import plot_subgroups
from tallyrule.report.survival import plot_survival
from tallyrule.report.tables import write_tables

__all__ = [
    "plot_abundances",
    "plot_baselines",
    "plot_calibration",
    "plot_confusion",
    "plot_decision_curve",
    "plot_heat_map",
    "plot_permutations",
    "plot_roc",
    "plot_scores",
    "plot_sizes",
    "plot_stability",
    "plot_subgroups",
    "plot_survival",
    "plot_term_effects",
    "plot_term_prevalence",
    "plot_transfer",
    "write_figures",
    "write_report",
    "write_tables",
]
