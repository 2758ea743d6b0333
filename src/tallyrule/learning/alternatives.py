"""Rules that are nearly as good as the best, and do without some of its columns."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from tallyrule.errors import InputError, counted, listing, silenced, warn
from tallyrule.learning.data import Labelled
from tallyrule.learning.items import ItemRecipe
from tallyrule.rule.model import Rule

NEAR = 0.02  # in training AUC, or under a floor in sensitivity plus specificity

Found = dict[frozenset[str], Rule]  # by the columns that each had to do without


def alternatives_to(best: Rule, recipe: ItemRecipe, data: Labelled, size: int) -> list[Rule]:
    """Up to `n_alternatives` rules on other sets of columns, the best first.

    Each column of `best` is left out in turn, so that as many as possible have a rule that does
    without them. Where too few of those come near it, columns of theirs are left out too.
    """
    excluded = recipe.nameable(data.samples).several("exclude", recipe.exclude)
    found: Found = {}

    def learned(without: frozenset[str], calibration: Any) -> Rule:
        changed = replace(recipe, max_terms=size, exclude=[*excluded, *without])
        with silenced():  # the first fit has given the same warnings
            return replace(changed, calibration=calibration).learn(data)[0]

    def vary(rule: Rule, without: frozenset[str]) -> None:
        for more in (without | {column} for column in rule.columns):
            with suppress(InputError):  # the constraints or the floors need that column
                other = found.get(more) or learned(more, "train")
                if other.terms and all({*other.columns} != {*r.columns} for r in found.values()):
                    found[more] = other

    def near(without: frozenset[str]) -> bool:
        return merit(found[without]) >= merit(best) - NEAR

    vary(best, frozenset())
    varied: list[frozenset[str]] = []
    while sum(map(near, found)) < recipe.n_alternatives and len(varied) < recipe.n_alternatives:
        if not (waiting := [without for without in found if without not in varied]):
            break
        varied.append(max(waiting, key=lambda without: merit(found[without])))
        vary(found[varied[-1]], varied[-1])
    ranked = sorted(found, key=lambda x: (not (near(x) and len(x) == 1), -merit(found[x])))
    chosen = ranked[: recipe.n_alternatives]
    if (n_near := sum(map(near, chosen))) < recipe.n_alternatives:
        vital = [c for c in best.columns if all(c in found[x].columns for x in found if near(x))]
        needed = f" None that did lacks {listing(vital)}." * bool(vital)
        warn(
            f"Found {counted(len(chosen), 'alternative')}, of which {n_near} came within {NEAR} of "
            f"the rule on the training samples.{needed}"
        )
    if recipe.calibration != "train":
        found = {without: learned(without, recipe.calibration) for without in chosen}
    return sorted((found[without] for without in chosen), key=merit, reverse=True)


def merit(rule: Rule) -> float:
    assert rule.training
    training = rule.training
    return training.sensitivity + training.specificity if training.floors else training.auc
