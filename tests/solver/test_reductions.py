"""The paper's two hardness proofs turn problems with known answers into tests of the proof step."""

import itertools

import numpy as np
import pytest

from tallyrule import DiscreteLinearClassifier

RING = [(v, (v + 1) % 5) for v in range(5)]
PETERSEN = RING + [(v, v + 5) for v in range(5)] + [(v + 5, (v + 2) % 5 + 5) for v in range(5)]
K4 = list(itertools.combinations(range(4), 2))
K33 = list(itertools.product(range(3), range(3, 6)))


def exact(X, y, margin, **settings):
    model = DiscreteLinearClassifier("binary", None, margin, "exact", **settings).fit(X, y)
    assert model.optimal_
    return model


def cut_size(sides, edges):
    return sum(sides[..., a] != sides[..., b] for a, b in edges)


def largest_cut(edges, margin=1.0, polish=True):
    """Theorem 1: each edge gives two rows, whose losses add up to 1 unless the edge is cut."""
    ends = np.zeros((len(edges), np.max(edges) + 2))
    np.put_along_axis(ends, np.array(edges), margin, axis=1)
    # The paper's second row is positive. Negating it and its label keeps its loss.
    second = ends.copy()
    second[:, -1] = -2 * margin
    y = np.repeat([1, -1], len(edges))
    model = exact(np.vstack([ends, second]), y, margin, fit_intercept=False, polish=polish)
    size = cut_size(model.coef_[0], edges)
    assert size == pytest.approx(len(edges) * (1 - 2 * model.risk_))
    return size


@pytest.mark.parametrize("margin", [0.01, 1.0, 250.0])
@pytest.mark.parametrize(("edges", "known"), [(RING, 4), (K4, 4), (K33, 9), (PETERSEN, 12)])
def test_finds_the_known_maximum_cut(edges, known, margin):
    assert largest_cut(edges, margin) == known


@pytest.mark.parametrize("seed", range(8))
def test_finds_the_maximum_cut_of_a_random_graph_without_help_from_polishing(seed):
    rng = np.random.default_rng(seed)
    edges = [pair for pair in itertools.combinations(range(12), 2) if rng.random() < 0.35]
    every_split = np.array(list(itertools.product((0, 1), repeat=12)))
    assert largest_cut(edges, polish=False) == cut_size(every_split, edges).max()


def cover_problem(members):
    """Theorem 9, as its Table 5 has it: the text repeats an index in the last three rows."""
    n_elements, n_triples = members.shape
    extras = np.array([[0, 1]] * n_elements + [[0, 0]] * n_elements + [[1, 1], [0, 1], [1, 0]])
    X = np.hstack([np.vstack([members, members, np.zeros((3, n_triples))]), extras])
    return X, np.array([1] * n_elements + [-1] * n_elements + [1, -1, -1])


@pytest.mark.parametrize("polish", [True, False])
def test_a_faultless_m_of_n_rule_exists_just_when_an_exact_cover_does(polish):
    rng = np.random.default_rng(0)
    every_choice = np.array(list(itertools.product((0, 1), repeat=13)))
    answers = []
    for _ in range(16):
        members = rng.permuted(np.tile(np.arange(9)[:, None] < 3, 13), axis=0).astype(int)
        has_cover = (every_choice @ members.T == 1).all(axis=1).any()
        X, y = cover_problem(members)
        # Whole totals on either side of a threshold are at least half an item from it.
        model = exact(X, y, margin=0.5, polish=polish)
        if has_cover:
            assert (members @ model.coef_[0, :-2] == 1).all()
            assert (model.predict(X) == y).all()
        assert (model.lower_bound_ < 1e-7) == has_cover
        answers.append(has_cover)
    assert 3 <= sum(answers) <= 13
