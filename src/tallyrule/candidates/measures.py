"""Candidate terms of a signature: every usable column and clade, on one scale."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from scipy import sparse

from tallyrule.candidates.candidates import Candidates
from tallyrule.candidates.copies import keys_up_to_unit, originals
from tallyrule.candidates.covariates import Covariate, weighted_like_features
from tallyrule.candidates.scales import (
    Scale,
    Stored,
    even_out,
    half_detection_limit,
    rescale,
    suitable_scale,
)
from tallyrule.errors import InputError
from tallyrule.rule.samples import Samples
from tallyrule.rule.terms import Term
from tallyrule.solver.matrices.canonical import canonical
from tallyrule.solver.runtime import finite_kernel


@dataclass(frozen=True, kw_only=True)
class Offer:
    """Which measures are offered, and on what scale."""

    features: Sequence[str]
    clades: Mapping[str, tuple[str, ...]]  # each with its members, which are among the features
    named: Collection[str]  # by a constraint, so they are never dropped as rare or as copies
    scale: Scale
    pseudocount: float | None  # None: from the data
    min_prevalence: float
    max_points: int


def measures(
    samples: Samples,
    y: np.ndarray,
    weight: np.ndarray,
    offer: Offer,
    covariates: Sequence[Covariate] = (),
) -> Candidates:
    X, names, sums, lowest = _usable_columns(samples, weight, offer)
    if covariates:  # they are put in order with the features, so that the rows stay aligned
        X = _beside(X, np.column_stack([term.values(samples) for term in covariates]))
    data = canonical(X, y, weight, [*names, *(term.column for term in covariates)])
    is_measure = data.columns < len(names)
    matrix, source = _only(data.matrix, is_measure), data.columns[is_measure]
    share = data.weight / data.weight.sum()

    # Sums do not sway the scale or the pseudocount, unless there is nothing else.
    is_feature = source < (len(names) - len(sums) or len(names))
    scale, pseudocount = offer.scale, offer.pseudocount or 0.0
    if scale == "auto":
        scale = "standard" if lowest < 0 else suitable_scale(_only(matrix, is_feature))
    if scale == "log":
        pseudocount = pseudocount or half_detection_limit(_only(matrix, is_feature))
    # Logs hide a change of unit, because of the pseudocount, so their copies are found first.
    keys = keys_up_to_unit(matrix, shifts=False) if scale == "log" else None
    # The canonical matrix is our own copy, so it is rescaled in place.
    make, offsets = rescale(matrix, share, scale, pseudocount)
    keys = keys_up_to_unit(matrix, shifts=True) if keys is None else keys
    kept = originals(keys, [names[j] for j in source.tolist()], offer.named, last=~is_feature)
    matrix, source, position = _only(matrix, kept), source[kept], np.flatnonzero(kept)
    points = even_out(matrix, share, offer.max_points)

    def term(j: int, times: int) -> Term:
        measure = make(position[j], names[source[j]], times * int(points[j]))
        return replace(measure, members=sums.get(source[j], ()))

    candidates = Candidates(
        matrix,
        data.y,
        data.weight,
        names,
        source=source,
        direction=np.ones(len(source), dtype=int),
        term=term,
        offsets=(np.zeros(len(kept)) + offsets)[kept] * points,
        points=points,
        row_keys=lambda: data.row_keys,
        sums=sums,
    )
    if not covariates:
        return candidates
    others = np.argsort(data.columns)[len(names) :].tolist()
    return _with_covariates(candidates, covariates, [data.matrix.column(j) for j in others])


def _usable_columns(
    samples: Samples, weight: np.ndarray, offer: Offer
) -> tuple[Any, list[str], dict[int, tuple[str, ...]], float]:
    """The features and then the clades' sums, with names, each sum's members and the least cell."""
    X, names = samples.matrix(offer.features), [*offer.features, *offer.clades]
    if offer.clades:
        X = _beside(X, _clade_sums(X, offer))
    lows, highs = _ranges(X)
    # A sum of proportions can be constant but for rounding error.
    is_sum = np.arange(len(names)) >= len(offer.features)
    usable = highs - lows > 1e-6 * is_sum * highs
    if not usable.any():
        raise InputError("No usable column: every one is constant.")
    if offer.scale == "log" and lows[usable].min() < 0:
        raise InputError(
            f"Column {names[int((lows * usable).argmin())]!r} has negative values, which have no "
            "logarithm. Use the scale 'standard'."
        )
    if offer.min_prevalence:
        prevalence = weight @ (X != 0) / weight.sum()
        usable &= (prevalence >= offer.min_prevalence - 1e-9) | np.isin(names, list(offer.named))
        if not usable.any():
            raise InputError(
                f"No column that varies is present in {offer.min_prevalence:.0%} of the samples. "
                "Lower min_prevalence."
            )
    if not usable.all():
        X, names = X[:, np.flatnonzero(usable)], list(compress(names, usable.tolist()))
    sums = {j: offer.clades[names[j]] for j in np.flatnonzero(is_sum[usable]).tolist()}
    return X, names, sums, lows[usable].min()


def _clade_sums(X: Any, offer: Offer) -> Any:
    position = {name: j for j, name in enumerate(offer.features)}
    members = [position[name] for inside in offer.clades.values() for name in inside]
    starts = np.cumsum([0, *map(len, offer.clades.values())])
    shape = len(offer.clades), len(position)
    return (sparse.csr_array((np.ones(len(members)), members, starts), shape) @ X.T).T


def _with_covariates(
    features: Candidates, covariates: Sequence[Covariate], values: list[np.ndarray]
) -> Candidates:
    """The features' candidates, and then the covariates' on a scale that lets them compete."""
    matrix: Any = features.matrix
    share = features.weight / features.weight.sum()
    covariances = matrix.correlate(share * (features.y - share @ features.y))
    telling = np.argsort(-np.abs(covariances), kind="stable")[:10].tolist()
    variances = [np.cov(matrix.column(j), aweights=share, ddof=0) for j in telling]
    offered = [
        (version, factor * column)
        for term, column in zip(covariates, values, strict=True)
        for version, factor in weighted_like_features(term, math.sqrt(np.median(variances)))
    ]
    terms, blocks = [t for t, _ in offered], [matrix.by_column, np.array([c for _, c in offered])]
    stacked = sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)
    added, first = sorted({term.column for term in terms}), len(features.source)
    sources = [len(features.names) + added.index(term.column) for term in terms]

    def term(j: int, sign: int) -> Term:
        if j < first:
            return features.term(j, sign)
        return replace(terms[j - first], points=sign * terms[j - first].points)

    return replace(
        features,
        matrix=type(matrix)(stacked),
        names=[*features.names, *added],
        source=np.append(features.source, sources),
        direction=np.append(features.direction, [t.direction for t in terms]),
        term=term,
        offsets=np.append(features.offsets, np.zeros(len(terms))),
        points=np.append(features.points, [t.points for t in terms]),
    )


def _beside(X: Any, more: Any) -> Any:
    return sparse.hstack([X, more], "csc") if sparse.issparse(X) else np.hstack([X, more])


def _only(matrix: Stored, wanted: np.ndarray) -> Stored:
    return matrix if wanted.all() else matrix.select(np.flatnonzero(wanted))


def _ranges(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each column's lowest and highest value."""
    if sparse.issparse(X):
        return np.ravel(X.min(axis=0).toarray()), np.ravel(X.max(axis=0).toarray())
    lows, highs = np.full((2, X.shape[1]), [[np.inf], [-np.inf]])
    if X.flags.f_contiguous:
        _ranges_along(X.T, lows, highs)
    else:
        _ranges_across(np.ascontiguousarray(X), lows, highs)
    return lows, highs


@finite_kernel
def _ranges_along(by_column: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> None:
    for j in range(len(by_column)):
        low = high = by_column[j, 0]
        for i in range(by_column.shape[1]):
            low, high = min(low, by_column[j, i]), max(high, by_column[j, i])
        lows[j], highs[j] = low, high


@finite_kernel
def _ranges_across(X: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> None:
    for i in range(len(X)):
        for j in range(X.shape[1]):
            lows[j], highs[j] = min(lows[j], X[i, j]), max(highs[j], X[i, j])
