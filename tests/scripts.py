"""Stand-ins that follow a script, for all that comes after the networks."""

import io
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from footage import pattern, write_clip

import inhand
from inhand.core.rle import Mask
from inhand.core.study import Study
from inhand.core.types import (
    HAND_CHANNEL,
    HOLDING_CHANNEL,
    OBJECT_CHANNEL,
    Bout,
    Hand,
    HandObservation,
    Observation,
    Size,
    Span,
    State,
)
from inhand.outputs.masks import MASKS_FILE, write_masks
from inhand.outputs.results import write_results
from inhand.outputs.store import Analysis, Settings
from inhand.outputs.thumbnails import write_thumbnails
from inhand.pipeline.analyze import Observer
from inhand.runtime.models import load_model
from inhand.stages.bouts import find_bouts
from inhand.stages.track import Track
from inhand.video.pictures import array_frame, as_jpeg

COLOURS = {"cup": (230, 20, 20), "knife": (20, 230, 20), "pan": (20, 20, 230)}
AWKWARD = ["=1+1", "<b>x</b>", "pan, small (lid)", "café 茶碗", '</script>"--> a|b & \\']
SIZE = Size(96, 64)


@dataclass
class Script:
    """Each hand's (start, end, thing) spans. The thing None is a hand out of view."""

    left: list = ()
    right: list = ()

    def at(self, time_s):
        for hand, spans in zip(Hand, (self.left, self.right), strict=True):
            yield hand, next((name for a, b, name in spans if a <= time_s + 1e-9 < b), "")

    def frames(self, seconds, rate):
        rgb = np.full((8, 24, 3), 128, np.uint8)
        for place, colour in enumerate(COLOURS.values()):
            rgb[:, 8 * place : 8 * place + 8] = colour
        return [array_frame(rgb, Path("clip"), i, rate) for i in range(round(seconds * rate))]

    def locate(self, frame):
        maps = np.zeros((7, 8, 24), np.float32)
        for hand, name in self.at(frame.time_s):
            maps[HAND_CHANNEL[hand], -1] = name is not None
            if name:
                left = 8 * list(COLOURS).index(name)
                maps[OBJECT_CHANNEL[hand], :6, left + 1 : left + 7] = 1
                maps[HOLDING_CHANNEL[hand]] = 1
        return maps

    def view(self, frame, probability):
        return np.full((20, 20, 4), [*frame.rgb()[probability > 0.5].mean(0), 255], np.uint8)

    def embed(self, view):
        return view[0, 0, :3] / np.linalg.norm(view[0, 0, :3])

    def bouts(self, frames, shortest_s=0.3, longest_gap_s=0.6):
        track = Track(io.BytesIO())
        Observer(self, self).video(frames).add_to(track)
        return find_bouts(track, shortest_s, longest_gap_s, None).bouts


def bout(hand, name, start_s, end_s, confidence=0.9, **fields):
    return Bout(Hand(hand), name, start_s, end_s, confidence, **fields)


def held_mask(hand):
    """A ring for the left hand; for the right, a block and one far pixel."""
    mask = np.zeros(SIZE[::-1], bool)
    if hand == "left":
        mask[20:40, 10:30], mask[25:35, 15:25] = True, False
    else:
        mask[10:30, 60:80], mask[0, 95] = True, True
    return mask


def write_result(folder, bouts, seconds=10, rate=10, video=True, **fields):
    """A result in which the model found `bouts`, and both hands were always in view."""
    folder.mkdir(parents=True)
    source = folder.parent / f"{folder.name}.mp4"
    if video:
        write_clip(source, map(pattern, range(seconds * rate)), rate=rate)
    observed = fields.setdefault("observed", [Span(0, seconds)])
    masks = {OBJECT_CHANNEL[hand]: Mask.encode(held_mask(hand)) for hand in Hand}
    hands = {hand: HandObservation(1, 1, State.HOLDING) for hand in Hand}
    observations = [
        Observation(source, index, index / rate, 1 / rate, SIZE, hands, masks)
        for index in range(seconds * rate)
        if any(start_s <= index / rate < end_s for start_s, end_s in observed)
    ]
    jpeg = as_jpeg(np.random.default_rng(0).integers(0, 256, (112, 112, 3), np.uint8), 75)
    write_thumbnails(folder, [(one.hand, one.start_s, jpeg) for one in bouts])
    defaults = {"unobserved": [], "in_view": dict.fromkeys(Hand, observed), "study": Study()}
    analysis = Analysis(
        **defaults | fields,
        inhand_version="test",
        source=source,
        size=SIZE,
        frame_rate=rate,
        frame_count=len(observations),
        duration_s=seconds,
        found=bouts,
        settings=Settings(),
        model=load_model("fast").card,
        masks_index=write_masks(folder / MASKS_FILE, observations),
    )
    (folder / "result.json").write_text(json.dumps(analysis.model_dump(mode="json")))
    write_results(inhand.load(folder), folder.name)
    return folder


def spans_of(bouts):
    return [(b.hand, b.object, round(b.start_s, 3), round(b.end_s, 3)) for b in bouts]
