"""From the flags and a table to a way of learning. Only `evaluate` needs it as an estimator."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

import tallyrule
from tallyrule.cli.messages import note
from tallyrule.cli.rule_options import RuleOptions
from tallyrule.errors import InputError
from tallyrule.learning import outcomes
from tallyrule.learning.adjustment import Confounders
from tallyrule.learning.alternatives import alternatives_to
from tallyrule.learning.checklist import ChecklistRecipe
from tallyrule.learning.consensus import ConsensusRecipe
from tallyrule.learning.data import Labelled
from tallyrule.learning.outcomes.recipe import FORMS
from tallyrule.learning.points import PointsRecipe
from tallyrule.learning.scorecard import ScorecardRecipe
from tallyrule.learning.signature import SignatureRecipe
from tallyrule.learning.weakness import warn_of_weakness
from tallyrule.rule import Rule
from tallyrule.rule.samples import Samples
from tallyrule.tables import Table
from tallyrule.tables.labels.labelling import OUTCOMES

# The recipe and its estimator: for two classes by --kind, and otherwise by the outcome.
LEARNERS: dict[str, tuple[Any, str]] = {
    "signature": (SignatureRecipe, "SignatureClassifier"),
    "consensus": (ConsensusRecipe, "ConsensusClassifier"),
    "checklist": (ChecklistRecipe, "ChecklistClassifier"),
    "points": (PointsRecipe, "PointScoreClassifier"),
    "scorecard": (ScorecardRecipe, "ScorecardClassifier"),
    "survival": (outcomes.SurvivalRecipe, "SurvivalScore"),
    "ordinal": (outcomes.OrdinalRecipe, "OrdinalScoreClassifier"),
    "multiclass": (outcomes.MulticlassRecipe, "MulticlassScoreClassifier"),
    "continuous": (outcomes.NumberRecipe, "ScoreRegressor"),
}
_FLAGS = {
    "cuts": "--cut",
    "signs": "--sign",
    "horizons": "--horizon",
    "max_terms": "--terms",
    "max_columns": "--columns",
    "n_alternatives": "--alternatives",
}


class Learned(NamedTuple):
    rule: Rule
    size: int  # the limit that it was learned under
    alternatives: list[Rule]


@dataclass(frozen=True)
class Learner:
    recipe: Any
    estimator_name: str
    table: Table

    def learn(self) -> Learned:
        """What the estimator's `fit` does, without the time that importing scikit-learn takes."""
        recipe, table, samples = self.recipe, self.table, Samples(self.table.features)
        roles = table.groups, Confounders.checked(samples, table.cohorts, table.confounders)
        if table.outcome != "binary":
            rule, size = recipe.learn(recipe.data(samples, table.labels, None, *roles))
            return Learned(rule, size, [])
        data = Labelled.checked(samples, np.asarray(table.labels), table.positive, None, *roles)
        rule, size = recipe.learn(data)
        wanted = getattr(recipe, "n_alternatives", 0) and rule.terms
        alternatives = alternatives_to(rule, recipe, data, size) if wanted else []
        warn_of_weakness(rule)
        return Learned(rule, size, alternatives)

    def estimator(self) -> Any:
        """An unfitted estimator that learns the same rule."""
        model = getattr(tallyrule, self.estimator_name)()
        known = {"max_columns": self.recipe.max_terms, "positive": self.table.positive}
        known |= vars(self.recipe)
        return model.set_params(**{name: known[name] for name in model.get_params()})


def learner_for(table: Table, options: RuleOptions, jobs: int | None) -> Learner:
    """Says which kind it took, if that was left open. A flag that does not apply is an error."""
    two_classes = table.outcome == "binary"
    suits = "scorecard" if two_classes and options.columns else table.suggested_kind
    kind, settings = options.kind or suits, options.settings(table)
    if options.kind is None:
        advice = " For a card to use at the bedside, try --kind scorecard." * (kind == "points")
        note(f"Taking --kind {kind}, which suits this table.{advice}")
    recipe, estimator = LEARNERS[kind if two_classes else table.outcome]
    if two_classes:
        _check_for_two_classes(kind, recipe, settings)
    else:
        _check_for_others(kind, recipe, settings, OUTCOMES[table.outcome][0])
        settings["kind"] = kind
    if "max_columns" in settings:
        settings["max_terms"] = settings.pop("max_columns")
    if options.terms == "all":
        if kind != "consensus":
            raise InputError("--terms all keeps every vote, so it needs --kind consensus.")
        settings["max_terms"] = None
    return Learner(recipe(**settings, unit=table.unit, n_jobs=jobs), estimator, table)


def _check_for_two_classes(kind: str, recipe: Any, settings: dict[str, Any]) -> None:
    _refuse(settings.keys() & {"horizons"}, "two classes.")
    size = "max_columns" if kind == "scorecard" else "max_terms"
    foreign = settings.keys() - (_settings_of(recipe) - {"max_terms"}) - {size}
    _refuse(foreign & {"max_terms"}, f"--kind {kind}. Give --columns.")
    _refuse(foreign, f"--kind {kind}.")


def _check_for_others(kind: str, recipe: Any, settings: dict[str, Any], noun: str) -> None:
    if kind not in FORMS:
        raise InputError(f"--kind {kind} does not apply to {noun}. Give {' or '.join(FORMS)}.")
    if {"max_terms", "max_columns"} <= settings.keys():
        raise InputError(f"For {noun}, --terms and --columns are the same. Give one.")
    _refuse(settings.keys() - _settings_of(recipe) - {"max_columns"}, f"{noun}.")
    of_any_form = set[str]().union(*map(_settings_of, FORMS.values()))
    _refuse(settings.keys() & (of_any_form - _settings_of(FORMS[kind])), f"--kind {kind}.")


def _settings_of(recipe: Any) -> set[str]:
    return {field.name for field in fields(recipe) if field.init}


def _refuse(names: set[str], where: str) -> None:
    if names:
        flag = _FLAGS.get(name := min(names), "--" + name.replace("_", "-"))
        raise InputError(f"{flag} does not apply to {where}")
