"""What a card says was measured of a rule for any outcome other than two classes."""

from tallyrule.errors import counted
from tallyrule.exports.card.evidence import NO_BETTER, adjustment, heading_of
from tallyrule.exports.card.layout import Remark
from tallyrule.exports.card.wording import Wording
from tallyrule.measures.intervals import Z
from tallyrule.rule.evidence import Figures
from tallyrule.rule.outcome import Number

# In the order of the card. Any other measure follows under its own name.
_MEASURES = {
    "concordance": "concordance {:.3f}",
    "weighted_kappa": "weighted kappa {:.3f}",
    "auc": "mean AUC by class {:.3f}",
    "balanced_accuracy": "balanced accuracy {:.1%}",
    "rmse": "root mean squared error {:.3g}",
    "r2": "R-squared {:z.3f}",
    "spearman": "Spearman's correlation {:.3f}",
}


def figure_remarks(wording: Wording) -> tuple[Remark, ...]:
    figures, outcome = wording.rule.figures, wording.outcome
    if figures is None:
        given = " Its probabilities are as given." * outcome.has_probabilities
        return (Remark(f"No measured figures come with this rule.{given}"),)
    samples, counts = counted(figures.samples, "sample"), wording.counts(figures)
    measures = _listed(figures.measures)
    fitted = outcome.has_probabilities or isinstance(outcome, Number)
    remarks = (
        adjustment(figures.adjusted_for),
        heading_of(f"{samples} ({counts})" if counts else samples, figures.recalibration),
        Remark(measures[:1].upper() + measures[1:], detail=True),
        Remark(_source(wording, figures) if fitted else ""),
    )
    return tuple(remark for remark in remarks if remark.text)


def near_chance(wording: Wording) -> bool:
    """Whether held-out folds failed to show that the rule beats a useless score."""
    if not ((figures := wording.rule.figures) and figures.held_out):
        return False
    # The variance is doubled, since each sample both trains and tests.
    margin = Z * (2 * wording.variance_by_chance(figures)) ** 0.5
    return bool(next(iter(figures.held_out.values())) <= wording.chance + margin)


def _listed(measures: dict[str, float]) -> str:
    known = (form.format(measures[name]) for name, form in _MEASURES.items() if name in measures)
    others = (f"{name!r} {value:.3g}" for name, value in measures.items() if name not in _MEASURES)
    return ", ".join([*known, *others])


def _source(wording: Wording, figures: Figures) -> str:
    if origin := figures.recalibration:
        kept = "terms and slope" if origin.kept_slope else "terms"
        return f"{wording.fitted} fitted on those samples. The {kept} are from before."
    if not figures.held_out:
        return f"{wording.fitted} fitted on the training samples."
    return (
        f"{wording.fitted} fitted on held-out folds, where rules learned this way had "
        f"{_listed(figures.held_out)}.{NO_BETTER * near_chance(wording)}"
    )
