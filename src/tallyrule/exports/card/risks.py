"""A card's table of risks: by total, by range of totals, or by risk group."""

import math
from itertools import groupby

import numpy as np

from tallyrule.exports.card.rows import span
from tallyrule.exports.card.totals import reachable_totals
from tallyrule.measures.intervals import wilson
from tallyrule.measures.percent import percent, percent_parts
from tallyrule.rule.evidence import Tally
from tallyrule.rule.model import Rule
from tallyrule.rule.names import quoted
from tallyrule.rule.outcome import Calibration

MOST_ROWS = 12  # of a scorecard, whose totals are pooled to fit
FEW = 0.005  # its highest totals share a row until they hold this share of the samples
RARE = 0.2


def leads_with_risk(rule: Rule) -> bool:
    """Where few are positive, even a high total seldom means that this sample will be."""
    training = rule.training
    if rule.outcome.groups or not (training and rule.style.whole and rule.calibration):
        return bool(rule.outcome.groups)
    # A rule that was learned under a floor is there for its decision.
    return training.positives < RARE * training.samples and not training.floors


def risk_at(calibration: Calibration, total: float) -> str:
    share = float(calibration.probability(total))
    if not 0.0001 <= share <= 0.9999:
        return "<0.01%" if share < 0.5 else ">99.99%"
    return percent(share, decimals=1)


def risk_table(rule: Rule, positive: str) -> tuple[tuple[str, ...], ...]:
    """A header and the rows, or nothing if the rule has no figures for them."""
    calibration, training, groups = rule.calibration, rule.training, rule.outcome.groups
    if not rule.style.whole or not (calibration or training or groups):
        return ()
    runs = _runs(rule)
    rows = [["Total"], *([span(str(run[0]), str(run[-1]))] for run in runs)]
    if groups:
        rows[0].append("Group")
        for row, run in zip(rows[1:], runs, strict=True):
            row.append(quoted(groups[rule.outcome.group_of(np.array(run))[0]].name))
    if calibration:
        rows[0].append("Probability")
        for row, run in zip(rows[1:], runs, strict=True):
            row.append(span(risk_at(calibration, run[0]), risk_at(calibration, run[-1])))
    if training:
        seen = {tally.total: tally for tally in training.tallies}
        where = "the cohort" if training.recalibration else "training"
        rows[0] += (f"{positive} in {where}", "Observed", "95% interval")
        for row, run in zip(rows[1:], runs, strict=True):
            row += _observed([seen[total] for total in run if total in seen])
    return tuple(map(tuple, rows))


def _runs(rule: Rule) -> list[list[int]]:
    """The totals of each row."""
    totals = reachable_totals(rule)
    keys = np.array(totals)
    if rule.outcome.groups:
        keys = rule.outcome.group_of(keys)
    elif rule.style.banded and len(totals) > MOST_ROWS:
        top = totals[-1]
        if rule.training:
            counts = np.cumsum([tally.samples for tally in rule.training.tallies])
            top = rule.training.tallies[np.searchsorted(counts, (1 - FEW) * counts[-1])].total
        top = max(top, min(totals[-1], MOST_ROWS - 1))
        keys = np.minimum(keys, top) // math.ceil((top + 1) / MOST_ROWS)
    pairs = groupby(zip(keys.tolist(), totals, strict=True), key=lambda pair: pair[0])
    return [[total for _, total in run] for _, run in pairs]


def _observed(tallies: list[Tally]) -> tuple[str, str, str]:
    if not tallies:
        return "no samples", "", ""
    positives, samples = sum(t.positives for t in tallies), sum(t.samples for t in tallies)
    observed, low, high = percent_parts(positives / samples, wilson(positives / samples, samples))
    return f"{positives:,.0f} of {samples:,.0f}", f"{observed}%", f"{low} to {high}%"
