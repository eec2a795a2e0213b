"""What the first paper's system learned: its weights, and how words are shared."""

import numpy as np

from papers.clutter_votes import Clutter
from papers.output import Output


def weights(data: Clutter, output: Output) -> None:
    """Figure 1."""
    (spaces,) = data.voter.spaces
    kinds, rows = data.kinds[spaces.associations.links[:, 0]], []
    edges = np.histogram_bin_edges(spaces.weights, 50)
    with output.plot("weights") as axes:
        for kind in np.unique(kinds):
            own = spaces.weights[kinds == kind]
            rows.append((kind, len(own), own.mean(), own.std(), (own < 0).mean()))
            axes.hist(own, edges, density=True, alpha=0.6, label=kind)
        axes.set(xlabel="log-likelihood ratio", ylabel="density of associations")
        axes.legend()
    output.table("weights", ["type", "associations", "mean weight", "deviation", "negative"], rows)


def sharing(data: Clutter, output: Output) -> None:
    """Figure 3."""
    (spaces,) = data.voter.spaces
    words, objects = spaces.associations.links[:, :2].T
    links = np.zeros((len(data.kinds), len(data.names)), int)
    np.add.at(links, (words, objects), 1)
    rows = []
    with output.plot("sharing", 2, 2) as axes:
        for (top, bottom), kind in zip(axes.T, np.unique(data.kinds), strict=True):
            own = links[data.kinds == kind]
            between, within = (own > 0).sum(1), own[own > 0]
            rows.append((kind, len(own), (between == 1).sum(), between.mean(), within.mean()))
            top.hist(between, np.arange(len(data.names) + 2) - 0.5)
            top.set(title=f"{kind}, between objects", xlabel="objects of a word", ylabel="words")
            bottom.hist(within, np.arange(within.max() + 2) - 0.5, log=True)
            bottom.set(title=f"{kind}, within an object", ylabel="(word, object) pairs")
            bottom.set(xlabel="offsets of a word on one object")
    heading = "type", "words", "of one object only", "objects per word", "offsets per pair"
    output.table("sharing", heading, rows)
