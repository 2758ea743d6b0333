"""The Rule: what it reads, what it adds up, what a total means, and what was measured."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from tallyrule.abundance import Unit
from tallyrule.errors import InputError, listing, warn
from tallyrule.files import PathLike, write_atomically
from tallyrule.rule import schema
from tallyrule.rule.abundances import Abundances
from tallyrule.rule.evidence import Evidence, Figures, Training, fingerprint_of
from tallyrule.rule.inputs import Inputs, Reading
from tallyrule.rule.kinds import MAX_POINTS, STYLES, Style
from tallyrule.rule.outcome import Calibration, Label, Outcome, SeveralClasses, TwoClasses
from tallyrule.rule.samples import as_samples
from tallyrule.rule.terms import Term, total_of


@dataclass(frozen=True, init=False)
class Rule:
    """Terms to add up, and an `outcome` that says what their total means.

    With two classes, it predicts `positive` for a total of at least `threshold`, else `negative`.

    Samples can be a DataFrame, one sample as a dict or Series, or an array whose columns count
    as `x0`, `x1`, ... Columns match by name, so their order and any extra ones do not matter.
    `print(rule)` shows the card.

    A rule is immutable, and comes from `model.rule_`, `load` or `Rule.from_text`. Using one imports
    neither numba nor scikit-learn.

    Attributes
    ----------
    kind : as in the rule file
    terms : each has `points`, `columns`, and the fields of its type in the rule file
    inputs : `inputs[name]` is what the rule knows of a column, with the fields in the rule file
    outcome : what a total means, with any risk groups in `outcome.groups`
    positive, negative, threshold, calibration : of a rule for two classes. `calibration`, like
        `training` and `figures`, can be None in a rule that was typed or edited.
    """

    kind: str
    inputs: Inputs
    terms: tuple[Term, ...]
    outcome: Outcome
    evidence: Evidence | None

    def __init__(
        self,
        kind: str,
        inputs: Inputs,
        terms: Iterable[Term],
        outcome: Outcome,
        evidence: Evidence | None = None,
        **of_outcome: Any,  # so that `dataclasses.replace(rule, threshold=3)` works
    ) -> None:
        """However a rule comes about, it is checked here. Whatever is built can be saved."""
        if kind not in STYLES:
            raise InputError(f"the kind {kind!r} is none of {listing(STYLES)}")
        terms, outcome = tuple(terms), replace(outcome, **of_outcome)  # type: ignore[type-var]
        STYLES[kind].check(terms)
        _check_outcome(outcome, STYLES[kind], terms)
        parts = vars(self)  # the class is frozen
        parts.update(kind=kind, inputs=inputs.for_terms(terms), terms=terms, outcome=outcome)
        parts.update(evidence=evidence)
        fingerprint = self.fingerprint
        if evidence and evidence.fingerprint not in (None, fingerprint):
            warn(
                "The rule was changed after its figures were measured, so they are dropped. "
                "Its probabilities, if it has any, may no longer hold: recalibrate it."
            )
            evidence = None
        parts.update(evidence=evidence and replace(evidence, fingerprint=fingerprint))
        if evidence and not evidence.training.recalibration:
            parts.update(inputs=replace(self.inputs, learned=True))

    @staticmethod
    def from_text(text: str) -> "Rule":
        """Read a rule that was typed, or that `export("text")` wrote. Nothing in it is executed."""
        from tallyrule.rule.text import parse

        return parse(text)

    @property
    def style(self) -> Style:
        return STYLES[self.kind]

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that the terms read, each once."""
        return tuple(column.name for column in self.inputs.columns)

    @property
    def abundances(self) -> Abundances | None:
        return self.inputs.abundances

    @property
    def unit(self) -> Unit | None:
        """The unit of the rule's abundances, if it has any."""
        return self.abundances.unit if self.abundances else None

    @property
    def two_classes(self) -> TwoClasses:
        """The outcome, for what only a rule for two classes can do."""
        if not isinstance(self.outcome, TwoClasses):
            raise InputError(
                f"This rule is for {self.outcome.noun}, so it has no positive class or threshold."
            )
        return self.outcome

    @property
    def positive(self) -> Label:
        return self.two_classes.positive

    @property
    def negative(self) -> Label:
        return self.two_classes.negative

    @property
    def threshold(self) -> float:
        return self.two_classes.threshold

    @property
    def calibration(self) -> Calibration | None:
        return self.outcome.calibration if isinstance(self.outcome, TwoClasses) else None

    @property
    def training(self) -> Training | None:
        """What was measured of a rule for two classes."""
        measured = self.evidence and self.evidence.training
        return measured if isinstance(measured, Training) else None

    @property
    def figures(self) -> Figures | None:
        """What was measured of a rule for any other outcome."""
        measured = self.evidence and self.evidence.training
        return measured if isinstance(measured, Figures) else None

    @cached_property
    def sums(self) -> tuple[tuple[Term, ...], ...]:
        """The terms of each total: one list for each of several classes, or else just one."""
        if not isinstance(self.outcome, SeveralClasses):
            return (self.terms,)
        rows: list[tuple[Any, Any]] = list(zip(self.terms, self.outcome.points, strict=True))
        return tuple(
            tuple(replace(term, points=row[k]) for term, row in rows if row[k])
            for k in range(len(self.outcome.classes))
        )

    @cached_property
    def fingerprint(self) -> str:
        """A short code that changes with anything that affects predictions."""
        return fingerprint_of(document_of(self), self.inputs)

    def score(self, samples: Any) -> np.ndarray:
        """Each sample's total, which rises with the risk, the grade or the number.

        Several classes have a column each. An empty sample has NaN.
        """
        reading = self.inputs.read(as_samples(samples))
        return np.where(reading.empty, np.nan, self.totals(reading).T).T

    def totals(self, reading: Reading) -> np.ndarray:
        """The card's arithmetic on samples that `inputs` has read, empty ones too."""
        totals = reading.totals(self.terms)  # which also gives the reading's warnings
        if isinstance(self.outcome, SeveralClasses):
            by_class = [total_of(terms, reading.samples) for terms in self.sums]
            return np.column_stack(by_class) + self.outcome.starts
        return totals

    def probability(self, samples: Any) -> np.ndarray:
        """Each sample's probability of the positive class, or NaN if the rule gives none.

        Other outcomes have a column for each class, or for the risk by each horizon.
        """
        probabilities = self.outcome.probability(self.score(samples))
        if not self.outcome.has_probabilities:
            warn("This rule has no probabilities. `recalibrate` fits them from labelled samples.")
        return probabilities

    def predict(self, samples: Any) -> np.ndarray:
        """Each sample's class, number or, for survival, risk group. An empty sample has None."""
        return self.classify(self.score(samples))

    def explain(self, samples: Any) -> pd.DataFrame:
        """A row for each sample: its answers, what its gaps could change, and each term's points.

        It has the columns of `tallyrule predict --explain`.
        """
        from tallyrule.rule.explanation import explained

        return explained(self, samples).in_full()

    def classify(self, scores: np.ndarray) -> np.ndarray:
        """The class that goes with each score."""
        return self.outcome.classify(scores)

    def save(self, path: PathLike) -> None:
        """Write the rule as JSON, whole or not at all. `tallyrule.load` reads it back."""
        from tallyrule.rule.storage import save

        save(self, path)

    def export(
        self,
        to: str,
        path: PathLike | None = None,
        *,
        table: str | None = None,
        id_column: str | None = None,
        dialect: str | None = None,
        explain: bool = False,
    ) -> str | bytes:
        """The rule as "python", "r", "sql", "html", "markdown" or "text", or as "xlsx" bytes.

        Given a `path`, it is also written there. SQL reads the table `samples`, whose column
        `sample` names each row, unless `table` or `id_column` says otherwise. It is standard SQL,
        unless `dialect` is "sqlite", "postgres" or "duckdb". With `explain`, it returns the columns
        of `Rule.explain`. "cases" gives made-up samples and their answers, to test an export.
        """
        from tallyrule.exports import render

        content = render(
            self, to, table=table, id_column=id_column, dialect=dialect, explain=explain
        )
        if path is not None:
            write_atomically(path, content)
        return content

    def _repr_html_(self) -> str:
        from tallyrule.exports.html import card_html

        return card_html(self)

    def __str__(self) -> str:
        from tallyrule.exports.card import card_of

        return card_of(self).as_text()


