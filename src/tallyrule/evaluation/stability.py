"""How often the folds' rules chose each column, and what they took in its place."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tallyrule.evaluation.study import Study
from tallyrule.rule.model import Rule
from tallyrule.rule.terms import Measure, Term

# The rank correlation from which one column is taken to stand in for another.
ALIKE = 0.5


def stability(rule: Rule, folds: Sequence[Sequence[Term]], has_sides: bool) -> pd.DataFrame:
    """For each column that any rule used: the share of folds that chose it, and on which side."""
    counts = Counter(pair for terms in folds for pair in _sides(terms).items())
    final = _sides(rule.terms)
    rows = [
        {
            "column": column,
            "in_rule": column in final,
            "chosen": sum(counts[column, side] for side in (1, 0, -1)) / len(folds),
            "for": has_sides * counts[column, 1] / len(folds),
            "against": has_sides * counts[column, -1] / len(folds),
        }
        for column in sorted({column for column, _ in counts}.union(final))
    ]
    table = pd.DataFrame(rows, columns=["column", "in_rule", "chosen", "for", "against"])
    table = table.astype({"in_rule": bool, "chosen": float, "for": float, "against": float})
    return table.sort_values(["in_rule", "chosen"], ascending=False).set_index("column")


def stand_ins(rule: Rule, folds: Sequence[Sequence[Term]], study: Study) -> pd.DataFrame:
    """Numbers and clades that were chosen in folds that lacked a correlated one of the rule."""
    chosen, final = [set(_sides(terms)) for terms in folds], _sides(rule.terms)
    members = {
        name: columns
        for terms in (*folds, rule.terms)
        for term in terms
        for name, columns in _subjects(term).items()
        if all(study.types.get(column) == "number" for column in columns)
    }
    names = sorted(members)
    ranks = pd.DataFrame({n: sum(map(study.samples.numbers, members[n])) for n in names}).rank()
    rows = []
    for column in (column for column in final if column in ranks):
        instead = Counter(other for fold in chosen if column not in fold for other in fold)
        others = [name for name in names if name in instead and name not in final]
        with np.errstate(invalid="ignore", divide="ignore"):
            correlations = ranks[others].corrwith(ranks[column])
        for other in sorted(others, key=lambda name: -instead[name]):
            if abs(correlations[other]) >= ALIKE:
                rows.append((column, other, correlations[other], instead[other] / len(folds)))
    return pd.DataFrame(rows, columns=["column", "stand_in", "correlation", "instead"])


def _sides(terms: Sequence[Term]) -> dict[str, int]:
    """+1 where higher values raise the total, -1 where they lower it, 0 if there is no order."""
    pushes: Counter[str] = Counter()
    for term in terms:
        pushes.update(dict.fromkeys(_subjects(term), term.direction * term.points))
    return {column: int(np.sign(push)) for column, push in pushes.items()}


def _subjects(term: Term) -> dict[str, tuple[str, ...]]:
    """What choosing the term chooses, each with its columns. A clade is chosen as a whole."""
    if isinstance(term, Measure) and term.is_named_sum:
        return {term.column: term.members}
    return {column: (column,) for column in term.columns}
