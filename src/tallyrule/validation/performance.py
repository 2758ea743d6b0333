"""What the results of `validate` and `evaluate` have in common."""

import json
import math
import platform
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import numpy as np
import pandas as pd

from tallyrule import __version__
from tallyrule.measures.estimates import Estimate
from tallyrule.rule.model import Rule
from tallyrule.validation.judges import Judge
from tallyrule.validation.judges.base import flat
from tallyrule.validation.measured import Measured

_ENDS = ["estimate", "low", "high"]
# JSON has these for every outcome, as null where there is no such thing.
_ALWAYS = (
    *("auc", "sensitivity", "specificity", "ppv", "npv", "brier"),
    *("calibration_slope", "calibration_intercept", "observed_over_expected"),
)


def _estimate(metric: str) -> Any:
    return property(lambda self: float(self.overall[metric].estimate), doc="NaN if undefined.")


def _table(name: str) -> Any:
    return property(lambda self: self.overall.table(name), doc="Empty for other outcomes.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Performance(ABC):
    """How a rule did on labelled samples. docs/validation.md describes each table."""

    rule: Rule
    overall: Measured
    by_subgroup: dict[tuple[str, str], Measured]
    participants: pd.DataFrame
    left_out: dict[str, int]
    notes: tuple[str, ...]
    settings: dict[str, Any]
    versions: dict[str, str]

    auc = _estimate("auc")
    accuracy = _estimate("accuracy")
    balanced_accuracy = _estimate("balanced_accuracy")
    sensitivity = _estimate("sensitivity")
    specificity = _estimate("specificity")
    ppv = _estimate("ppv")
    npv = _estimate("npv")
    positive_likelihood_ratio = _estimate("positive_likelihood_ratio")
    negative_likelihood_ratio = _estimate("negative_likelihood_ratio")
    brier = _estimate("brier")
    log_loss = _estimate("log_loss")
    calibration_slope = _estimate("calibration_slope")
    calibration_intercept = _estimate("calibration_intercept")
    observed_over_expected = _estimate("observed_over_expected")
    concordance = _estimate("concordance")
    weighted_kappa = _estimate("weighted_kappa")
    spearman = _estimate("spearman")
    r2 = _estimate("r2")
    rmse = _estimate("rmse")
    mae = _estimate("mae")

    by_horizon = _table("by_horizon")
    risk_groups = _table("risk_groups")
    survival_curves = _table("survival_curves")
    at_risk = _table("at_risk")
    classes = _table("classes")
    confusion = _table("confusion")

    @property
    def judge(self) -> Judge:
        return self.overall.judge

    @property
    def metrics(self) -> pd.DataFrame:
        return self.overall.metrics[_ENDS]

    @property
    def undefined(self) -> dict[str, str]:
        """The reason why each measure that is NaN has no value."""
        return _reasons(self.overall)

    @property
    def thresholds(self) -> pd.DataFrame:
        return self.overall.thresholds

    @property
    def calibration_curve(self) -> pd.DataFrame | None:
        return self.overall.calibration_curve

    @property
    def decision_curve(self) -> pd.DataFrame:
        return self.overall.decision_curve

    @property
    def comparisons(self) -> pd.DataFrame:
        return self.overall.comparisons

    @property
    def paired(self) -> Estimate:
        return self.overall.paired

    @property
    def subgroups(self) -> pd.DataFrame:
        rows = [_size(part) | flat(part.metrics) for part in self.by_subgroup.values()]
        index = pd.MultiIndex.from_tuples(list(self.by_subgroup), names=["by", "subgroup"])
        return pd.DataFrame(rows, index)

    @property
    def better_than_chance(self) -> bool:
        return self.overall.beats_chance

    @property
    @abstractmethod
    def headline(self) -> str: ...

    @property
    @abstractmethod
    def findings(self) -> list[str]:
        """What supports the headline, and what qualifies it."""

    @property
    def verdict(self) -> str:
        """How far to trust the rule, in plain words."""
        return " ".join([self.headline, *self.findings])

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that has rows, by name. Those by subgroup start with `by` and `subgroup`."""
        headings = ["all", *self.judge.headings(self.participants.columns[1:])]
        tables = {
            "participants": self.participants.set_axis(headings, axis=1),
            "left_out": pd.Series(self.left_out, name="samples").rename_axis("reason").to_frame(),
            **_tables_of(self.overall),
            "subgroups": self.subgroups,
        }
        parts = {key: _tables_of(part) for key, part in self.by_subgroup.items()}
        for name in dict.fromkeys(name for part in parts.values() for name in part):
            found = {key: part[name] for key, part in parts.items() if name in part}
            tables[f"{name}_by_subgroup"] = pd.concat(found, names=["by", "subgroup"])
        return {name: table for name, table in (tables | self._own_tables()).items() if len(table)}

    def to_json(self) -> str:
        """Everything but the single samples' predictions. A measure that is undefined is null."""
        content = {
            **summary_of(self.overall),
            "better_than_chance": self.better_than_chance,
            "verdict": self.verdict,
            **self.judge.about(),
            **self._own_json(),
            "subgroups": [
                {"by": by, "subgroup": value, **summary_of(part)}
                for (by, value), part in self.by_subgroup.items()
            ],
            **dict.fromkeys(["thresholds", "calibration_curve", "decision_curve"]),
            **{name: _entry(self.overall.table(name)) for name in self.judge.tables},
            "participants": self.participants,
            "left_out": self.left_out,
            "card": str(self.rule),
            "notes": self.notes,
            "settings": self.settings,
            "versions": self.versions,
        }
        return json.dumps(_plain(content), indent=2, ensure_ascii=False, allow_nan=False)

    @abstractmethod
    def _own_tables(self) -> dict[str, pd.DataFrame]: ...

    @abstractmethod
    def _own_json(self) -> dict[str, Any]: ...


def summary_of(measured: Measured) -> dict[str, Any]:
    metrics = measured.metrics
    metrics = metrics.reindex(list(dict.fromkeys([*metrics.index, *_ALWAYS])))
    return {
        **metrics["estimate"],
        "intervals": {name: [low, high] for name, low, high in metrics[_ENDS[1:]].itertuples()},
        "undefined": _reasons(measured),
        **_size(measured),
        "paired": None
        if measured.paired.reason
        else dict(zip(_ENDS, measured.paired, strict=False)),
        "comparisons": measured.comparisons,
    }


def versions_of(*libraries: str) -> dict[str, str]:
    own = {"tallyrule": __version__, "python": platform.python_version()}
    return own | {name: metadata.version(name) for name in ("numpy", "scipy", "pandas", *libraries)}


def _size(measured: Measured) -> dict[str, Any]:
    return {**measured.size, "small": measured.small}


def _reasons(measured: Measured) -> dict[str, str]:
    return {name: str(reason) for name, reason in measured.metrics["reason"].dropna().items()}


def _tables_of(measured: Measured) -> dict[str, pd.DataFrame]:
    metrics = measured.metrics
    if not measured.paired.reason:
        metrics = pd.concat([metrics, pd.DataFrame([measured.paired], ["paired"])])
    tables = {name: measured.table(name) for name in measured.judge.tables}
    if (curve := measured.calibration_curve) is not None:
        tables["calibration_curve"] = curve.set_index("predicted", append=any(curve.index.names))
    if len(measured.decision_curve):
        theirs = {
            f"net_benefit of {name}": other.decision_curve["net_benefit"]
            for name, other in measured.others.items()
            if len(other.decision_curve)
        }
        tables["decision_curve"] = measured.decision_curve.assign(**theirs)
    tables = {
        "metrics": metrics.rename_axis("metric"),
        **tables,
        "comparisons": measured.comparisons,
    }
    return {name: table for name, table in tables.items() if len(table)}


def _entry(table: pd.DataFrame) -> Any:
    """A matrix, whose columns are named as its rows are, goes by row and then by column."""
    if table.empty:
        return None
    return table.to_dict("index") if table.columns.name else table


def _plain(value: Any) -> Any:
    """`value` in the types that JSON has."""
    if isinstance(value, pd.DataFrame):
        value = value.reset_index(drop=not any(value.index.names)).to_dict("records")
    if isinstance(value, np.generic | np.ndarray | pd.Index | pd.Series):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)
