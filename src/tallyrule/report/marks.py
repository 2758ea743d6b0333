"""Marks that several plots draw: shaded cells, and the spread of some values."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tallyrule.report.axes import BLUE, INK, ORANGE, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SLANTED: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}


def draw_shades(ax: Axes, values: pd.DataFrame, reach: float) -> Any:
    """Blue above zero and orange below, at full strength from `reach` on."""
    from matplotlib.colors import LinearSegmentedColormap

    colours = LinearSegmentedColormap.from_list("signed", [ORANGE, "white", BLUE])
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    cells = values.to_numpy(float)
    return ax.imshow(cells, colours, aspect="auto", interpolation="none", vmin=-reach, vmax=reach)


def draw_cells(
    ax: Axes,
    values: pd.DataFrame,
    reach: float,
    text: Callable[[int, int], str],
    slanted: bool = True,
) -> None:
    draw_shades(ax, values, reach)
    size = min(9, 100 / len(values.columns))
    for row, column in np.argwhere(values.notna().to_numpy()).tolist():
        colour = "white" if abs(values.iat[row, column]) > 0.8 * reach else INK
        ax.text(column, row, text(row, column), ha="center", va="center", size=size, color=colour)
    ax.set_xticks(
        range(len(values.columns)),
        list(map(literal, values.columns)),
        **_SLANTED if slanted else {},
    )


def box_diagonal(ax: Axes, size: int) -> None:
    across, down = 0.47 * np.array([-1, 1, 1, -1]), 0.45 * np.array([-1, -1, 1, 1])
    for j in range(size):
        ax.fill(j + across, j + down, fill=False, ec=INK)


def draw_spreads(ax: Axes, rows: np.ndarray, centiles: np.ndarray, colour: str) -> Any:
    """Each row's 5th, 25th, 50th, 75th and 95th centile. Returns the bars, for a legend."""
    p5, p25, median, p75, p95 = centiles.T
    ax.hlines(rows, p5, p95, color=colour, linewidth=1)
    bars = ax.hlines(rows, p25, p75, color=colour, linewidth=6)
    ax.plot(median, rows, "o", color=colour, mfc="white", ms=5, clip_on=False)
    return bars
