import itertools

import numpy as np
import pytest

from tallyrule.solver.limits import Limits, Quota, Trends


@pytest.mark.parametrize("with_trends", [False, True])
@pytest.mark.parametrize("balanced", [False, True])
def test_limits_against_their_definition(balanced, with_trends):
    lower, upper = np.array([-1, 0, -1, -1, -1]), np.array([1, 1, 1, 0, 1])
    quotas = Quota(np.array([0, 1, 2]), 0, 2), Quota(np.array([2, 3]), 1, 1)
    trends = Trends(np.array([0, 0, 1, 1, 1]), np.array([1, -1, 1, 0, 1])) if with_trends else None
    limits = Limits(lower, upper, 3, quotas, balanced, trends)

    def allowed(c):
        used = c != 0
        return bool(
            (lower <= c).all()
            and (c <= upper).all()
            and used.sum() <= 3
            and used[:3].sum() <= 2
            and used[2:4].sum() == 1
            and not (balanced and c.sum())
            and not (with_trends and (c[0] * c[1] > 0 or c[2] * c[4] < 0))
        )

    for rule in map(np.array, itertools.product((-1, 0, 1), repeat=5)):
        assert limits.allows(rule) == allowed(rule)
        for dropped in np.flatnonzero(rule) if allowed(rule) else ():
            rest = rule * (np.arange(5) != dropped)
            for ends, sign in zip(limits.addable_range(rest), (-1, 1), strict=True):
                added = rest + sign * np.eye(5, dtype=int)
                assert (ends != 0).tolist() == (list(map(allowed, added)) & (rest == 0)).tolist()
