"""The best split of a picture into object and ground, as a minimum cut.

OpenCV's GrabCut does this from colour alone, and cannot be given other evidence.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

_UNIT = 8  # capacities must be whole numbers: this many to one unit of log odds
_SMOOTHNESS = 5.0  # the cost of parting two neighbours of one colour, in log odds
_LEAST_COST = 0.1  # of that, at the strongest edge; it keeps outlines short
_SURE = 8.0  # log odds from which a pixel is settled, and stays out of the graph


def graph_cut(odds: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """The bool mask that follows each pixel's log ``odds``, and has its outline on edges."""
    unsure = np.abs(odds) < _SURE
    count = int(unsure.sum())
    source, sink = count, count + 1
    nodes = np.where(odds > 0, source, sink)
    nodes[unsure] = np.arange(count)

    starts = np.concatenate([nodes[:-1].ravel(), nodes[:, :-1].ravel()])
    ends = np.concatenate([nodes[1:].ravel(), nodes[:, 1:].ravel()])
    steps = np.concatenate([(np.diff(colours, axis=a) ** 2).sum(2).ravel() for a in (0, 1)])
    costs = _SMOOTHNESS * (_LEAST_COST + np.exp(-steps / (steps.mean() + 1)))
    open_ = np.minimum(starts, ends) < count
    starts, ends, costs = starts[open_], ends[open_], costs[open_]

    own, pixels = odds[unsure], np.arange(count)
    tails = np.concatenate([starts, ends, np.where(own > 0, source, pixels)]).astype(np.int32)
    heads = np.concatenate([ends, starts, np.where(own > 0, pixels, sink)]).astype(np.int32)
    capacities = np.rint(_UNIT * np.concatenate([costs, costs, np.abs(own)])).astype(np.int32)
    graph = sparse.csr_array((capacities, (tails, heads)), shape=(count + 2, count + 2))
    spare = graph - maximum_flow(graph, source, sink).flow > 0
    reached = np.zeros(count + 2, bool)
    reached[breadth_first_order(spare, source, return_predecessors=False)] = True
    return reached[nodes]
