"""`tallyrule evaluate`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from tallyrule.cli.alternatives import alternative_files, saved_alternatives
from tallyrule.cli.cohort_options import CohortOptions, SampleOptions
from tallyrule.cli.flags import (
    COHORTS,
    COLUMN,
    FILE,
    OUTPUT,
    PLAIN,
    RULE,
    SEARCH,
    TESTING,
)
from tallyrule.cli.messages import about, note
from tallyrule.cli.progress import progress_bar
from tallyrule.cli.result_options import ResultOptions
from tallyrule.cli.rule_options import RuleOptions
from tallyrule.cli.table_options import TableOptions, Tables
from tallyrule.errors import InputError
from tallyrule.files import check_writable

if TYPE_CHECKING:
    from tallyrule.rule import Rule
    from tallyrule.tables import Table


def evaluate(
    table: Tables,
    /,
    *,
    folds: Annotated[int, TESTING] = 5,
    repeats: Annotated[int | None, TESTING] = None,
    group: Annotated[str | None, COHORTS, COLUMN] = None,
    leave_one_group_out: Annotated[bool, TESTING, PLAIN] = False,
    test: Annotated[Path | None, TESTING, FILE] = None,
    test_labels: Annotated[Path | None, TESTING, FILE] = None,
    rename: Annotated[Path | None, TESTING, FILE] = None,
    permutations: Annotated[int, TESTING] = 0,
    forest: Annotated[bool, TESTING] = True,
    output: Annotated[Path | None, RULE, OUTPUT] = None,
    jobs: Annotated[int | None, SEARCH] = None,
    scheduler: Annotated[str | None, SEARCH, Parameter(metavar="ADDRESS")] = None,
    results: ResultOptions | None = None,
    learning: RuleOptions | None = None,
    reading: TableOptions | None = None,
) -> None:
    """Learn a rule, and measure how well it does on samples that it has not seen.

    Parameters
    ----------
    table
        The samples and their features. Several tables are aligned, and read as one.
    folds
        The folds of the cross-validation.
    repeats
        How often to deal the folds anew; by default 3, or 1 from 2,000 samples on.
    group
        A column, such as the patient, whose samples stay in one fold.
    leave_one_group_out
        Make each group, such as a cohort, a fold of its own.
    test
        An external cohort on which to score the rule. It is read with the same flags.
    test_labels
        The file that holds that cohort's outcome; by default the one given to --labels.
    rename
        Maps columns and levels, as for `validate`, for --test and for the rules of --compare.
    permutations
        Runs on shuffled labels, for a p-value. 99 or 999 are usual.
    forest
        Compare with a random forest.
    output
        Save the rule here, for `predict` and `export`.
    jobs
        Processes; by default every core, for a long run. The results do not depend on it.
    scheduler
        Run on the Dask cluster at this address.
    """
    learning, reading = learning or RuleOptions(), reading or TableOptions()
    if test_labels and not test:
        raise InputError("--test-labels needs --test, the cohort that they belong to.")
    if leave_one_group_out and group is None:
        raise InputError("--leave-one-group-out needs --group COLUMN.")
    results = results or ResultOptions()
    if rename and not (test or results.compare):
        raise InputError(
            "--rename maps names to a finished rule's, so it needs --test or --compare."
        )
    if rename and results.compare and len(table) > 1:
        raise InputError("--rename with --compare takes one table. Rename the rule's columns.")
    results.check([*table, *reading.files, test, test_labels, rename], output)
    for file in alternative_files(output, learning.alternatives):
        check_writable(file, inputs=[*table, *reading.files, test, test_labels, rename])
    rivals = results.rivals()
    data = learning.read(table, reading, group, results.by)
    for_rivals = data.features
    if rivals and len(table) == 1:
        # They may need columns that the learner is not given, or reads in another way.
        reread = SampleOptions.like(reading, rename=rename)
        again = reread.read_samples(table[0], [*rivals.values()])
        for_rivals = _same_samples(again, data)

    from tallyrule import evaluation
    from tallyrule.cli.learners import learner_for

    learner = learner_for(data, learning, jobs)
    # The rule names its own classes, but not the value that was the event.
    event = reading.positive if reading.event else None
    test_reading = CohortOptions.like(
        reading, labels=test_labels or reading.labels, positive=event, rename=rename
    )
    with progress_bar("Evaluating") as progress:
        result = evaluation.evaluate(
            learner.estimator(),
            data.features,
            data.labels,
            folds=folds,
            repeats=repeats,
            groups=data.groups,
            cohorts=data.cohorts,
            adjust=data.confounders,
            screen=data.metadata,
            leave_one_group_out=leave_one_group_out,
            test=partial(_cohort, test, test_reading) if test else None,
            compare={name: (rival, for_rivals) for name, rival in rivals.items()},
            by=data.subgroups,
            prevalence=results.prevalence,
            permutations=permutations,
            forest=forest,
            n_jobs=jobs,
            scheduler=scheduler,
            random_state=learning.seed,
            progress=progress,
        )
    if output:
        result.rule.save(output)
        note(f"Saved the rule. To use it: tallyrule predict {output} TABLE")
    if learning.alternatives:  # their figures are from training, so they stay out of the results
        rule, _, alternatives = learner.learn()
        note(saved_alternatives(rule, alternatives, output).strip())
    sources: dict[str, Any] = {
        "table": table,
        "group": group,
        "test": test,
        "test_labels": test_labels,
    }
    sources |= {"cohort": learning.cohort, "adjust": learning.adjust}
    results.publish(result, data, **sources, rename=rename, **asdict(reading))


def _same_samples(again: "Table", data: "Table") -> Any:
    """The rows of a second reading that the first one kept."""
    if not data.features.index.isin(again.features.index).all():
        raise InputError("Cannot tell which samples to give --compare. Name them with --id-column.")
    return again.features.loc[data.features.index]


def _cohort(path: Path, reading: CohortOptions, rule: "Rule") -> tuple[Any, Any]:
    with about(f"--test {path}"):
        cohort = reading.read_cohort(path, [rule])
    note(*(f"In the test cohort: {remark}" for remark in cohort.notes))
    return cohort.features, cohort.labels
