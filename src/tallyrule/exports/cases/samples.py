"""Made-up samples that try each part of a rule."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from tallyrule.abundance import WHOLE
from tallyrule.decimals import significant
from tallyrule.exports.abundances import on_proportions, read_features, takes_total_column
from tallyrule.exports.cases.values import Value, values_to_try
from tallyrule.exports.needs import needs_by_column
from tallyrule.rule.abundances import TOTAL_COLUMN
from tallyrule.rule.columns import Column
from tallyrule.rule.explanation import expected_ranges
from tallyrule.rule.gaps import totals_of
from tallyrule.rule.model import Rule
from tallyrule.rule.possibilities import conditions_by_column
from tallyrule.rule.samples import Samples
from tallyrule.rule.terms import And, Compound, Condition, Measure, Notation, Standard, Term

Sample = dict[str, Value]

READS = 1_000_000  # in each sample, for a rule on proportions


def made_up_samples(rule: Rule, max_summed: float) -> tuple[pd.DataFrame, list[str]]:
    """The samples, each once, and what each is for.

    SQL adds up every feature, so the samples list them all, unless there are over `max_summed`.
    """
    purposes: dict[tuple[Value, ...], str] = {}
    for purpose, sample in chain(*(_Trials(rule, terms).all() for terms in totals_of(rule))):
        purposes.setdefault(tuple(sample[name] for name in rule.columns), purpose)
    samples = pd.DataFrame(list(purposes), range(len(purposes)), list(rule.columns), dtype=object)
    return _with_totals(rule, samples, max_summed), list(purposes.values())


class _Trials:
    def __init__(self, rule: Rule, terms: Sequence[Term]) -> None:
        """Samples run from low to high in the total that has these `terms`."""
        self.rule, self.terms = rule, terms
        self.measures = [term for term in terms if isinstance(term, Measure)]
        self.needs = needs_by_column(rule)
        self.values = {
            name: values_to_try(self.needs[name], conditions)
            for name, conditions in conditions_by_column(rule.terms).items()
        }
        self.may_be_gaps = [x for x in rule.inputs.ordinary if not self.needs[x].no_gap]
        self.lowest = self._measured(0.5, 0.5)
        self.lowest |= {name: self._extreme(name, -1) for name in self.values}

    def all(self) -> Iterator[tuple[str, Sample]]:
        yield "low values", self.lowest
        for name, values in self.values.items():
            yield from ((f"values of {name}", self.lowest | {name: value}) for value in values)
        for term in self.rule.terms:
            if isinstance(term, Compound):
                yield from self._each_part_deciding(term)
        for toward in (0, 0.25, 0.5, 0.75, 1) if self.measures else ():
            yield "measurements", self.lowest | self._measured(toward, 1 - toward)
        yield from self._rising()
        for name in self.may_be_gaps:
            for gap in (None, *self.rule.inputs[name].missing):
                yield f"a gap in {name}", self.lowest | {name: gap}
        yield "only gaps", self.lowest | dict.fromkeys(self.may_be_gaps)
        for name, (_, high) in expected_ranges(self.rule).items():
            if high is not None:
                far = significant(high + 9 * abs(high) + 1, 2)
                yield f"a value of {name} out of range", self.lowest | {name: far}

    def _each_part_deciding(self, term: Compound) -> Iterator[tuple[str, Sample]]:
        """A part decides an "and" when the others are true, and an "or" when they are false."""
        others = self.lowest.copy()
        for part in term.parts:
            values = [*self.values[part.column], *[None] * (part.column in self.may_be_gaps)]
            neutral = part.met(_table(part.column, values)) == isinstance(term, And)
            others[part.column] = values[neutral.argmax()]
        for name in term.columns:
            for value in [*self.values[name], *[None] * (name in self.may_be_gaps)]:
                yield f"the item {term.describe(Notation())}", others | {name: value}

    def _rising(self) -> Iterator[tuple[str, Sample]]:
        """One column after another goes to its highest, by way of a gap, to cross the threshold."""
        sample = self.lowest
        for name in self.values:
            if name in self.may_be_gaps:
                yield "a rising total with a gap", sample | {name: None}
            sample = sample | {name: self._extreme(name, 1)}
            yield "a rising total", sample

    def _extreme(self, name: str, way: int) -> Value:
        """The value at which the column's own conditions score lowest (-1) or highest (+1)."""
        table = _table(name, self.values[name])
        points = np.zeros(len(table))
        for term in self.terms:
            for part in term.parts:
                if isinstance(part, Condition) and part.columns == (name,):
                    points += term.points * part.values(table)
        return self.values[name][(way * points).argmax()]

    def _measured(self, helping: float, hindering: float) -> Sample:
        """Numbers for the measures, from low (0) to high (1), and unlike from column to column."""
        rule, rng = self.rule, random.Random(helping)
        sample: Sample = {}
        most = _whole(rule) / (2 * len(read_features(rule)) or 1)
        for term in self.measures:
            height = (helping if term.points > 0 else hindering) * rng.uniform(0.8, 1)
            for column in map(rule.inputs.__getitem__, term.columns):
                if column.type == "abundance":  # from 0, over four powers of ten
                    value = most * 10 ** (4 * height - 4) * bool(height)
                else:
                    low, high = column.range or _usual_range(term)
                    low = max(low, 0) if self.needs[column.name].not_negative else low
                    value = low + height * (high - low)
                sample[column.name] = _no_code(column, significant(value, 3))
        return sample


def _usual_range(term: Measure) -> tuple[float, float]:
    if isinstance(term, Standard):
        return term.mean - 3 * term.spread, term.mean + 3 * term.spread
    return 0, 10


def _no_code(column: Column, number: float) -> float:
    """The number, or the next one that does not stand for a gap."""
    return _no_code(column, number + 1) if number in column.missing_numbers else number


def _table(name: str, values: Sequence[Value]) -> Samples:
    return Samples({name: pd.Series(values, dtype=object)})


def _whole(rule: Rule) -> float:
    """What a sample's abundances add up to, in the unit that the terms read."""
    if not rule.abundances or rule.abundances.proportions:
        return 1
    return WHOLE.get(rule.abundances.unit) or significant(rule.abundances.typical_total or 100, 2)


def _with_totals(rule: Rule, samples: pd.DataFrame, max_summed: float) -> pd.DataFrame:
    """Abundances as a table would hold them. A feature that no term reads makes up the rest."""
    read, divides = list(read_features(rule)), on_proportions(rule)
    if not read:
        return samples
    whole = READS if divides else _whole(rule)
    own = (samples[read] * (READS if divides else 1)).map(significant, digits=12)
    spare = [name for name in rule.inputs.features if name not in samples]
    spare = spare if divides and len(rule.inputs.features) <= max_summed else spare[:1]
    rest = pd.DataFrame(0.0, samples.index, spare)
    if spare:
        rest[spare[0]] = (whole - own.sum(axis=1)).clip(0).map(lambda x: significant(x, 12))
    parts = [samples.drop(columns=read), own, rest]
    if takes_total_column(rule):
        complete = rule.abundances and rule.abundances.features and not spare
        total = own.sum(axis=1) if complete else own.sum(axis=1).clip(whole)
        parts.append(total.rename(TOTAL_COLUMN).to_frame())
    return pd.concat(parts, axis=1)
