"""Read how long each sample was followed, and whether that ended with the event."""

import re

import numpy as np
import pandas as pd

from tallyrule.names import spaced
from tallyrule.tables.columns.screening import non_predictors
from tallyrule.tables.labels.column import Labels, OutcomeColumn
from tallyrule.tables.labels.events import events_of
from tallyrule.tables.labels.labelling import Labelling
from tallyrule.tables.layout.grid import Grid

_HOURS_IN = {"hours": 1, "days": 24, "weeks": 7 * 24, "months": 365.25 * 2, "years": 365.25 * 24}
_SHORT_UNITS = {"h": "hours", "d": "days", "mo": "months", "y": "years", "yr": "years"}
_UNIT_IN_NAME = re.compile(r"(?<!\d )\b(hours|days|weeks|months|years)\b")
_DIGITS_OF_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d")
_DATES_FROM = 10_000  # a spreadsheet's dates since 1927 are numbers above this


def follow_up(time: OutcomeColumn, event: OutcomeColumn, labelling: Labelling) -> Labels:
    times, unit = _times(time), _plural(time.entry.unit)
    # What a file says of its durations is no guess, so --time-unit asks for another unit.
    if unit in _HOURS_IN and (asked := _plural(labelling.time_unit)) in _HOURS_IN:
        times = _converted(times, time, unit, asked)
    unit = _plural(labelling.time_unit or unit or _unit_named(time))
    if unit and (wanted := _plural(labelling.rules_unit)):
        times, unit = _converted(times, time, unit, wanted), wanted
    events, name = events_of(event, labelling.positive, ~np.isnan(times))
    frame = pd.DataFrame({"time": time.series(times), "event": event.series(events)})
    frame.attrs = {"event": name, "time_unit": unit}
    return Labels(frame)


def _times(column: OutcomeColumn) -> np.ndarray:
    alone = column.grid.take_columns([column.position])
    if _holds_dates(alone):
        row = int(alone.kinds[:, 0].argmin())
        raise column.error(
            f"holds dates, such as {column.place(row)}. For --time, subtract the date on which "
            "each sample's follow-up began, to get a number such as of days."
        )
    times = column.numbers()
    if (rows := np.flatnonzero(times < 0)).size:
        more = f" and {len(rows) - 1:,} more" * (len(rows) > 1)
        raise column.error(
            f"has a negative time: {column.place(rows[0])}{more}. Correct it, or give "
            f"{column.as_missing(alone.cell(rows[0], 0))} if that means no value."
        )
    if not (times > 0).any():
        raise column.error("has no time above 0. For --time, give the length of follow-up.")
    return times


def _holds_dates(alone: Grid) -> bool:
    """As text, as a spreadsheet's serial numbers, or as numbers such as 20240131."""
    numbers = alone.numbers[~np.isnan(alone.numbers)]
    if len(numbers) and all(_DIGITS_OF_DATE.fullmatch(f"{number:.0f}") for number in numbers):
        return True
    return not (numbers < _DATES_FROM).any() and non_predictors(alone) == {0: "dates"}


def _unit_named(column: OutcomeColumn) -> str | None:
    units = set(_UNIT_IN_NAME.findall(spaced(f"{column.name} {column.entry.label or ''}").lower()))
    if len(units) != 1:
        return None
    column.note(f"Took {column.name!r} to be in {min(units)}. If it is not, give --time-unit.")
    return min(units)


def _plural(unit: str | None) -> str | None:
    """One spelling for the usual units. Any other stays as it is."""
    stem = (unit or "").lower().removesuffix("s")
    return _SHORT_UNITS.get(stem, f"{stem}s" if f"{stem}s" in _HOURS_IN else unit)


def _converted(times: np.ndarray, column: OutcomeColumn, unit: str, wanted: str) -> np.ndarray:
    if unit == wanted:
        return times
    if not {unit, wanted} <= _HOURS_IN.keys():
        raise column.error(
            f"is in {unit}, but the rule's times are in {wanted}. Convert it, or give --time-unit "
            f"{wanted!r} if they are the same."
        )
    column.note(f"Converted {column.name!r} from {unit} to {wanted}.")
    return times * _HOURS_IN[unit] / _HOURS_IN[wanted]
