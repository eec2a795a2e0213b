"""Measure: each measure adds named columns of evidence to the hypotheses of a window."""

from collections.abc import Callable

from sightword.hypotheses import Hypotheses
from sightword.measure.box_head import measure_box_head
from sightword.measure.closure import measure_closure
from sightword.measure.edges import measure_edges
from sightword.measure.follow_up import add_copies, add_look_alikes
from sightword.measure.inheritance import measure_inheritance
from sightword.measure.names import measure_names
from sightword.measure.palette import measure_palette
from sightword.measure.rejections import measure_rejections
from sightword.measure.rendering import measure_rendering
from sightword.measure.rivals import measure_rivals
from sightword.measure.search import Search
from sightword.measure.size import measure_size
from sightword.measure.verification import measure_verification
from sightword.measure.votes import measure_votes

MEASURES: dict[str, Callable[[Hypotheses, Search], Hypotheses]] = {
    "votes": measure_votes,
    "box head": measure_box_head,
    "edges": measure_edges,
    "look-alikes": add_look_alikes,
    "copies": add_copies,
    "names": measure_names,
    "inheritance": measure_inheritance,
    "verification": measure_verification,
    "rendering": measure_rendering,
    "palette": measure_palette,
    "closure": measure_closure,
    "size": measure_size,
    "rivals": measure_rivals,
    "rejections": measure_rejections,
}
