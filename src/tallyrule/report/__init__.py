"""An Evaluation as one HTML page, and its figures one by one."""

from tallyrule.report.figures import (
    plot_baselines,
    plot_calibration,
    plot_permutations,
    plot_roc,
    plot_scores,
    plot_sizes,
    plot_stability,
)
from tallyrule.report.page import write_report

__all__ = [
    "plot_baselines",
    "plot_calibration",
    "plot_permutations",
    "plot_roc",
    "plot_scores",
    "plot_sizes",
    "plot_stability",
    "write_report",
]
