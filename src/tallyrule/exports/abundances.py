"""The unit that an export expects, and the total that it divides abundances by."""

from tallyrule.rule.abundances import TOTAL_COLUMN, UNIT_NAMES
from tallyrule.rule.model import Rule


def read_features(rule: Rule) -> tuple[str, ...]:
    """The abundances that the terms read. Only these count as 0 when absent, or are divided."""
    return tuple(column.name for column in rule.inputs.columns if column.type == "abundance")


def on_proportions(rule: Rule) -> bool:
    return bool(rule.abundances and rule.abundances.proportions and read_features(rule))


def is_divided(rule: Rule, column: str) -> bool:
    return rule.inputs[column].type == "abundance" and on_proportions(rule)


def summed_features(rule: Rule) -> tuple[str, ...]:
    """The columns that add up to a sample's total, if the rule divides by one and lists them."""
    return rule.abundances.features if rule.abundances and on_proportions(rule) else ()


def takes_total_column(rule: Rule) -> bool:
    """Whether a column named `TOTAL_COLUMN` can stand in for the sum of the features."""
    return on_proportions(rule) and TOTAL_COLUMN not in summed_features(rule)


def input_note(rule: Rule) -> str:
    """What an export must be given, since it neither converts units nor looks into lineages."""
    if not rule.inputs.clades:
        return _unit_note(rule)
    return (
        f"{_unit_note(rule)} This export counts only the taxa that it lists, in clades and in "
        "totals. For a table with other taxa, use tallyrule predict."
    )


def _unit_note(rule: Rule) -> str:
    usual = "the units of the training table" if rule.evidence else "the rule's own units"
    if not (rule.unit and read_features(rule)):
        return f"Give values in {usual}. They are not converted."
    ordinary = rule.inputs.ordinary
    values = "features" if ordinary else "values"
    others = f" Give other values in {usual}." if ordinary else ""
    if on_proportions(rule):
        divided = "each is divided by the sample's total for you"
        return f"Give the {values} as measured: {divided}.{others}"
    return f"Give {values} in {UNIT_NAMES[rule.unit]}.{others} They are not converted."