def _check_outcome(outcome: Outcome, style: Style, terms: tuple[Term, ...]) -> None:
    if isinstance(outcome, TwoClasses) and outcome.groups and not style.whole:
        raise InputError("risk groups need whole totals, which a signature does not have")
    if not isinstance(outcome, SeveralClasses):
        return
    if style.ticked:
        raise InputError("a checklist has one count, so it cannot tell several classes apart")
    if len(outcome.points) != len(terms) or any(term.points != 1 for term in terms):
        raise InputError("for several classes, each term has 1 point and a row in the outcome")
    least = 0 if style.banded else -MAX_POINTS
    if not all(least <= points <= MAX_POINTS for row in outcome.points for points in row):
        raise InputError(f"points must be from {least} to {MAX_POINTS}")
    if style.whole and any(start % 1 for start in outcome.starts):
        raise InputError("where points are whole, each class must start at a whole number")


def document_of(rule: Rule) -> schema.Document | schema.OutcomeDocument:
    """The rule as its file holds it. A value that the file could not hold is an error."""
    outcome, layout = vars(rule.outcome), schema.Document
    if not isinstance(rule.outcome, TwoClasses):
        outcome = {"outcome": {"type": rule.outcome.type, **outcome}}
        layout = schema.OutcomeDocument  # type: ignore[assignment]
    fields = {
        "kind": rule.kind,
        "inputs": rule.inputs.columns,
        "abundances": rule.abundances,
        "array_width": rule.inputs.array_width,
        "terms": [term.record() for term in rule.terms],
        **outcome,
        "training": rule.evidence and rule.evidence.training,
        "fingerprint": rule.evidence and rule.evidence.fingerprint,
    }
    try:
        plain = msgspec.to_builtins(fields, enc_hook=np.generic.item)
        msgspec.json.encode(plain)  # Python's text can hold what UTF-8 cannot
        return msgspec.convert(plain, layout)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"a rule cannot hold this value: {error}") from None
