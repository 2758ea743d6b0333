"""Say when a rule should not be relied on."""

from tallyrule.errors import counted, warn
from tallyrule.exports.card.figures import near_chance
from tallyrule.exports.card.outcomes import wording_of
from tallyrule.measures.discrimination import beats_chance
from tallyrule.rule.model import Rule

FEWEST_CASES = 5


def warn_of_weakness(rule: Rule) -> None:
    """For two classes."""
    training = rule.training
    assert training
    if not rule.terms:
        warn("Found nothing: no term improves on always predicting one class.")
        return
    rarer = min(training.positives, training.samples - training.positives)
    if round(rarer) < FEWEST_CASES:
        name = rule.positive if rarer == training.positives else rule.negative
        warn(
            f"Only {counted(rarer, 'sample')} of {name!r}: so few cannot support a rule, "
            "whose terms and threshold then follow chance. Do not rely on it."
        )
    if training.held_out_auc is not None and not beats_chance(
        training.held_out_auc, training.positives, training.samples
    ):
        warn(
            f"Rules learned this way had a held-out AUC of {training.held_out_auc:.2f}. That "
            "is no better than chance, as far as these samples can show: do not rely on it."
        )
    if training.one_sided:
        warn(
            "The rule puts every training sample in one class, as happens when the other is "
            "rare or the signal is weak. For a threshold that tells them apart, give balanced "
            "class weights."
        )


def warn_of_weak_score(rule: Rule, events: float) -> None:
    """For the other outcomes, whose samples tell as much as so many `events`."""
    if not rule.terms:
        warn("Found nothing: no term improves on giving every sample the same answer.")
    elif round(events) < FEWEST_CASES:
        warn(
            "There are too few events, or samples of a class, to support a rule, whose terms "
            "then follow chance. Do not rely on it."
        )
    elif near_chance(wording_of(rule)):
        warn(
            "Rules learned this way ranked held-out samples no better than chance, as far as "
            "these samples can show: do not rely on it."
        )
