from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from paper_data import TINY, made_up

from tallyrule.paper.datasets import Dataset
from tallyrule.paper.experiments import (
    FULL,
    Key,
    SyntheticTrial,
    run_trials,
    stand_in_sample,
    trials,
)


def dataset(name):
    features, labels = made_up(name)
    return Dataset(features, np.where(labels == "yes", 1, -1))


def test_the_full_plan_tests_every_sample_once_in_each_of_ten_repeats():
    colon = [t for t in trials({"colon": dataset("colon")}, FULL) if t.key.experiment == "colon"]
    assert len({tuple(trial.test) for trial in colon}) == 100
    assert (np.bincount(np.concatenate([trial.test for trial in colon])) == 10).all()
    assert all(sorted([*trial.train, *trial.test]) == list(range(62)) for trial in colon)


def test_test_labels_change_nothing_but_the_errors():
    trial = next(trials({"colon": dataset("colon")}, TINY))
    flipped = trial.y.copy()
    flipped[trial.test] *= -1
    before, after = (pd.DataFrame(t.run()) for t in (trial, replace(trial, y=flipped)))
    assert before[["terms", "margin"]].equals(after[["terms", "margin"]])
    assert (before.error + after.error).tolist() == pytest.approx([1] * len(before))


def test_the_stand_in_is_balanced_has_the_papers_shape_and_differs_between_repeats():
    first, second = (stand_in_sample(dataset("obesity"), seed) for seed in (0, 1))
    assert first.features.shape == (38, 69)
    assert first.features.index.is_unique
    assert first.y.sum() == 0
    assert ((first.features["x-0"] > 1000) == (first.y > 0)).all()
    assert set(first.features.index) != set(second.features.index)


def test_a_training_set_too_small_to_hold_both_classes_still_runs():
    for draw in range(6):
        assert len(SyntheticTrial(Key("m", "margin 1", 2, draw, 0)).run()) == 8


def test_results_do_not_depend_on_the_number_of_workers():
    alone, shared = (run_trials({}, TINY, jobs, None).drop(columns="seconds") for jobs in (1, 2))
    pd.testing.assert_frame_equal(alone, shared, check_exact=True)
