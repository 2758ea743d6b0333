"""An Evaluation in words and tables of text, for the terminal and the report alike."""

from typing import TYPE_CHECKING

from tallyrule.errors import counted
from tallyrule.evaluation import cohort_wording
from tallyrule.exports.card import display_names
from tallyrule.measures.percent import percent
from tallyrule.rule.names import short_names
from tallyrule.rule.outcome import SeveralClasses
from tallyrule.validation import verdict
from tallyrule.validation.cells import METRICS, Rows, block, difference, figure
from tallyrule.validation.judges.base import estimate_in
from tallyrule.validation.rows import left_out_sentence, metric_rows, shared_blocks, verdict_block

if TYPE_CHECKING:
    from tallyrule.evaluation.result import Evaluation

MODELS = {
    "rule": "This rule",
    "logistic": "L1 logistic regression",
    "cox": "L1 Cox regression",
    "ordinal": "L1 ordinal regression",
    "multinomial": "L1 multinomial regression",
    "linear": "L1 linear regression",
    "forest": "Random forest",
    "majority": "Majority class",
    "null": "No predictors",
    "confounders": "Confounders alone",
    "confounders_and_rule": "Confounders and rule",
}
# The models that are free to use every column.
RIVALS = "logistic", "cox", "ordinal", "multinomial", "linear", "forest"
# The headings of the measures that the table of baselines shows, if the outcome has them.
_SHOWN = {"auc": "AUC", "accuracy": "Accuracy", "brier": "Brier", "log_loss": "Log loss"}
_SHOWN |= {"rmse": "RMSE", "mae": "MAE"}
# With fewer shuffles than this, no p-value can be significant.
ENOUGH_PERMUTATIONS = 19
# The usual advice is at least so many samples of the rarer class for each candidate column.
EVENTS_PER_COLUMN = 10
STAND_INS_SHOWN = 3  # for each column


def headline(result: "Evaluation") -> str:
    if not result.better_than_chance:
        return verdict.no_claim(result)
    claim = verdict.claim(
        result, "In cohorts left out" if len(result.cohorts) else "In cross-validation"
    )
    if result.external and result.external.overall.lead.low <= result.overall.suite.chance:
        return f"{claim}, but the external cohort did not confirm it."
    return claim + (cohort_wording.caveat(result) or verdict.caveat(result))


def findings(result: "Evaluation") -> list[str]:
    first = [part(result) for part in (_held_out, _shuffled, _external)]
    first += cohort_wording.findings(result)
    last = [part(result) for part in (_price, _few_events, _steadiness)]
    return list(
        filter(
            None,
            [*first, *result.judge.doubts(result.overall), *verdict.shared_findings(result), *last],
        )
    )


def _held_out(result: "Evaluation") -> str:
    judge, overall = result.judge, result.overall
    lead = (
        f"On held-out samples its {judge.lead} was {verdict.with_interval(overall.lead)}, where "
        f"{overall.suite.chance:g} is chance"
    )
    training, figures = result.rule.training, result.rule.figures
    own = figures.measures.get(overall.suite.leading) if figures else training and training.auc
    if not result.better_than_chance:
        flattering = (
            f" The training {judge.lead} of {own:.2f} is no evidence that it works." if own else ""
        )
        return f"{lead}.{flattering} Do not rely on this rule."
    return f"{lead} and 1 is perfect. {judge.summary(overall)}".strip()


def _shuffled(result: "Evaluation") -> str:
    if result.p_value is None:
        return ""
    runs = len(result.shuffled_aucs)
    as_good = round(result.p_value * (runs + 1)) - 1
    too_few = "; too few runs to decide" if runs < ENOUGH_PERMUTATIONS else ""
    return (
        f"Of {counted(runs, 'run')} on shuffled labels, {as_good or 'none'} did as well "
        f"(p = {result.p_value:.2g}{too_few})."
    )


def _external(result: "Evaluation") -> str:
    if result.external is None:
        untried = result.better_than_chance and not (
            result.settings["leave_one_group_out"] or len(result.cohorts)
        )
        return "It has not been tried on an external cohort." if untried else ""
    measured = result.external.overall
    cohort = f"On an external cohort of {counted(measured.samples, 'sample')}"
    judge, lead, accuracy = result.judge, measured.lead, percent(result.external.accuracy)
    if lead.reason:
        found = f"it has no {judge.lead}" if accuracy == "n/a" else f"its accuracy was {accuracy}"
        return f"{cohort}, {judge.unfit}, {found}."
    doubt = "" if measured.beats_chance else ", which is no better than chance,"
    sentence = f"{cohort} its {judge.lead} was {verdict.with_interval(lead)}{doubt}"
    sentence = (
        sentence.rstrip(",") if accuracy == "n/a" else f"{sentence} and its accuracy {accuracy}"
    )
    if faults := judge.faults(measured):
        sentence += f". There its {judge.forecasts} were {' and '.join(faults)}"
    return " ".join([f"{sentence}.", *judge.doubts(measured)])


def _few_events(result: "Evaluation") -> str:
    events, columns = result.overall.rarer, result.settings["features"]
    if events >= EVENTS_PER_COLUMN * columns:
        return ""
    return (
        f"{result.judge.scarcity(events)} for "
        f"{counted(columns, 'candidate column')}. That is too few to settle which of them belong "
        f"in the rule: {EVENTS_PER_COLUMN} for each are advised."
    )


