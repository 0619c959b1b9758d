"""Builds the shipped namer. It reads masks and no names, so any name is new to it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from inhand.core.card import ModelCard
from inhand.core.files import fingerprint
from inhand.core.progress import track
from inhand.core.recipe import NamerRecipe
from inhand.core.types import Array, Channel, Locator
from inhand.datasets.samples import Sample
from inhand.nets.embedder import Embedder
from inhand.runtime.models import Model, checksum
from inhand.stages.views import Window, cut_view, window_of
from inhand.training.cache import Shelf
from inhand.training.export import export_embedder
from inhand.training.loop import Run
from inhand.video.pictures import read_picture

VIEWS_FOR_CENTRE = 400
MIRRORED_OFFSETS = (1, -1, -1, -1, 1, 1)


def build_namer(
    run: Run, recipe: NamerRecipe, samples: Sequence[Sample], locator: Locator, out: Path
) -> Model:
    """Finds the centre of the vectors and, if the recipe has steps, trains the transformer.

    That learns to move `locator`'s window to that of the labelled mask. So `locator` must not have
    seen these labels, or it would make too few mistakes to learn from.
    """
    views, targets = _examples(run, recipe, samples, locator)

    def loss(net: Embedder, random: np.random.Generator) -> Tensor:
        drawn = random.choice(len(views), recipe.batch)
        batch, wanted = views[drawn], targets[drawn]
        half = recipe.batch // 2
        batch[:half], wanted[:half] = batch[:half, :, ::-1], wanted[:half] * MIRRORED_OFFSETS
        offsets = net.offsets(torch.from_numpy(batch).to(run.device))
        # An absolute error, so that the cases where another thing was meant do not drag it off.
        return functional.l1_loss(offsets, torch.from_numpy(wanted).to(offsets))

    name = f"namer-{fingerprint(recipe, checksum(targets.tobytes()))}"
    net = run.fit("Training the transformer", name, lambda: Embedder(recipe, True), loss, recipe)
    typical = torch.from_numpy(views[:: max(1, len(views) // VIEWS_FOR_CENTRE)]).to(run.device)
    with torch.no_grad():
        parts = [torch.cat(net.parts(*net.trunk(batch)), 1) for batch in typical.split(8)]
        net.centre[:] = torch.cat(parts).mean(0)
    network = export_embedder(net, views[0])
    card = ModelCard(
        name=out.name,
        label_free=False,
        input_area=recipe.view_side**2,
        sha256=checksum(network),
        training_frames=len(views),
        sources=list(recipe.sources),
        recipe=recipe.model_dump(mode="json", exclude={"sources"}),
    )
    return Model(out, card, network)


def _examples(
    run: Run, recipe: NamerRecipe, samples: Sequence[Sample], locator: Locator
) -> tuple[Array, Array]:
    maps = Shelf(run.cache, "namer-maps", [sample.picture for sample in samples])
    views, targets = [], []
    for place, sample in enumerate(track(samples, "Cutting views", run.progress)):
        frame = read_picture(sample.picture)
        if (truth := sample.read(frame.size).objects).any():
            if str(place) not in maps:
                maps[str(place)] = locator.locate(frame)[Channel.ACTION_OBJECT]
            found = maps[str(place)]
            views.append(cut_view(frame, found, recipe.view_side, recipe.surround))
            start, goal = (window_of(np.float32(1) * mask, frame.size) for mask in (found, truth))
            targets.append(_offsets(start, goal, recipe.surround))
    return np.array(views), np.array(targets)


def _offsets(start: Window, goal: Window, surround: float) -> list[float]:
    spans = surround * np.array(start[2:])
    zoom, shift = goal[2:] / spans - 1, 2 * np.subtract(goal[:2], start[:2]) / spans
    return [zoom[0], 0, shift[0], 0, zoom[1], shift[1]]
