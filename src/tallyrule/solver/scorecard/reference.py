"""The reference model, in which each column's prior narrows or widens with its evidence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tallyrule.solver.choices import top_k
from tallyrule.solver.likelihoods import Likelihood
from tallyrule.solver.matrices.blocks import BlockMatrix
from tallyrule.solver.runtime import Deadline
from tallyrule.solver.scorecard.additive import Additive, basis_of

# Of a wider table, half of this many columns enter by their own evidence, and the other half by
# what they add to those.
MOST_COLUMNS = 48
# The priors begin as if this many columns had an effect of the usual size.
TELLING = 8
# How strongly a column's prior is held to that of all columns, in degrees of freedom.
POOLING = 1.0
STEPS = 7


def reference_models(
    matrix: BlockMatrix,
    likelihoods: Sequence[Likelihood],
    base: np.ndarray | None,
    needed: np.ndarray,
    room: int,
    deadline: Deadline,
) -> tuple[np.ndarray, list[Additive]]:
    """The columns that they share, among them the `needed` ones, and a model of each likelihood."""
    events = min(likelihood.information for likelihood in likelihoods)
    rank = max(3, round(events ** (1 / 3)))  # more samples can show finer shapes
    masses = matrix.by_column(matrix.tally(likelihoods[0].counts))
    bases = [basis_of(bins, mass, rank) for bins, mass in zip(matrix.bins, masses, strict=True)]
    wholes = [Additive.flat(matrix, bases, likelihood, base) for likelihood in likelihoods]
    if len(bases) <= (most := max(MOST_COLUMNS, 2 * room)):
        return np.arange(len(bases)), [_fitted(whole, deadline) for whole in wholes]
    models, taken = wholes, needed.copy()
    for _ in range(2):
        evidence = np.max(list(map(_evidence, wholes, models)), axis=0)
        taken[top_k(evidence, ~taken, most // 2)] = True
        models = [_fitted(on_columns(whole, np.flatnonzero(taken)), deadline) for whole in wholes]
    return np.flatnonzero(taken), models


def on_columns(model: Additive, columns: np.ndarray) -> Additive:
    """The model with the effects of these columns alone, which are in rising order."""
    bases, weights = [model.bases[j] for j in columns], model.weights[np.isin(model.owner, columns)]
    return replace(model, matrix=model.matrix.select(columns), bases=bases, weights=weights)


def _fitted(model: Additive, deadline: Deadline) -> Additive:
    """Newton steps, each followed by MacKay's update of the priors' variances."""
    owner, expected = model.owner, min(1, TELLING / len(model.bases))
    variances = np.full(len(model.bases), expected)
    for step in range(STEPS):
        model, doubts = model.stepped(1 / variances[owner])
        if deadline.passed:
            break
        if step:  # the first step starts too far off to judge any column by
            freedom = np.bincount(owner, 1 - doubts / variances[owner])
            squares = np.bincount(owner, model.weights**2)
            common = (squares.sum() + POOLING * expected) / (freedom.sum() + POOLING)
            variances = (squares + POOLING * common) / (freedom + POOLING)
    return model


def _evidence(whole: Additive, fitted: Additive) -> np.ndarray:
    """Roughly what each column would add to the log marginal likelihood of the `fitted` model."""
    matrix, gains = whole.matrix, []
    pulls, stiffnesses = (
        matrix.by_column(matrix.tally(x)) for x in (fitted.residuals, fitted.curvatures)
    )
    for basis, pull, stiffness in zip(whole.bases, pulls, stiffnesses, strict=True):
        centred = basis - stiffness @ basis / stiffness.sum()
        precision = (centred.T * stiffness) @ centred + np.eye(basis.shape[1])
        pull = centred.T @ pull
        gains.append(pull @ np.linalg.solve(precision, pull) - np.linalg.slogdet(precision)[1])
    return np.array(gains) / 2
