"""The `inspect` command."""

import json as json_module
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from tallyrule.cli.table_options import TableOptions, Tables
from tallyrule.errors import counted, listing

if TYPE_CHECKING:
    import pandas as pd

    from tallyrule.tables import Table

_MOST_COLUMNS = 40
_MOST_CLASSES = 10


def inspect(
    table: Tables,
    /,
    *,
    options: TableOptions | None = None,
    json: Annotated[bool, Parameter(negative=())] = False,
) -> None:
    """Show what is read from a table, and what is left out or assumed, before any fit.

    Parameters
    ----------
    table
        The table, as it was saved; or several, to be read as one.
    json
        Print JSON.
    """
    read = (options or TableOptions()).read(table, need_labels=False)
    suspects, advice = _screened(read)
    if json:
        print(json_module.dumps(_facts(read) | {"suspects": suspects}, indent=2))
    else:
        print("\n".join([*_lines(read), *advice]))


def _screened(table: "Table") -> tuple[list[dict[str, Any]], list[str]]:
    """The labels file's other columns that predict the class, as records and as lines."""
    if (
        table.metadata is None
        or table.labels is None
        or table.outcome != "binary"
        or table.obstacle
    ):
        return [], []
    from tallyrule.validation.screening import screened, warnings_of

    positive = (table.labels == table.positive).to_numpy(bool)
    suspects = screened(table.metadata, table.features.index, positive)
    lines = [f"  {sentence}" for sentence in warnings_of(suspects)]
    heading = ["", "Possible confounders"] if lines else []
    return suspects.reset_index().to_dict("records"), [*heading, *lines]


def _facts(table: "Table") -> dict[str, Any]:
    return {
        "samples": len(table.features),
        "features": len(table.features.columns),
        "classes": _class_counts(table),
        "positive": table.positive,
        "outcome": table.outcome,
        **_outcome_facts(table),
        "unit": table.unit,
        "kind": table.suggested_kind,
        "notes": list(table.notes),
        "sample_ids": table.features.index.tolist(),
        "feature_names": table.features.columns.tolist(),
    }


def _class_counts(table: "Table") -> dict[str, int]:
    """The positive class comes first, and ordered classes in their order."""
    if table.labels is None or table.outcome in ("survival", "continuous"):
        return {}
    counts = table.labels.value_counts().sort_index().to_dict()
    return dict(sorted(counts.items(), key=lambda pair: pair[0] != table.positive))


def _outcome_facts(table: "Table") -> dict[str, Any]:
    """Of an outcome that has no classes."""
    if (labels := table.labels) is None or table.outcome not in ("survival", "continuous"):
        return {}
    if table.outcome == "continuous":
        return {"values": _spread(labels, labels.attrs["unit"])}
    times = _spread(labels["time"], labels.attrs["time_unit"])
    return {"event": labels.attrs["event"], "events": int(labels["event"].sum()), "times": times}


def _spread(numbers: "pd.Series", unit: str | None) -> dict[str, Any]:
    return {name: float(numbers.agg(name)) for name in ("min", "median", "max")} | {"unit": unit}


def _outcome_line(table: "Table") -> str:
    facts = _outcome_facts(table)
    if spread := facts.get("times") or facts.get("values"):
        unit = f" {spread['unit']}" if spread["unit"] else ""
        extent = f"{spread['min']:g} to {spread['max']:g}{unit}, median {spread['median']:g}"
        if "events" not in facts:
            return f"Number    {extent}"
        name = f" ({facts['event']})" * (facts["event"] != "event")
        events, censored = counted(facts["events"], "event"), len(table.features) - facts["events"]
        return f"Survival  {events}{name}, {censored:,} censored; times from {extent}"
    classes = [
        f"{name!r} {count:,}{' (positive)' * (name == table.positive)}"
        for name, count in _class_counts(table).items()
    ]
    classes[_MOST_CLASSES:] = ["..."] * (len(classes) > _MOST_CLASSES)
    listed = ", ".join(classes) or "not chosen; give --target, with --labels if need be"
    is_ordered = table.outcome == "ordinal" and not table.obstacle
    return f"Classes   {listed}{' (in order)' * is_ordered}"


def _lines(table: "Table") -> list[str]:
    from tallyrule.rule.names import short_names

    features = table.features
    lines = [
        f"Samples   {len(features):,}: {listing(features.index, 3)}",
        f"Features  {len(features.columns):,}: {_feature_summary(table)}",
        _outcome_line(table),
        f"Suits     --kind {table.suggested_kind}",
        "",
    ]
    # The values of one taxon or gene say little, and there are too many to list.
    shown = features.columns[: 5 if table.suggested_kind == "signature" else _MOST_COLUMNS]
    names = short_names(shown, features.columns)
    width = min(max(map(len, names.values())), 40)
    lines += [
        f"  {names[column]:<{width}}  {_column_summary(features[column])}" for column in shown
    ]
    if rest := len(features.columns) - len(shown):
        lines.append(f"  and {rest:,} more")
    if table.notes:
        lines += ["", "Notes", *(f"  {note}" for note in table.notes)]
    return lines


def _feature_summary(table: "Table") -> str:
    if table.unit:
        beside = f", beside {listing(table.covariates)}" * bool(table.covariates)
        return "abundances" + f" ({table.unit})" * (table.unit != "abundance") + beside
    numeric = sum(
        d.kind == "f" or _is_censored(table.features[n]) for n, d in table.features.dtypes.items()
    )
    return f"{numeric:,} numeric, {len(table.features.columns) - numeric:,} categorical"


def _is_censored(column: "pd.Series") -> bool:
    """Whether it holds numbers, with text such as `<0.01` among them."""
    return column.dtype == object and any(isinstance(value, float) for value in column.dropna())


def _column_summary(column: "pd.Series") -> str:
    values = column.dropna().to_numpy()
    gaps = f"; {len(column) - len(values):,} missing" * (len(values) < len(column))
    if not len(values):
        return "empty"
    if column.dtype.kind == "f":
        return f"{values.min():g} to {values.max():g}{gaps}"
    if _is_censored(column):
        numbers = [value for value in values if isinstance(value, float)]
        limits = sorted({value for value in values if isinstance(value, str)})
        censored = f"{len(values) - len(numbers):,} censored ({listing(limits, 3)})"
        return f"{min(numbers):g} to {max(numbers):g}; {censored}{gaps}"
    ordered = getattr(column.dtype, "ordered", False)
    levels = list(column.cat.categories) if ordered else sorted(set(values))
    count = counted(len(levels), "category", "categories") + " in order" * ordered
    return f"{count}: {listing(levels, 4)}{gaps}"
