"""What all the plots share: colours, percentages, legends, and users' names as plain text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

# The card's blue and orange, which people with any common colour blindness can tell apart.
BLUE, ORANGE, GREY, INK = "#3577b8", "#c25e1b", "#8b93a1", "#1c2430"
MORE_COLOURS = "#1b8a6b", "#a3488f", "#b8900f", INK
COLOURS = BLUE, ORANGE, *MORE_COLOURS
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 1, "linestyle": "--", "zorder": 1}

# A legend over the axes, where it hides no data.
ABOVE: dict[str, Any] = {
    "frameon": False,
    "loc": "lower center",
    "bbox_to_anchor": (0.5, 1),
    "ncols": 3,
    "borderaxespad": 0.1,
    "handlelength": 1.3,
}
BESIDE: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (1.02, 0.5)}
MOST_INSIDE = 5  # names in a legend within the axes
SHORT, LONG = 20, 46  # the most characters of a name in a legend, and beside a row

Legend = list[tuple[Any, str]]  # what was drawn, and its label


def prepared(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # which starts a window system, so only when needed

        ax = pyplot.gca()
    ax.spines[["top", "right"]].set_visible(False)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    return ax


def in_percent(*axes: Axis) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda share, _: f"{round(100 * share, 8):zg}%")


def name_rows(ax: Axes, names: Sequence[str], bold: Sequence[bool]) -> None:
    """Label rows 0, 1, 2 and so on, from the top down."""
    ax.set_yticks(range(len(names)), [literal(name, LONG) for name in names])
    for tick, stressed in zip(ax.yaxis.get_major_ticks(), bold, strict=True):
        tick.label1.set_fontweight("bold" if stressed else "normal")
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)


def add_legend(ax: Axes, entries: Legend, **place: Any) -> None:
    # Left to collect the labels itself, matplotlib would drop those that start with an underscore.
    ax.legend(*zip(*entries, strict=True), **{"frameon": False} | place)


def crowded(names: Sequence[str]) -> bool:
    """Whether a figure with these names needs the page's whole width."""
    return len(names) > MOST_INSIDE or any(len(name) > SHORT for name in names)


def line_styles() -> Iterator[dict[str, Any]]:
    """Each colour in turn, and then each again with dashes."""
    for dashes in cycle(["-", "--", ":", "-."]):
        yield from ({"color": colour, "linewidth": 2, "linestyle": dashes} for colour in COLOURS)


def rising_colours(count: int) -> list[Any]:
    """From blue for the lowest of so many groups to orange for the highest."""
    from matplotlib.colors import LinearSegmentedColormap

    scale = LinearSegmentedColormap.from_list("rising", [BLUE, "#1b8a6b", INK, "#a3488f", ORANGE])
    return [scale(k / max(count - 1, 1)) for k in range(count)]


def rival_styles() -> Iterator[dict[str, Any]]:
    """Lines for the compared rules, which differ without colour too."""
    for colour, dashes in zip(cycle(MORE_COLOURS), cycle([(4, 1.5), (1, 1.2), (5, 1.5, 1, 1.5)])):
        yield {"color": colour, "dashes": dashes, "linewidth": 1.5}


def literal(text: str, width: int = SHORT, line: int | None = None) -> str:
    """A user's name, cut in the middle if it is long, and with no dollar sign read as TeX.

    `line` is the length at which to wrap it.
    """
    if len(text) > width:
        text = f"{text[: width // 2]}…{text[1 - width // 2 :]}"
    return (textwrap.fill(text, line) if line else text).replace("$", r"\$")
