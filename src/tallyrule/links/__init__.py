"""From scores and what really happened to an outcome's numbers, for learning and recalibrating."""

import numpy as np

from tallyrule.links.base import Link
from tallyrule.links.number import NumberLink
from tallyrule.links.ordered import OrderedLink
from tallyrule.links.several import SeveralLink
from tallyrule.links.survival import SurvivalLink
from tallyrule.truth import Classes, FollowUp, Grades, Truth, Values

__all__ = ["Link", "NumberLink", "OrderedLink", "SeveralLink", "SurvivalLink", "link_for"]

_LINKS: dict[type, type[Link]] = {
    FollowUp: SurvivalLink,
    Grades: OrderedLink,
    Classes: SeveralLink,
    Values: NumberLink,
}


def link_for(truth: Truth, counts: np.ndarray | None = None) -> Link:
    return _LINKS[type(truth)](truth, np.ones(len(truth)) if counts is None else counts)
