"""The frame loop: frames in, and all that is kept of them out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from inhand.core.types import OBJECT_CHANNEL, Array, Frame, Hand, Locator, Observation, State
from inhand.pipeline.ahead import map_ahead
from inhand.pipeline.follow import Look, follow, look_at
from inhand.pipeline.viewer import Viewer
from inhand.stages.embed import Namer
from inhand.stages.glance import Glance, glance
from inhand.stages.hands import held_together, mask_grid
from inhand.stages.names import Names
from inhand.stages.track import Sighting, Track


@dataclass
class Seen:
    """Each frame's own verdict, and what else the bouts need."""

    observations: list[Observation] = field(default_factory=list)
    colours: dict[int, dict[Hand, bytes]] = field(default_factory=dict)
    """By the place of each beat among the observations."""
    sightings: list[Sighting] = field(default_factory=list)

    def add_to(self, track: Track) -> None:
        for place, observation in enumerate(self.observations):
            track.add(observation, self.colours.get(place))
        for sighting in self.sightings:
            track.add_view(sighting)


@dataclass(frozen=True)
class Observer:
    locator: Locator
    namer: Namer
    names: Names | None = None
    on_maps: Callable[[Frame, Array], None] | None = None
    """Runs on worker threads."""
    threads: int = 0

    def video(self, frames: Iterable[Frame], exact: bool = False) -> Seen:
        seen = Seen()
        with Viewer(self.namer) as viewer:
            for observation, beat in follow(
                frames, self.locator, self._glance, exact, self.threads
            ):
                if beat:
                    viewer.offer(*beat)
                    colours = {hand: each.colours.tobytes() for hand, each in beat[2].items()}
                    seen.colours[len(seen.observations)] = colours
                seen.observations.append(observation)
        seen.sightings = viewer.sightings
        return seen

    def stills(self, frames: Iterable[Frame]) -> Seen:
        """With `names`, names what each picture shows."""
        return Seen(list(map_ahead(self._still, frames, self.threads)))

    def _glance(
        self, look: Look
    ) -> tuple[Observation, tuple[Frame, Array, dict[Hand, Glance]] | None]:
        if self.on_maps:
            self.on_maps(look.frame, look.maps)
        if not look.on_beat:
            return look.observation, None
        glances = {
            hand: glance(look.frame.rgb(mask_grid(look.maps)), look.maps[OBJECT_CHANNEL[hand]])
            for hand in _holding(look.observation)
        }
        return look.observation, (look.frame, look.maps, glances)

    def _still(self, frame: Frame) -> Observation:
        look = look_at(frame, self.locator)
        if self.on_maps:
            self.on_maps(frame, look.maps)
        if self.names:
            name_objects(look.observation, partial(name_held, self.names, look))
        return look.observation


def name_held(names: Names, look: Look, hands: list[Hand]) -> str:
    probability = look.maps[[OBJECT_CHANNEL[hand] for hand in hands]].max(0)
    return names.name(names.namer.embed(*names.namer.both_views(look.frame, probability)))[0]


def name_objects(observation: Observation, name_of: Callable[[list[Hand]], str]) -> None:
    """For a still. `name_of` is asked once for each object, with the hands that hold it."""
    for hands in _by_object(observation):
        name = name_of(hands)
        for hand in hands:
            observation.hands[hand].object = name


def _by_object(observation: Observation) -> list[list[Hand]]:
    hands = _holding(observation)
    return [hands] if len(hands) == 2 and held_together(observation) else [[hand] for hand in hands]


def _holding(observation: Observation) -> list[Hand]:
    return [hand for hand, observed in observation.hands.items() if observed.state is State.HOLDING]
