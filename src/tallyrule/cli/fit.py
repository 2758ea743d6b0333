"""`tallyrule fit`."""

from pathlib import Path
from typing import Annotated

from tallyrule.cli.alternatives import alternative_files, saved_alternatives
from tallyrule.cli.flags import (
    COHORTS,
    COLUMN,
    OUTPUT,
    RULE,
    SEARCH,
)
from tallyrule.cli.messages import about, note
from tallyrule.cli.rule_options import RuleOptions
from tallyrule.cli.table_options import TableOptions, Tables, named
from tallyrule.files import check_writable


def fit(
    table: Tables,
    /,
    *,
    output: Annotated[Path | None, RULE, OUTPUT] = None,
    group: Annotated[str | None, COHORTS, COLUMN] = None,
    jobs: Annotated[int | None, SEARCH] = None,
    learning: RuleOptions | None = None,
    reading: TableOptions | None = None,
) -> None:
    """Learn a rule from a table, and print its card.

    Parameters
    ----------
    table
        The samples and their features. Several tables are aligned, and read as one.
    output
        Save the rule here, for `predict` and `export`.
    group
        A column, such as the patient, whose samples stay together in held-out folds.
    jobs
        Threads for large tables; by default every core. The rule does not depend on it.
    """
    learning, reading = learning or RuleOptions(), reading or TableOptions()
    for file in filter(None, [output, *alternative_files(output, learning.alternatives)]):
        check_writable(file, inputs=[*table, *reading.files])
    data = learning.read(table, reading, group)

    from tallyrule.cli.learners import learner_for

    learner = learner_for(data, learning, jobs)
    with about(named(table)):
        rule, size, alternatives = learner.learn()
    if learner.recipe.max_terms == "auto":
        flag = "--columns" if learning.columns else "--terms"
        note(f"Chose {flag} {size}, the fewest that did about as well as any.")
    if output:
        rule.save(output)
    print(f"{rule}{saved_alternatives(rule, alternatives, output)}")
    if output:
        note(f"Saved the rule. To use it: tallyrule predict {output} TABLE")
