"""Made-up tables with the shapes of the paper's data sets, and a plan that runs in a moment."""

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from tallyrule.paper.datasets import EXPECTED
from tallyrule.paper.experiments import Plan

TINY = Plan(
    {"m": (20, 40), "n": (20,)}, draws=2, repeats=2, folds=2, mip_seconds=0.02, theory_rows=(50,)
)


def made_up(name, classes=("yes", "no")):
    """Features and labels. The first column tells the classes apart."""
    expected, rng = EXPECTED[name], np.random.default_rng(0)
    positive = rng.permutation(np.repeat([True, False], [expected.n_positive, expected.n_negative]))
    shape = len(positive), expected.n_varying
    if expected.numeric:
        values = rng.lognormal(size=shape).round(3) + 0.01
        values[:, 0] += 1000 * positive
    else:
        values = rng.choice(["a", "b"], shape, p=[0.99, 0.01])
        values[:, 0] = np.where(positive, "f", "n")
    features = pd.DataFrame(values, index=[f"S{row}" for row in range(len(values))])
    return features.add_prefix("x-"), pd.Series(np.where(positive, *classes), features.index)


def save(folder, name, features, labels):
    features.assign(label=labels).to_csv(folder / name, index_label="sample")


def fake_openml(data_id, **_):
    name, classes = {24: ("mushroom", ("p", "e")), 45087: ("colon", ("-1", "1"))}[data_id]
    features, labels = made_up(name, classes)
    features = features.astype("category") if name == "mushroom" else np.log(features)
    return Bunch(data=features, target=labels.astype("category"))


def no_network(**_):
    raise OSError("no route to host")
