"""From a recording's track to its bouts, each with its object's name."""

from dataclasses import dataclass

from inhand.core.types import UNKNOWN, Bout, Hand, Span, automatic_name
from inhand.stages.holds import HandTrack
from inhand.stages.identity import describe, find_objects
from inhand.stages.names import Names
from inhand.stages.track import Track, View


@dataclass(frozen=True)
class Found:
    bouts: list[Bout]
    in_view: dict[Hand, list[Span]]
    best_views: list[tuple[Hand, View]]


def find_bouts(track: Track, shortest_s: float, longest_gap_s: float, names: Names | None) -> Found:
    parts = [HandTrack(track, hand, span) for span in track.observed for hand in Hand]
    holds = [hold for part in parts for hold in part.holds(shortest_s, longest_gap_s)]
    holds.sort(key=lambda hold: (hold.span.start_s, hold.hand))
    objects = sorted(find_objects(track, holds), key=lambda grasps: min(map(min, grasps)))
    bouts = {}
    for number, grasps in enumerate(objects, 1):
        name = identity = automatic_name(number)
        for grasp in grasps:
            if names:
                vector = describe(track, [holds[place] for place in grasp])
                name = UNKNOWN if vector is None else names.name(vector)[0]
            for place in grasp:
                hold = holds[place]
                bouts[place] = Bout(hold.hand, name, *hold.span, hold.confidence, identity)
    return Found(
        [bouts[place] for place in range(len(holds))],
        {
            hand: [span for part in parts if part.hand is hand for span in part.in_view()]
            for hand in Hand
        },
        [
            (hold.hand, max(hold.views, key=lambda view: view.quality))
            for hold in holds
            if hold.views
        ],
    )
