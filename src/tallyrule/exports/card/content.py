"""What a rule's card says."""

import math
from dataclasses import replace

from tallyrule.decimals import written
from tallyrule.exports.card.evidence import fit_remarks
from tallyrule.exports.card.figures import figure_remarks
from tallyrule.exports.card.layout import Card, Line, Section, Table
from tallyrule.exports.card.notation import notation_of, score_name
from tallyrule.exports.card.notes import notes_of
from tallyrule.exports.card.outcomes import wording_of
from tallyrule.exports.card.risks import leads_with_risk, risk_at, risk_table
from tallyrule.exports.walker import log_odds
from tallyrule.rule.blocks import by_column, completed
from tallyrule.rule.model import Rule
from tallyrule.rule.names import quoted
from tallyrule.rule.outcome import SeveralClasses, TwoClasses
from tallyrule.rule.terms import Term


def card_of(rule: Rule) -> Card:
    if isinstance(rule.outcome, TwoClasses):
        return _card_of_two_classes(rule)
    wording, outcome = wording_of(rule), rule.outcome
    formula = wording.formula() if outcome.has_probabilities else ""
    card = Card(
        title=f"{rule.style.title if rule.terms else 'No rule'} for {wording.subject}",
        decision=wording.decision(),
        sections=(),
        notes=(),
        tables=tuple(wording.tables()),
        fit=figure_remarks(wording),
        actions=_actions(rule) if rule.terms else (),
    )
    if not rule.terms:
        why = "Found nothing: no term helps" if rule.figures else "The rule has no terms"
        return replace(card, decision=f"{why}, so {wording.without_terms()}.")
    card = replace(card, notes=notes_of(rule, formula), meaning=wording.meaning())
    if not isinstance(outcome, SeveralClasses):
        sides = (f"For a {way} {wording.rising}" for way in ("higher", "lower"))
        return replace(card, sections=_sections(rule, *sides))
    return replace(
        card,
        sections=_sections_by_class(rule, outcome),
        classes=tuple(quoted(str(name)) for name in outcome.classes),
        starts=tuple(map(written, outcome.starts)),
    )


def _card_of_two_classes(rule: Rule) -> Card:
    positive, negative = quoted(str(rule.positive)), quoted(str(rule.negative))
    if not rule.terms:
        return _card_without_terms(rule, positive, negative)
    size, threshold = len(rule.terms), written(rule.threshold)
    ticks = f"at least {threshold} of these {size} {'is' if threshold == '1' else 'are'} true"
    condition = ticks if rule.style.ticked else f"the {score_name(rule)} is at least {threshold}"
    decision = f"Predict {positive} if {condition}; otherwise {negative}."
    if rule.training and rule.training.one_sided:
        only = positive if rule.training.sensitivity else negative
        advice = ", so go by the probability" if rule.calibration else ""
        whom = "sample of the cohort" if rule.training.recalibration else "training sample"
        decision += f" That makes every {whom} {only}{advice}."
    formula, rows = "", risk_table(rule, positive)
    if rule.calibration:
        exponent = log_odds(rule.calibration, score_name(rule))
        formula = f"Probability of {positive} = 1 / (1 + exp(-{exponent}))"
    card = Card(
        title=f"{rule.style.title} for {positive}",
        decision=decision,
        sections=_sections(rule, f"For {positive}", f"Against {positive}"),
        notes=notes_of(rule, formula),
        tables=(Table(rows),) if rows else (),
        fit=fit_remarks(rule, positive),
        actions=_actions(rule),
    )
    if not leads_with_risk(rule):
        return card
    work = "Count the ticks" if rule.style.ticked else "Add up the points"
    what = "risk group" if rule.outcome.groups else f"risk of {positive}"
    notes = [decision]
    if rule.calibration:
        least = risk_at(rule.calibration, math.ceil(rule.threshold))
        notes.append(f"That threshold is a risk of {least}.")
    lead = f"{work}, and read the {what} from the table."
    return replace(card, decision=lead, notes=(*notes, *card.notes), leads_with_risk=True)


def _card_without_terms(rule: Rule, positive: str, negative: str) -> Card:
    always = positive if rule.threshold <= 0 else negative
    decision = f"The rule has no terms, so it always predicts {always}."
    if rule.training:
        decision = f"Found nothing: no term improves on always predicting {always}."
    risk = rule.calibration and risk_at(rule.calibration, 0)
    return Card(
        title=f"No rule for {positive}",
        decision=decision,
        sections=(),
        notes=(f"Probability of {positive}: {risk} for every sample.",) if risk else (),
        tables=(),
        fit=fit_remarks(rule, positive),
    )


def _actions(rule: Rule) -> tuple[str, ...]:
    return tuple(
        f"{quoted(group.name)}: {' '.join(group.action.split())}"
        for group in rule.outcome.groups
        if group.action
    )


def _sections_by_class(rule: Rule, outcome: SeveralClasses) -> tuple[Section, ...]:
    """The same lines as for one total, each with its row of points."""
    rows: dict[Term, list[tuple[int, ...]]] = {}
    for term, row in zip(rule.terms, outcome.points, strict=True):
        rows.setdefault(term, []).append(row)

    def with_points(line: Line) -> Line:
        row = rows[line.term].pop(0) if line.term.points else (0,) * len(outcome.classes)
        return replace(line, by_class=tuple(f"{points:+d}" if points else "0" for points in row))

    sections = _sections(rule, "", "")
    if not rule.style.whole:
        sections = (replace(sections[0], heading="Add each term, times its points:"),)
    return tuple(replace(each, lines=tuple(map(with_points, each.lines))) for each in sections)


def _sections(rule: Rule, raising: str, lowering: str) -> tuple[Section, ...]:
    style, notation = rule.style, notation_of(rule)
    signs_suffice = not style.whole and all(abs(term.points) == 1 for term in rule.terms)

    def line(term: Term) -> Line:
        points = f"{term.points:+d}" if term.points else " 0"
        mark = "[ ]" if style.ticked else points[0] if signs_suffice else points
        support = rule.training and rule.training.support_of(term)
        aside = f"[{support.chosen} of {support.offered}]" if support else ""
        return Line(term, mark, term.describe(notation), style.ticked, aside)

    if style.banded:
        return tuple(
            Section(
                f"{notation.name(name)}: pick one line",
                tuple(map(line, completed(block, rule.inputs[name]))),
            )
            for name, block in by_column(rule.terms).items()
        )
    lines = tuple(map(line, rule.terms))
    if style.whole:
        action = "Tick" if style.ticked else "Add the points of"
        return (Section(f"{action} each item that is true:", lines),)
    sides = (
        Section(f"{raising} (add):", tuple(x for x in lines if x.term.points > 0)),
        Section(f"{lowering} (subtract):", tuple(x for x in lines if x.term.points < 0)),
    )
    return tuple(side for side in sides if side.lines)
