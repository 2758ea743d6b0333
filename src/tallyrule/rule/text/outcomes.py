"""Build a rule's outcome from the lines that say what a total means."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tallyrule.decimals import LARGEST
from tallyrule.rule.kinds import MAX_POINTS, Style
from tallyrule.rule.outcome import (
    Calibration,
    Number,
    OrderedClasses,
    Outcome,
    SeveralClasses,
    Survival,
    TwoClasses,
)
from tallyrule.rule.outcome.base import check_classes
from tallyrule.rule.text.declarations import Declarations
from tallyrule.rule.text.items import Item
from tallyrule.rule.text.tokens import Token


def outcome_of(said: Declarations, items: Sequence[Item], top: Token) -> Outcome:
    form = _FORMS[said.get("outcome", TwoClasses.type)]
    _refuse_what_does_not_apply(form, said, items)
    for key, example in form.required.items():
        if key not in said.settings:
            raise top.mistake(f"The rule has no `{key}:`. Add a line such as `{key}: {example}`.")
    said.check_companions(form.optional)
    outcome = form.build(said, items)
    for place, group in said.groups.values():
        with place.blamed("List a few groups, from the lowest risk to the highest."):
            outcome = replace(outcome, groups=(*outcome.groups, group))
    return outcome


def check_fit(outcome: Outcome, style: Style, said: Declarations, items: Sequence[Item]) -> None:
    """Whether the outcome suits the kind. The Rule would find the faults, but not their lines."""
    if isinstance(outcome, TwoClasses) and said.groups and not style.whole:
        place = next(iter(said.groups.values())).place
        raise place.mistake("Risk groups need whole totals, so a signature can have none.")
    if not isinstance(outcome, SeveralClasses):
        return
    if style.ticked:
        raise said.settings["kind"].place.mistake(
            "A checklist has one count, so it cannot tell several classes apart. Remove this line."
        )
    least = 0 if style.banded else -MAX_POINTS
    for item in items:
        if not all(least <= points <= MAX_POINTS for points in item.row):
            raise item.place.mistake(f"Points must be from {least} to {MAX_POINTS} in this kind.")
    if style.whole and any(start % 1 for start in outcome.starts):
        raise said.settings["start"].place.mistake(
            "Where points are whole, each class starts at a whole number. Round these, or write "
            "`kind: signature`."
        )


def _two_classes(said: Declarations, items: Sequence[Item]) -> TwoClasses:
    slope, midpoint = said.get("slope"), said.get("midpoint")
    if intercept := said.settings.get("intercept"):
        if midpoint is not None:
            raise intercept.place.mistake("`midpoint:` and `intercept:` do one job. Keep one.")
        midpoint = -intercept.value / slope
        if not abs(midpoint) < LARGEST:
            raise intercept.place.mistake("The intercept is too large for the slope. Check both.")
    calibration = Calibration(slope, midpoint) if slope else None
    classes = said.get("positive"), said.get("negative")
    with said.settings["negative"].place.blamed("Give each its own name."):
        return TwoClasses(*classes, said.get("threshold"), calibration)


def _survival(said: Declarations, items: Sequence[Item]) -> Survival:
    outcome = Survival(event=said.get("event", Survival.event), time_unit=said.get("time unit"))
    slope, form = said.get("slope"), "a line such as `horizon 5: survival 0.82`"
    if slope and not said.horizons:
        raise said.settings["slope"].place.mistake(f"`slope:` means nothing by itself. Add {form}.")
    for time, (place, share) in sorted(said.horizons.items()):
        if (share is None) != (slope is None):
            raise place.mistake(
                f"Risks need `slope:`, and each horizon needs its baseline survival, in {form}."
            )
        baseline = (*outcome.baseline, share) if slope else ()
        with place.blamed("Check the lines for the horizons."):
            horizons = (*outcome.horizons, time)
            outcome = replace(outcome, horizons=horizons, slope=slope, baseline=baseline)
    return replace(outcome, centre=said.get("centre", 0.0))


def _ordered(said: Declarations, items: Sequence[Item]) -> OrderedClasses:
    classes, remedy = _classes(said), "List them from the lowest class to the highest."
    with said.settings["cuts"].place.blamed(remedy):
        outcome = OrderedClasses(classes, said.get("cuts"), **_given(said, "name"))
    if "slope" not in said.settings:
        return outcome
    with said.settings["midpoints"].place.blamed(remedy):
        return replace(outcome, **_given(said, "slope", "midpoints"))


def _several(said: Declarations, items: Sequence[Item]) -> SeveralClasses:
    classes = _classes(said)
    example = "{" + ", ".join(["+2", *["0"] * (len(classes) - 1)]) + "}"
    for item in items:
        if len(item.row) != len(classes) or not any(item.row):
            raise item.place.mistake(
                f"A term starts with its points for each of the {len(classes)} classes, which "
                f"cannot all be 0: `{example} age >= 65`."
            )
    starts = said.get("start", (0.0,) * len(classes))
    if len(starts) != len(classes):
        raise said.settings["start"].place.mistake(
            f"There are {len(classes)} classes. Give the points at which each one starts."
        )
    rows = tuple(item.row for item in items)
    return SeveralClasses(classes, rows, starts, **_given(said, "slope", "name"))


def _number(said: Declarations, items: Sequence[Item]) -> Number:
    return Number(**_given(said, "intercept", "slope", "name"), unit=said.get("value unit"))


def _classes(said: Declarations) -> tuple:
    place, classes = said.settings["classes"]
    with place.blamed("List each class once."):
        check_classes(classes)
    return classes


def _given(said: Declarations, *keys: str) -> dict[str, Any]:
    return {key: said.get(key) for key in keys if key in said.settings}


class _Form(NamedTuple):
    noun: str
    build: Callable[[Declarations, Sequence[Item]], Any]
    required: dict[str, str]  # each with an example
    optional: dict[str, tuple[str, ...]]  # each with the keys of which it needs one

    @property
    def keys(self) -> set[str]:
        return {*self.required, *self.optional}


_FORMS = {
    TwoClasses.type: _Form(
        TwoClasses.noun,
        _two_classes,
        {"positive": "died", "negative": "survived", "threshold": "2"},
        {
            "slope": ("midpoint", "intercept"),
            "midpoint": ("slope",),
            "intercept": ("slope",),
            "group": (),
        },
    ),
    Survival.type: _Form(
        Survival.noun,
        _survival,
        {},
        dict.fromkeys(["event", "time unit", "horizon", "slope", "centre", "group"], ()),
    ),
    OrderedClasses.type: _Form(
        OrderedClasses.noun,
        _ordered,
        {"classes": "mild, moderate, severe", "cuts": "3, 6"},
        {"name": (), "slope": ("midpoints",), "midpoints": ("slope",)},
    ),
    SeveralClasses.type: _Form(
        SeveralClasses.noun,
        _several,
        {"classes": "asthma, copd, healthy"},
        dict.fromkeys(["name", "start", "slope"], ()),
    ),
    Number.type: _Form(
        Number.noun, _number, {"intercept": "0", "slope": "1"}, {"name": (), "value unit": ()}
    ),
}


def _refuse_what_does_not_apply(form: _Form, said: Declarations, items: Sequence[Item]) -> None:
    places = {key: setting.place for key, setting in said.settings.items()}
    for key, lines in (("group", said.groups.values()), ("horizon", said.horizons.values())):
        for line in lines:
            places.setdefault(key, line.place)
    for key, place in places.items():
        others = [f"`outcome: {name}`" for name, other in _FORMS.items() if key in other.keys]
        if others and key not in form.keys:
            raise place.mistake(
                f"`{key}` does not apply to {form.noun}. Remove it, or write {' or '.join(others)}."
            )
    for item in items:
        if item.row and form.build is not _several:
            raise item.place.mistake(
                f"A rule for {form.noun} has one total, so a term starts with one number. For a "
                "total for each class, write `outcome: multiclass`."
            )
