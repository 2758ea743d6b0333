"""Turn the target column into two classes, and choose the one to detect."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tallyrule.errors import InputError, did_you_mean, listing
from tallyrule.names import folded, plain_value, tidy
from tallyrule.tables.sources.source import Source

_POSITIVE = re.compile(
    r"yes|y|true|pos(itive)?|\+|cases?|patients?|diseased?|sick|ill|affected|present|abnormal"
    r"|cancer|tumou?r|malignant|dead|died|death|deceased|event|responders?|treated"
    r"|non.?survivors?|checked|ja|oui|s[iíì]"
)
_NEGATIVE = re.compile(
    r"no?|false|neg(ative)?|-|(.*[\W_])?controls?|ctrl?|hc|(healthy|normal).*|benign|absent|none"
    r"|lean|alive|surviv(ed|ors?)|placebo|wt|wild.?type|(no|without)[\W_].*|no[nt].*|nein"
    r"|un(affected|treated|checked)"
)
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_ALL_CLASSES = "To learn them all, give --outcome multiclass, or ordinal if they have an order."


@dataclass(frozen=True)
class Classes:
    labels: list[str | None]
    """None for a sample that is left out."""
    positive: str | None = None
    obstacle: str | None = None


def choose_classes(
    values: list[str | None],
    ids: Sequence[str],
    target: str,
    positive: str | None,
    negative: str | None,
    source: Source,
    of_rule: Sequence[str] = (),
) -> Classes:
    """`target` describes the column for messages: `'status' of meta.csv`.

    `of_rule` gives a finished rule's classes, which count unless the user names others.
    """
    counts = Counter(filter(None, values))
    if not counts:
        raise InputError(f"The column {target} is empty, so no sample has a class.")
    if unlabelled := [sample for sample, value in zip(ids, values, strict=True) if not value]:
        source.note_samples_left_out(len(unlabelled), "without a label", unlabelled)
    if of_rule and (positive, negative) == (None, None):
        positive, negative = of_rule
        _check_rules_classes(of_rule, counts, target)
    if of_rule and len(counts) == 1:  # a finished rule can be tried on one class
        if positive is not None and find_class(positive, counts):
            return Classes(values, next(iter(counts)))
        if negative is not None and find_class(negative, counts):
            return Classes(values)
    # A rule that set one class against all the others passes on the name that it gave them.
    rest = {positive, negative} & {_rest_of(positive), _rest_of(negative)} - counts.keys()
    positives = [] if positive in rest else named(positive, counts, "--positive", target)
    negatives = [] if negative in rest else named(negative, counts, "--negative", target)
    if both := set(positives) & set(negatives):
        raise InputError(f"--positive and --negative both name {listing(both)}.")
    # gpredomics codes an unknown class as 2, which must not join the controls unasked.
    may_be_unknown = (
        set(counts) == {"0", "1", "2"} and not rest and "2" not in positives + negatives
    )
    if len(counts) == 1:
        return Classes(values, obstacle=one_class(target, counts))
    if (
        len(counts) > 2
        and not (positives and negatives)
        and (may_be_unknown or not (positives or negatives))
    ):
        return Classes(values, obstacle=_too_many(counts, target))
    if not positives and not negatives:
        positives = [_guess_positive(counts)]
        source.note(f"Took {positives[0]!r} as the positive class. Choose it with --positive.")
    return _two_classes(values, counts, positives, negatives, source)


def _check_rules_classes(classes: Sequence[str], counts: Counter[str], target: str) -> None:
    pooled = {_rest_of(name) for name in classes}
    found = [all(find_class(part, counts) for part in _parts(name, counts)) for name in classes]
    if len(counts) == 1 and any(found):
        return
    for name, is_there in zip(classes, found, strict=True):
        if not is_there and name not in pooled:
            raise InputError(
                f"The rule's {name!r} is not a class in {target}, which has "
                f"{listing(sorted(counts), 10)}. Map them to the rule's with --rename or, in "
                "validate and recalibrate, with --positive and --negative."
            )


def _rest_of(name: str | None) -> str:
    return f"not {name}"


def _two_classes(
    values: list[str | None],
    counts: Counter[str],
    positives: list[str],
    negatives: list[str],
    source: Source,
) -> Classes:
    others = sorted(set(counts).difference(positives, negatives))
    names = [" or ".join(positives), " or ".join(negatives)]
    sides = [positives, negatives]
    if not all(sides):
        if not others:
            raise InputError(f"{names[0] or names[1]!r} takes in every class. A rule needs two.")
        open_side = sides.index([])
        sides[open_side] = others
        names[open_side] = others[0] if len(others) == 1 else _rest_of(names[1 - open_side])
        if len(others) > 1:
            source.note(
                f"Pooled {listing(others, 8)} as {names[open_side]!r}. To compare with only one, "
                f"give {('--positive', '--negative')[open_side]} too."
            )
    elif others:
        source.note_samples_left_out(sum(counts[c] for c in others), "of other classes", others)
    renamed = {value: name for name, side in zip(names, sides, strict=True) for value in side}
    return Classes([renamed.get(value or "") for value in values], names[0])


def named(given: str | None, counts: Counter[str], flag: str, target: str) -> list[str]:
    """The classes that a flag names: one, or several joined by commas or `or`."""
    if given is None:
        return []
    parts = _parts(given, counts)
    if unknown := [part for part in parts if not find_class(part, counts)]:
        raise InputError(
            f"{flag} {unknown[0]!r} is not a class in {target}, which has "
            f"{listing(sorted(counts), 10)}.{did_you_mean(unknown[0], counts)}"
        )
    return list(dict.fromkeys(filter(None, (find_class(part, counts) for part in parts))))


def _parts(given: str, counts: Counter[str]) -> list[str]:
    return [given] if find_class(given, counts) else re.split(r",| or ", given)


def find_class(text: str, classes: Collection[str]) -> str | None:
    if text in classes:
        return text
    return {folded(name): name for name in classes}.get(folded(plain_value(tidy(text))))


def _guess_positive(counts: Counter[str]) -> str:
    """By the words' meaning, else the higher number, else the rarer class."""

    def preference(name: str) -> tuple[int, float, int, str]:
        meaning = bool(_POSITIVE.fullmatch(name.lower())) - bool(_NEGATIVE.fullmatch(name.lower()))
        number = float(name) if _NUMBER.fullmatch(name) else 0
        return meaning, number, -counts[name], name

    return max(counts, key=preference)


