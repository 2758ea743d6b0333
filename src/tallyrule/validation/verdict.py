"""The sentences of a verdict that `validate` and `evaluate` share."""

from collections.abc import Iterator

from tallyrule.measures.estimates import Estimate
from tallyrule.measures.percent import percent
from tallyrule.rule.names import quoted
from tallyrule.validation.cells import joined
from tallyrule.validation.judges.base import RATIO_OFF, is_off
from tallyrule.validation.judges.two_classes import class_names
from tallyrule.validation.measured import Measured
from tallyrule.validation.performance import Performance

# These are shares of the way from chance to perfect, which for an AUC is 0.5 long.
VAGUE = 0.5  # the width from which an interval spans several of the customary grades
DROP = 0.1  # the least that a subgroup must fall short by
NEAR_CHANCE = 0.2
WEAKLY = "only weakly"


def claim(result: Performance, setting: str) -> str:
    """The headline of a rule that is better than chance."""
    return f"{setting}, the rule {result.judge.claim} {_grade(result)}"


def _grade(result: Performance) -> str:
    lead = round(result.overall.lead.estimate, 2)
    return next((words for least, words in result.judge.grades if lead >= least), WEAKLY)


def no_claim(result: Performance) -> str:
    """The headline of a rule that is not."""
    if _uneven(result):
        return "The rule works in some groups and fails in others, so it may fail in the next one."
    return "No better than chance, as far as these samples can show."


def _uneven(result: Performance) -> bool:
    works = any(part.beats_chance for part in _named_subgroups(result).values())
    ahead = result.overall.lead.estimate > result.overall.suite.chance
    return works and ahead and bool(_failing(result))


def caveat(result: Performance) -> str:
    """What the headline must not leave out."""
    lead, judge = result.overall.lead, result.judge
    if lead.high - lead.low > VAGUE * (1 - result.overall.suite.chance):
        return ", but the estimate is very uncertain."
    if _failing(result):
        return ", but not in every subgroup."
    if judge.faults(result.overall):
        how = judge.how_off(result.overall)
        both = _grade(result) == WEAKLY and how != "off"
        return f", {'and' if both else 'but'} its {judge.forecasts} are {how}."
    if _miscalibrated_subgroups(result):
        return f", but its {judge.forecasts} are off in some subgroups."
    return "."


def with_interval(measure: Estimate, words: str = "95% interval ") -> str:
    return f"{measure.estimate:.2f} ({words}{measure.low:.2f} to {measure.high:.2f})"


def shared_findings(result: Performance) -> Iterator[str]:
    if result.better_than_chance or _uneven(result):
        yield from result.judge.weaknesses(result.overall)
        yield from _subgroup_failures(result)
        yield from _calibration(result)
    yield from _comparisons(result)
    if not (paired := result.paired).reason:
        positive, negative = class_names(result.rule)
        yield (
            f"Within groups that hold both classes, {positive} outscored {negative} "
            f"{percent(paired.estimate, (paired.low, paired.high))} of the time."
        )


def _failing(result: Performance) -> dict[str, Estimate]:
    """The subgroups that do clearly worse than the whole, or near chance where that does not."""
    whole, chance, failing = result.overall.lead.estimate, result.overall.suite.chance, {}
    for name, part in _named_subgroups(result).items():
        lead = part.lead
        useless = lead.low <= chance and lead.estimate < chance + NEAR_CHANCE * (1 - chance)
        if (lead.high < whole or useless) and lead.estimate < whole - DROP * (1 - chance):
            failing[name] = lead
    return dict(sorted(failing.items(), key=lambda pair: pair[1].estimate))


def _subgroup_failures(result: Performance) -> Iterator[str]:
    failing = _failing(result)
    for useless, words in ((True, "no better than chance"), (False, "clearly worse")):
        named = [
            f"{name} ({result.judge.lead} {lead.estimate:.2f}, {lead.low:.2f} to {lead.high:.2f})"
            for name, lead in failing.items()
            if (lead.low <= result.overall.suite.chance) == useless
        ]
        if named:
            yield f"It did {words} for {joined(named)}."


def _calibration(result: Performance) -> Iterator[str]:
    for faults in (result.judge.faults(result.overall), _miscalibrated_subgroups(result)):
        if faults:
            yield f"Its {result.judge.forecasts} were {joined(faults)}."


def _miscalibrated_subgroups(result: Performance) -> list[str]:
    ratios = {name: p["observed_over_expected"] for name, p in _named_subgroups(result).items()}
    # A subgroup is named where it differs from the whole, and not for a fault that all share.
    return [
        f"too {'low' if ratio.estimate > 1 else 'high'} for {name} (observed over expected "
        f"{ratio.estimate:.2f}, {ratio.low:.2f} to {ratio.high:.2f})"
        for name, ratio in ratios.items()
        if is_off(ratio, 1, RATIO_OFF) and is_off(ratio, result.observed_over_expected, RATIO_OFF)
    ]


def _comparisons(result: Performance) -> Iterator[str]:
    for name in result.overall.rivals:
        theirs, _, _, lead, low, high, _ = result.comparisons.loc[
            (name, result.overall.suite.leading)
        ]
        if lead != lead:  # there is one class only
            continue
        relation = (
            "beat" if low > 0 else "did worse than" if high < 0 else "did not clearly differ from"
        )
        yield (
            f"It {relation} {quoted(name)}, whose {result.judge.lead} was {theirs:.2f}: a "
            f"difference of {lead:+.3f} ({low:+.3f} to {high:+.3f})."
        )


def _named_subgroups(result: Performance) -> dict[str, Measured]:
    """Small ones are left out, since among many of those some always look bad by chance."""
    parts = result.by_subgroup.items()
    return {
        f"{quoted(by)} = {quoted(value)}": part for (by, value), part in parts if not part.small
    }