def _price(result: "Evaluation") -> str:
    rivals, lead = result.baselines.filter(RIVALS, axis=0), result.overall.suite.leading
    name = rivals[lead].idxmax()
    value, low, gain, gain_low = (
        rivals.loc[name, lead + s] for s in ("", "_low", "_gain", "_gain_low")
    )
    model = "A random forest" if name == "forest" else MODELS[name]
    reached = f"{model}, free to use every column, reached {result.judge.lead} {value:.2f}"
    if not result.better_than_chance and low > result.overall.suite.chance:
        return f"{reached}, so there may be a signal that a short rule misses."
    if gain_low > 0 and gain >= 0.005:
        return f"{reached}, so simplicity costs about {gain:.2f}."
    if result.better_than_chance and round(value, 2) > round(result.overall.lead.estimate, 2):
        return f"{reached}, a lead that could be due to chance."
    return f"{reached}."


def _steadiness(result: "Evaluation") -> str:
    chosen = result.stability.loc[result.stability["in_rule"], "chosen"]
    steady = int((chosen >= 0.5).sum())
    if chosen.empty or not result.better_than_chance:
        return ""
    if steady == len(chosen):
        return "Every column of the rule was chosen in at least half of the folds."
    return (
        f"Of the rule's {counted(len(chosen), 'column')}, {steady or 'none'} "
        f"{'were' if steady > 1 else 'was'} chosen in at least half of the folds. Other samples "
        f"might well replace {'the rest' if steady else 'them'}."
    )


def design(result: "Evaluation") -> str:
    """How the samples were held out."""
    settings = result.settings
    samples = counted(settings["samples"], "sample")
    if settings["cohorts"]:
        return f"{samples}, leaving out each of {settings['cohorts']:,} cohorts in turn"
    if settings["leave_one_group_out"]:
        return f"{samples}, leaving out each of {settings['groups']:,} groups in turn"
    repeats = f", repeated {settings['repeats']:,} times" if settings["repeats"] > 1 else ""
    groups = f", keeping each of {settings['groups']:,} groups whole" if settings["groups"] else ""
    return f"{samples} in {settings['folds']:,} folds{repeats}{groups}"


def column_names(result: "Evaluation") -> dict[str, str]:
    """Short names, as on the card, for every column that any fold chose."""
    abundances = result.rule.abundances
    names = short_names(result.stability.index, abundances.features if abundances else ())
    on_card = display_names(result.rule)
    return names | {c.name: on_card[c.name] for c in result.rule.inputs.columns if c.label}


def measure_rows(result: "Evaluation") -> Rows:
    columns = {"Cross-validated (95% interval)": result.overall}
    if result.external:
        columns["External cohort (95% interval)"] = result.external.overall
    return metric_rows(columns)


def left_out_sentences(result: "Evaluation") -> list[str]:
    external = [f"External cohort. {left_out_sentence(result.external)}"] if result.external else []
    return [left_out_sentence(result), *external]


def baseline_rows(result: "Evaluation") -> Rows:
    lead = result.overall.suite.leading
    shown = {lead: METRICS[lead]} | {m: name for m, name in _SHOWN.items() if m in result.baselines}
    against = "AUC against the rule" if lead == "auc" else "Against the rule"
    rows: Rows = [("Model", *shown.values(), against)]
    for model, row in result.baselines.iterrows():
        gain = difference(lead, estimate_in(row, f"{lead}_gain"))
        figures = (figure(metric, row[metric]) for metric in shown)
        rows.append((MODELS[model], *figures, "" if model == "rule" else gain))
    return rows


def stand_in_rows(result: "Evaluation") -> Rows:
    names, shown = column_names(result), result.stand_ins.groupby("column").head(STAND_INS_SHOWN)
    rows = [
        (names[column], names[other], f"{correlation:+.2f}", f"{instead:.0%}")
        for column, other, correlation, instead in shown.itertuples(index=False)
    ]
    return [("Column", "Stand-in", "Correlation", "Folds"), *rows] if rows else []


def _stability_rows(result: "Evaluation") -> Rows:
    names, own = column_names(result), result.stability[result.stability["in_rule"]]
    rows = []
    for column, row in own.iterrows():
        chosen, *sides = (f"{row[share]:.0%}" for share in ("chosen", "for", "against"))
        ordered = row["for"] or row["against"]  # categories count on neither side
        rows.append((names[column], chosen, *(sides if ordered else ("", ""))))
    width = 2 if isinstance(result.rule.outcome, SeveralClasses) else 4
    return [row[:width] for row in [("Column", "Chosen", "For", "Against"), *rows]] if rows else []


def size_unit(result: "Evaluation") -> str:
    return "columns" if result.rule.style.banded else "terms"


def _size_rows(result: "Evaluation") -> Rows:
    leads = result.sizes[lead := result.overall.suite.leading]
    return [
        (size_unit(result).title(), *map(str, leads.index)),
        (result.overall.label(lead), *(f"{value:z.2f}" for value in leads)),
    ]


def as_text(result: "Evaluation") -> str:
    blocks = [
        str(result.rule),
        verdict_block(result),
        block(f"Held out: {design(result)}", measure_rows(result)),
        *result.judge.blocks(result.overall),
        *shared_blocks(result),
        *cohort_wording.blocks(result),
        block("Other models on the same folds:", baseline_rows(result)),
        block("Share of folds that chose each column of the rule:", _stability_rows(result)),
        block("Correlated columns chosen in their place:", stand_in_rows(result)),
        block(
            f"Held-out {result.judge.lead} by the limit on {size_unit(result)}:", _size_rows(result)
        ),
    ]
    return "\n\n".join(filter(None, blocks))