def tallied(counts: Counter[str]) -> str:
    """The commonest classes, each with its count."""
    shown = ", ".join(f"{name!r} ({count:,})" for name, count in counts.most_common(10))
    return shown + ", ..." * (len(counts) > 10)


def looks_measured(counts: Counter[str]) -> bool:
    return len(counts) > max(10, counts.total() / 4)


def one_class(target: str, counts: Counter[str]) -> str:
    return (
        f"The column {target} has only one class, {listing(counts)}, among these samples. "
        "A rule needs two."
    )


def _too_many(counts: Counter[str], target: str) -> str:
    found = f"The column {target} has {len(counts):,} classes: {tallied(counts)}."
    if looks_measured(counts) or (len(counts) > 10 and all(map(_NUMBER.fullmatch, counts))):
        return (
            f"{found} It looks like a measurement or a name. Choose a column of classes or, to "
            "predict a number, give --outcome continuous."
        )
    if set(counts) == {"0", "1", "2"}:
        return (
            f"{found} If 2 means unknown, as in gpredomics, give --positive 1 --negative 0. "
            f"To pool classes, list them, as in --negative 0,2. {_ALL_CLASSES}"
        )
    pair = Counter(dict(counts.most_common(2)))
    first = _guess_positive(pair)
    second = next(name for name in pair if name != first)
    return (
        f"{found} A rule tells two apart: name them, as in --positive {first!r} --negative "
        f"{second!r}, or give --positive alone to set one against the rest. {_ALL_CLASSES}"
    )
