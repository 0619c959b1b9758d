"""From footage and a recipe to a model folder."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from inhand.core.card import ModelCard, Source
from inhand.core.errors import InputError
from inhand.core.recipe import Recipe
from inhand.core.types import Array
from inhand.runtime.models import Model, checksum, save_model
from inhand.runtime.preprocess import input_size
from inhand.stages.locate import as_bytes
from inhand.training.cache import Shelf
from inhand.training.corpus import Corpus
from inhand.training.distil import distil
from inhand.training.export import export_network
from inhand.training.frames import FramePool
from inhand.training.hand_finder import hand_sources
from inhand.training.loop import Run
from inhand.training.seeds import Cues
from inhand.training.vsn import Round, run_rounds
from inhand.video.inputs import Recording
from inhand.video.pictures import array_frame

log = logging.getLogger(__name__)


def train_model(
    run: Run,
    recordings: Sequence[Recording],
    hand_sets: Sequence[Path],
    start: Model | None,
    recipe: Recipe,
    out: Path,
) -> ModelCard:
    pool = FramePool(run.cache, recipe.frames)
    keys = pool.add_recordings(recordings, run.progress)
    if not keys:
        raise InputError("the footage is too short to train on")
    log.info("Training on %d frames; the cache is in %s", len(keys), run.cache)
    corpus = Corpus(run, pool, keys, recipe.backbone)
    cues = Cues(corpus, recipe, hand_sets)
    rounds = run_rounds(corpus, cues.seed, recipe.rounds)
    student = distil(corpus, teacher_labels(cues, rounds[-1]), recipe.student, start)

    frame = array_frame(pool.pixels[keys[0]])
    example = frame.rgb(input_size(frame.size, recipe.student.input_area))
    network = export_network(student, example)
    sources = [
        *(recipe.sources or [Source(name="The footage given for training")]),
        *hand_sources(hand_sets),
        *(start.card.sources if start else []),
    ]
    card = ModelCard(
        name=out.resolve().name,
        label_free=start is None or start.card.label_free,
        input_area=recipe.student.input_area,
        sha256=checksum(network),
        training_frames=len(keys),
        sources=list(dict.fromkeys(sources)),
        recipe=recipe.model_dump(mode="json", exclude={"sources"}),
    )
    save_model(Model(out, card, network))
    return card


def teacher_labels(cues: Cues, last: Round) -> Shelf:
    """uint8 (channels + 1, H, W): the maps of `Channel`, then the action-object's weights."""

    def label(key: str) -> Array:
        prediction = last.learned.predictions[key][0] / 255
        hands, held = cues.holdings.hands(key), cues.holdings.held(key, prediction)
        # The pseudo-label has the edges. The prediction adds what a held tool works on.
        found = np.maximum(last.labels[key][0] / 255, 0.7 * prediction * ~hands.mask)
        left, right = hands.anywhere * (1 - hands.right), hands.anywhere * hands.right
        return as_bytes(
            np.stack([found, left, right, *np.minimum(held.objects, found), held.weight])
        )

    shelf = Shelf(cues.corpus.run.cache, "teacher", last.labels.name, cues.holdings.name)
    return cues.corpus.fill(shelf, "The student's labels", label)
