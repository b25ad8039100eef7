"""Among many groups, the few that can give an end of the interval of the widest gap, or of the lowest ratio.

An end of a pair's interval moves one way with each side's value, and one way with the reach of that side's own
interval. So a group that two others beat on both is in no extreme pair: one of the two can take its place.
"""

import numpy as np

from evenhand.core.arrays import Flags, Floats
from evenhand.core.statistics.intervals import Bounds

# With more groups than this, finding the rivals is quicker than taking every pair.
FEW_GROUPS = 30


def rivals(value: Floats, bounds: Bounds) -> Flags:
    """Along the first axis, of independent figures. One that is a rival in any column is kept."""
    if len(value) <= FEW_GROUPS:
        return np.ones(len(value), bool)
    down, up = value - bounds[0], bounds[1] - value
    merit, reach = np.hstack([value, value, -value, -value]), np.hstack([-down, up, down, -up])
    order = np.argsort(-merit, axis=0)
    reach, kept = np.take_along_axis(reach, order, axis=0), np.zeros(len(value), bool)
    reach[np.isnan(reach)] = -np.inf
    for _ in range(2):
        unbeaten = reach > np.vstack([np.full(reach.shape[1], -np.inf), np.maximum.accumulate(reach)[:-1]])
        kept[order[unbeaten]], reach[unbeaten] = True, -np.inf
    return kept
