"""The small print under a card's terms: how to read them, and where their values come from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tallyrule.errors import counted
from tallyrule.exports.card.notation import clades_on, display_names, named_sums
from tallyrule.lineages import clades_above, lineage_of
from tallyrule.rule.abundances import UNIT_NAMES
from tallyrule.rule.model import Rule
from tallyrule.rule.names import ending, quoted, short_names, taxon_in
from tallyrule.rule.terms import Category, Condition, Log, Measure, Missing, Or, Presence

# Of a longer list, such as of hospitals, the card gives only the codes that its terms name.
_MOST_CODES = 12


def notes_of(rule: Rule, formula: str) -> tuple[str, ...]:
    names = display_names(rule)
    how_to_read = " ".join([*_on_arithmetic(rule), *_on_abundances(rule, names), *_on_gaps(rule)])
    notes = [*_on_sums(rule, names), how_to_read, *_on_columns(rule, names), formula]
    return tuple(filter(None, notes))


def _uses(rule: Rule, kind: type) -> bool:
    return any(isinstance(part, kind) for term in rule.terms for part in (term, *term.parts))


def _on_sums(rule: Rule, names: dict[str, str]) -> Iterator[str]:
    clades, whole = clades_on(rule), []
    for name, members in named_sums(rule):
        if name in rule.inputs.clades:
            whole.append(_clade_in_brief(name, members, rule.inputs.features))
        else:
            parts = " + ".join(names[member] for member in members)
            yield f"{clades.get(name, names[name])} stands for {parts}."
    if whole:
        yield (
            f"A name with a rank is the sum of {'; '.join(whole)}. Those that the rule does not "
            "know count too."
        )
    if excluded := rule.abundances and rule.abundances.excluded:
        yield f"Leave out of every sum and total: {', '.join(short_names(excluded).values())}."


def _clade_in_brief(clade: str, members: Sequence[str], features: Sequence[str]) -> str:
    """How many members it has, and which of the table's features it passes over."""
    species = all(ending(member).startswith("s__") for member in members)
    what = "species" if species else "taxa"
    text = f"all {what} of {quoted(taxon_in(clade))} ({len(members):,} known)"
    inside = {name for name in features if name.startswith(clade)}.difference(members)
    others = sorted(name for name in inside if clade in (name, *clades_above(name)))
    return f"{text} but {', '.join(short_names(others, features).values())}" if others else text


def _on_arithmetic(rule: Rule) -> Iterator[str]:
    if not rule.style.whole and any(abs(term.points) > 1 for term in rule.terms):
        yield "The number before a term says how many times it counts."
    if not rule.style.whole and _uses(rule, Condition):
        yield "A condition counts as 1 if it is true, else 0."
    if _uses(rule, Log):
        yield "log is the natural logarithm."
    if _uses(rule, Presence):
        yield "present(x) is 1 if x is above 0, else 0."


def _on_abundances(rule: Rule, names: dict[str, str]) -> Iterator[str]:
    abundances, ordinary = rule.abundances, [names[name] for name in rule.inputs.ordinary]
    if not abundances or len(ordinary) == len(rule.columns):
        return
    if abundances.proportions:
        n_features = len(abundances.features)
        features = counted(n_features, "feature") if n_features else "its features"
        features = "its taxa" if rule.inputs.clades else features
        each = "each feature's value" if ordinary else "each value"
        yield f"First divide {each} by the sample's total over all {features}."
    else:
        yield f"{'Features' if ordinary else 'Values'} are in {UNIT_NAMES[abundances.unit]}."
    yield "A feature that a table does not list counts as 0."
    if ordinary:
        undivided = ", and so not divided" if abundances.proportions else ""
        yield f"Not among the features{undivided}: {', '.join(ordinary)}."


def _on_gaps(rule: Rule) -> Iterator[str]:
    if rule.style.banded:
        but = ', unless its block has an "is missing" line' * _uses(rule, Missing)
        yield f"A missing value adds nothing{but}, so the true total may be higher."
    elif _uses(rule, Condition):
        what = "an item" if rule.style.whole and not _uses(rule, Or) else "a condition"
        but = ', except an "is missing" one' if _uses(rule, Missing) else ""
        yield f"A missing value makes {what} false{but}."
    if _uses(rule, Or):
        yield 'Conditions joined by "or" count once, if any of them is true.'
    if _uses(rule, Category):
        other = "A category never seen in training" if rule.inputs.learned else "Any other category"
        yield f"{other} is none of the values named here."


def _codes(rule: Rule, names: dict[str, str]) -> dict[str, list[str]]:
    """Which code each name is, once for all the columns that are coded alike."""
    alike = defaultdict(list)
    parts = [part for term in rule.terms for part in term.parts if isinstance(part, Category)]
    for column in rule.inputs.columns:
        pairs = [pair for pair in column.level_names + column.level_codes if pair[0] != pair[1]]
        if len(pairs) > _MOST_CODES:
            on_card = {x for part in parts if part.column == column.name for x in part.levels}
            pairs = [pair for pair in pairs if not on_card.isdisjoint(pair)]
        codes = (f"{quoted(code, ';=')} = {quoted(name, ';')}" for code, name in pairs)
        alike[tuple(codes)].append(names[column.name])
    return {f"Codes for {' and '.join(named)}": list(codes) for codes, named in alike.items()}


def _on_columns(rule: Rule, names: dict[str, str]) -> Iterator[str]:
    columns = rule.inputs.columns
    # A condition shows its unit beside the number, but a formula has no place for one.
    measured = {name for term in rule.terms if isinstance(term, Measure) for name in term.columns}
    shown = {c.name: names[c.name] for c in columns if c.name in rule.inputs.alone}
    lists = {
        "Units": [
            f"{names[c.name]} in {quoted(c.unit)}" for c in columns if c.unit and c.name in measured
        ],
        "Valid values": [
            f"{names[c.name]} {quoted(c.valid_range, ';')}" for c in columns if c.valid_range
        ],
        **_codes(rule, names),
        "Codes for a missing value": [
            f"{' or '.join(quoted(code, ';') for code in c.missing)} in {names[c.name]}"
            for c in columns
            if c.missing
        ],
        "In a table, the names end in": [
            quoted(end, ";")
            for name, text in shown.items()
            if lineage_of(name) and (end := ending(name)) not in text
        ],
        "Column names in a file": [
            f"{quoted(c.name, ';')} for {names[c.name]}"
            for c in columns
            if c.label and c.label != c.name and names[c.name] == quoted(c.label)
        ],
    }
    return (f"{heading}: {'; '.join(entries)}." for heading, entries in lists.items() if entries)
