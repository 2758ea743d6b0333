import io

import numpy as np
import pytest
from evaluation_cases import measurements, patients
from matplotlib.figure import Figure

from tallyrule import ChecklistClassifier, InputError, SignatureClassifier, evaluate, report

TEX = r"$\nosuch{$"


@pytest.fixture(scope="module", params=["signature", "checklist"])
def result(request):
    if request.param == "signature":
        model, (X, y) = SignatureClassifier(2, calibration="train"), measurements()
    else:
        model, (X, y) = ChecklistClassifier(3), patients()
    X, y = X.add_suffix(TEX), y.replace({"sick": "_sick", "well": TEX})
    return evaluate(model, X, y, folds=2, repeats=2, forest=False, n_jobs=1)


def drawn(plot, result):
    ax = Figure().subplots()
    assert plot(result, ax) is ax
    ax.figure.savefig(io.BytesIO(), format="svg")  # fails if a name is read as TeX
    return ax


def test_the_area_under_the_drawn_curve_is_the_auc(result):
    x, y = drawn(report.plot_roc, result).lines[1].get_data()
    assert np.trapezoid(y, x) == pytest.approx(result.auc, abs=0.003)


def test_the_scores_right_of_the_line_are_those_predicted_positive(result):
    ax = drawn(report.plot_scores, result)
    shares, edges, _ = ax.patches[0].get_data()
    positives = result.predictions[result.predictions["label"] == result.rule.positive]
    assert shares.sum() == pytest.approx(1)
    assert shares[edges[:-1] >= ax.lines[0].get_xdata()[0]].sum() == pytest.approx(
        (positives["prediction"] == result.rule.positive).mean()
    )
    assert "_sick" in [text.get_text() for text in ax.get_legend().get_texts()]


def test_calibration_rises_with_the_predicted_probability(result):
    predicted, observed = drawn(report.plot_calibration, result).lines[1].get_data()
    assert np.abs(np.subtract(predicted, observed)).max() < 0.2
    assert np.ptp(observed) > 0.4


def test_stability_sizes_and_baselines_show_their_tables(result):
    bars = drawn(report.plot_stability, result).patches
    assert sum(bar.get_width() for bar in bars) == pytest.approx(result.stability["chosen"].sum())
    curve = drawn(report.plot_sizes, result).lines[1]
    assert list(curve.get_ydata()) == result.sizes["auc"].tolist()
    points = drawn(report.plot_baselines, result).lines[1:]
    assert [point.get_xdata()[0] for point in points] == result.baselines["auc"].tolist()


def test_permutations_must_have_been_run(result):
    with pytest.raises(InputError, match="no permutation test"):
        report.plot_permutations(result, Figure().subplots())
