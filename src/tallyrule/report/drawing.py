"""A figure in the house style, and its bytes."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from tallyrule.errors import silenced
from tallyrule.report.axes import GREY, INK

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

HALF, FULL, TALL = 4.7, 9.6, 3.7  # in inches
DPI = 300

_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "text.color": INK,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "figure.constrained_layout.wspace": 0.06,
    "pdf.fonttype": 42,  # TrueType, since journals refuse Type 3 fonts
    "svg.fonttype": "none",  # the browser sets the text, and has fonts for every script
    "svg.hashsalt": "tallyrule",  # the same result gives the same page
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": None}


class Drawing(NamedTuple):
    """A figure that is yet to be drawn. Its `plots` stand side by side."""

    plots: Sequence[Callable[[Axes], Axes]]
    width: float = HALF
    height: float = TALL
    shared: bool = True  # whether they have the same rows

    def as_svg(self) -> bytes:
        with house_style():
            return saved(self.drawn(), "svg")

    def drawn(self) -> Figure:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(self.width, self.height), layout="constrained")
        panels = figure.subplots(1, len(self.plots), sharey=self.shared, squeeze=False)[0]
        for plot, ax in zip(self.plots, panels, strict=True):
            plot(ax)
        return figure


@contextmanager
def house_style() -> Iterator[None]:
    """The same look whatever the user's own settings of matplotlib are."""
    from matplotlib import style

    lacking_glyphs = "Glyph .* missing|Matplotlib currently does not support"
    with style.context(["default", _STYLE]), silenced(lacking_glyphs):
        yield


def saved(figure: Figure, form: str) -> bytes:
    from matplotlib.backend_bases import get_registered_canvas_class

    # `savefig` would draw the whole figure twice, the first time only to lay it out.
    canvas, stream = get_registered_canvas_class(form)(figure), io.BytesIO()
    figure.set_dpi(DPI)
    getattr(canvas, f"print_{form}")(stream, metadata=_UNDATED[form])
    return stream.getvalue()


def not_in_the_font(figure: Figure) -> set[str]:
    from matplotlib import font_manager, text

    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    used = "".join(label.get_text() for label in figure.findobj(text.Text))
    return {character for character in set(used) if not font.get_char_index(ord(character))}
