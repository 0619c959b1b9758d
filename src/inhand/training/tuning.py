"""Trains the namer's last stage on the taught examples."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from inhand.core.errors import InputError
from inhand.core.progress import Progress, track
from inhand.core.recipe import NamerRecipe, Schedule
from inhand.nets.embedder import Embedder
from inhand.nets.restore import restore_weights
from inhand.runtime.models import NAMER, Model, checksum, load_model
from inhand.runtime.taught import Taught, unpack_views
from inhand.stages.names import Names
from inhand.training.export import export_embedder
from inhand.training.loop import Run

EPOCHS = 4
FEWEST_STEPS, MOST_STEPS = 20, 600
BATCH = 32
LEARNING_RATE = 1e-4
LOGIT_SCALE = 16
DROPPED_SHARE = 0.1


class _Classifier(nn.Module):
    def __init__(self, embedder: Embedder, prototypes: Tensor) -> None:
        super().__init__()
        self.embedder, self.prototypes = embedder, nn.Parameter(prototypes)


def tune_namer(taught: Taught, device: torch.device, progress: Progress) -> Taught:
    """Always from the shipped namer, so that tuning again does not pile up on old examples."""
    names = sorted({example.name for example in taught.examples})
    if len(names) < 2:
        raise InputError("--tune needs two or more names to tell apart")
    start = load_model(NAMER)
    embedder = Embedder(NamerRecipe(**start.card.recipe), pretrained=False)
    restore_weights(embedder, start.network)
    embedder.requires_grad_(False).late.requires_grad_()
    embedder.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    trunks, vectors, labels = [], [], []
    with torch.no_grad():
        for example in track(taught.examples, "Preparing to tune", progress):
            views = unpack_views(example.views, embedder.recipe.view_side)
            trunks.append(embedder.trunk(torch.from_numpy(views).to(device)))
            vectors.append(embedder.embed(*trunks[-1]))
            labels += [names.index(example.name)] * len(views)
    inputs = [torch.cat(parts) for parts in zip(*trunks, strict=True)]
    targets = torch.tensor(labels, device=device)
    # Starting from each name's mean keeps the first steps from wrecking the features.
    sums = functional.one_hot(targets).T.float() @ torch.cat(vectors)

    def loss(net: _Classifier, random: np.random.Generator) -> Tensor:
        drawn = torch.from_numpy(random.choice(len(targets), BATCH)).to(device)
        texture, features, mask = (part[drawn] for part in inputs)
        embedded = net.embedder.embed(texture, functional.dropout(features, DROPPED_SHARE), mask)
        logits = LOGIT_SCALE * embedded @ functional.normalize(net.prototypes).T
        return functional.cross_entropy(logits, targets[drawn], label_smoothing=0.1)

    steps = int(np.clip(EPOCHS * len(targets) / BATCH, FEWEST_STEPS, MOST_STEPS))
    with tempfile.TemporaryDirectory() as cache:
        Run(Path(cache), 0, device, progress).fit(
            "Tuning",
            "namer",
            lambda: _Classifier(embedder, functional.normalize(sums)),
            loss,
            Schedule(steps=steps, batch=BATCH, learning_rate=LEARNING_RATE),
        )
    network = export_embedder(embedder, views[0])
    card = start.card.model_copy(update={"name": "tuned namer", "sha256": checksum(network)})
    means = (functional.normalize(pair.sum(0), dim=0).cpu().numpy() for pair in vectors)
    before = [replace(one, vector=mean) for one, mean in zip(taught.examples, means, strict=True)]
    examples = [replace(example, vector=None) for example in taught.examples]
    return Taught(Model(Path(), card, network), examples, Names(Taught(start, before)).limits)
