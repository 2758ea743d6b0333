"""The report: one HTML page that needs no other file and no network."""

import base64
from typing import TYPE_CHECKING, Any

import jinja2

import tallyrule
from tallyrule.exports.card import card_of
from tallyrule.exports.html import calculator_html, card_html
from tallyrule.files import PathLike, check_writable, write_atomically
from tallyrule.measures.percent import percent, percent_parts
from tallyrule.report.calibration import MOST_DOTS
from tallyrule.report.drawing import FULL, HALF, Drawing
from tallyrule.report.figures import drawings_of
from tallyrule.report.results import check_result, is_evaluation
from tallyrule.report.subgroups import SHARES
from tallyrule.report.views import view_of
from tallyrule.rule.names import quoted
from tallyrule.validation import rows
from tallyrule.validation.cells import amount
from tallyrule.validation.judges.base import RATIO_OFF, is_off
from tallyrule.validation.performance import Performance

if TYPE_CHECKING:
    from tallyrule.evaluation import Evaluation

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("tallyrule.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"percent": percent, "quoted": quoted, "thousands": "{:,}".format}
_TEMPLATES.globals |= {"view_of": view_of, "most_dots": MOST_DOTS}


def write_report(result: Performance, path: PathLike) -> None:
    """Write what `validate` or `evaluate` found as one page, with the card and a calculator."""
    check_result(result, "A report")
    check_writable(path)
    view = view_of(result)
    page = _TEMPLATES.get_template("report.html").render(
        result=result,
        learned=is_evaluation(result),
        title=card_of(result.rule).title,
        view=view,
        card=card_html(result.rule),
        calculator=calculator_html(result.rule) if result.rule.terms else None,
        tiles=[(*_tile(result, metric), _fault(result, metric)) for metric in view.tiles],
        rows=rows,
        small=any(part.small for part in result.by_subgroup.values()),
        subgroup_comparisons=_subgroup_comparison_rows(result),
        images={name: _image(drawing) for name, drawing in drawings_of(result).items()},
        settings=_setting_rows(result),
        **_about_learning() if is_evaluation(result) else {},
    )
    write_atomically(path, page)


def _about_learning() -> dict[str, Any]:
    # These load the solvers, which a Validation's report can do without.
    from tallyrule.evaluation import cohort_wording, targets, wording

    return {"wording": wording, "cohort_wording": cohort_wording, "n_trees": targets.N_TREES}


def _image(drawing: Drawing) -> dict[str, Any]:
    """A figure as a data address. Inside an image, nothing in a user's names can run."""
    address = f"data:image/svg+xml;base64,{base64.b64encode(drawing.as_svg()).decode()}"
    share = f"{drawing.width / FULL:.2f}"
    return {"address": address, "share_of_width": share, "wide": drawing.width > HALF}


def _tile(result: Performance, metric: str) -> tuple[str, str, str]:
    """A measure's name, its value, and its interval or the reason why it has no value."""
    name, (value, low, high, reason) = result.overall.label(metric), result.overall[metric]
    if reason:
        return name, "n/a", rows.REASONS[reason]
    if metric in ("mae", "rmse"):
        return name, amount(value), f"{amount(low)} to {amount(high)}"
    if metric not in SHARES:
        return name, f"{value:z.2f}", f"{low:z.2f} to {high:z.2f}"
    share, start, end = percent_parts(value, (low, high))
    return name, f"{share}%", f"{start} to {end}%"


def _fault(result: Performance, metric: str) -> str:
    """Few readers know at a glance which way observed over expected points."""
    ratio = result.overall[metric]
    if metric != "observed_over_expected" or not is_off(ratio, 1, RATIO_OFF):
        return ""
    return f"Risks too {'low' if ratio.estimate > 1 else 'high'}"


def _subgroup_comparison_rows(result: Performance) -> rows.Rows:
    if not (result.by_subgroup and result.overall.rivals):
        return []
    heading, *names = (row[0] for row in rows.subgroup_rows(result, ()))
    table = [(heading, *rows.comparison_rows(result.overall)[0])]
    for name, part in zip(names, result.by_subgroup.values(), strict=True):
        table += [(name, *row) for row in rows.comparison_rows(part)[1:]]
    return table


def _setting_rows(result: Performance) -> list[tuple[str, str]]:
    settings = result.settings
    if is_evaluation(result):
        rule, step = ("Model", _model(result)), "Evaluation"
        names = "folds", "repeats", "leave_one_group_out", "permutations", "forest", "random_state"
        options = {name: settings[name] for name in names}
        options |= {
            name: settings[name] for name in ("cohorts", "adjust", "steps") if settings[name]
        }
    else:
        rule, step, options = ("Rule's fingerprint", settings["fingerprint"]), "Validation", {}
    if settings["prevalence"]:
        options["prevalence"] = settings["prevalence"]
    found = [
        ("Read with", _arguments(settings.get("reading", {}))),
        rule,
        (step, _arguments(options)),
        ("Versions", ", ".join(f"{name} {version}" for name, version in result.versions.items())),
    ]
    return [row for row in found if row[1]]


def _model(result: "Evaluation") -> str:
    settings = result.settings
    defaults = getattr(tallyrule, settings["model"], tallyrule.SignatureClassifier)().get_params()
    changed = {
        name: value
        for name, value in settings["parameters"].items()
        if name in ("max_terms", "max_columns") or repr(value) != repr(defaults.get(name))
    }
    return f"{settings['model']}({_arguments(changed)})"


def _arguments(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
