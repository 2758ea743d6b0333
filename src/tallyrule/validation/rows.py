"""A result's tables as rows of text, for the terminal and the report alike."""

from collections.abc import Iterator, Mapping

import pandas as pd

from tallyrule.errors import counted
from tallyrule.exports.card import display_names
from tallyrule.measures.estimates import Estimate, Reason
from tallyrule.measures.percent import percent
from tallyrule.rule.model import Rule
from tallyrule.rule.names import quoted
from tallyrule.validation.cells import METRICS, Rows, block, difference, figure, wrapped
from tallyrule.validation.cells import REASONS as REASONS
from tallyrule.validation.cells import cell as cell
from tallyrule.validation.judges import Judge
from tallyrule.validation.judges.base import FEW_SAMPLES
from tallyrule.validation.judges.two_classes import threshold_rows as threshold_rows
from tallyrule.validation.measured import Measured
from tallyrule.validation.performance import Performance


def small_mark(judge: Judge) -> str:
    return f"* fewer than {FEW_SAMPLES} {judge.scarce}, so these figures say little"


def metric_rows(columns: Mapping[str, Measured]) -> Rows:
    first = next(iter(columns.values()))
    stated = f"{percent(first.prevalence)} prevalence" if first.prevalence else ""

    def cells(metric: str) -> Iterator[str]:
        for each in columns.values():
            same = each.label(metric) == first.label(metric)  # or its last horizon is earlier
            yield (
                each.cell(metric)
                if same
                else cell(metric, Estimate.undefined(Reason.PAST_FOLLOW_UP))
            )

    rows = [
        (first.label(metric).replace("the stated prevalence", stated), *cells(metric))
        for metric in METRICS
        if metric in first.metrics.index
    ]
    return [("Measure", *columns), *rows]


def subgroup_rows(result: Performance, metrics: tuple[str, ...]) -> Rows:
    """A small subgroup has a star, which `small_mark` explains."""
    rows = [
        (
            f"{quoted(by)} = {quoted(value)}{' *' * part.small}",
            size_cell(part.size),
            *(part.cell(metric) for metric in metrics),
        )
        for (by, value), part in result.by_subgroup.items()
    ]
    names = METRICS | {(lead := result.overall.suite.leading): result.overall.label(lead)}
    header = "Subgroup", result.judge.counted, *(names[metric] for metric in metrics)
    return [header, *rows] if rows else []


def size_cell(size: Mapping[str, float]) -> str:
    """`12 of 80`, where there is a count beside that of the samples."""
    return " of ".join(f"{count:,.0f}" for count in reversed(list(size.values())))


def comparison_rows(measured: Measured) -> Rows:
    rows = []
    for (name, metric), theirs, *_, lead, low, high, reason in measured.comparisons.itertuples():
        ours = figure(metric, measured[metric].estimate)
        ahead = difference(metric, Estimate(lead, low, high, reason))
        rows.append((quoted(name), measured.label(metric), ours, figure(metric, theirs), ahead))
    header = "Other rule", "Measure", "This", "Other", "Difference (95% interval)"
    return [header, *rows] if rows else []


def input_rows(rule: Rule, inputs: pd.DataFrame) -> Rows:
    """Only the columns with something to report."""
    names = display_names(rule)
    rows = [
        (names[column], "absent" if absent else "", *(f"{n:,}" if n else "" for n in counts))
        for column, absent, *counts in inputs[inputs.any(axis=1)].itertuples()
    ]
    return [("Column", "", "Gaps", "Unseen levels", "Out of range"), *rows] if rows else []


def participant_rows(result: Performance) -> Rows:
    headings = result.judge.headings(result.participants.columns[1:])
    rows: Rows = [("", "", "All", *map(quoted, headings))]
    last = None
    for (name, value), *cells in result.participants.itertuples():
        rows.append(("" if name == last else name, value and quoted(value), *cells))
        last = name
    return rows


def left_out_sentence(result: Performance) -> str:
    parts = [f"{counted(n, 'sample')} {reason}" for reason, n in result.left_out.items()]
    return f"Left out: {'; '.join(parts)}." if parts else "No sample was left out."


def shared_blocks(result: Performance) -> list[str]:
    """The subgroups and comparisons, as the terminal shows them."""
    judge, blocks = result.judge, [block("Beside other rules:", comparison_rows(result.overall), 2)]
    for number, metrics in enumerate(judge.by_subgroup):
        if not result.rule.outcome.has_probabilities:
            metrics = tuple(judge.without_risks.get(metric, metric) for metric in metrics)
        title = "" if number else "By subgroup:"
        blocks.append(block(title, subgroup_rows(result, metrics)).lstrip("\n"))
    if any(part.small for part in result.by_subgroup.values()):
        blocks[-1] += f"\n  {small_mark(judge)}"
    return blocks


def verdict_block(result: Performance) -> str:
    points = (wrapped(finding, "- ") for finding in result.findings)
    return "\n".join(["Verdict", "=======", wrapped(result.headline), *points])
