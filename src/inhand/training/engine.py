"""From footage, labels and a recipe to a model."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from torch import nn

from inhand.core.card import ModelCard
from inhand.core.errors import InputError
from inhand.core.recipe import Recipe
from inhand.datasets.gaze import Gaze
from inhand.datasets.samples import Sample
from inhand.nets.deployed import Deployed, Guided, PaperDeployed
from inhand.nets.restore import restore_weights
from inhand.nets.student import Student
from inhand.runtime.backbone import describe_weights
from inhand.runtime.models import Model, checksum, load_model
from inhand.runtime.preprocess import input_size
from inhand.stages.locate import NetworkLocator
from inhand.training.backbones import VggBackbone
from inhand.training.cache import Catalogue
from inhand.training.corpus import Corpus
from inhand.training.cues import Cues
from inhand.training.distil import distil
from inhand.training.export import export_network
from inhand.training.frames import FramePool
from inhand.training.guiding import fit_guide
from inhand.training.loop import Run
from inhand.training.seeds import make_seed
from inhand.training.supervised import add_labelled_targets, mask_lesson
from inhand.training.teacher import add_taught_targets
from inhand.training.vsn import run_rounds
from inhand.video.pictures import array_frame

log = logging.getLogger(__name__)

TOO_SHORT = "the footage is too short to train on"


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    out: Path
    start: Model | None = None
    labelled: Sequence[Sample] = ()
    hand_sets: Sequence[Path] = ()
    gaze: Mapping[Path, Gaze] = field(default_factory=dict)
    """By the path of each video that has some."""

    @cached_property
    def helper(self) -> Model:
        """Finds the hands that no mask shows."""
        return self.start or load_model("fast" if self.labelled else "label-free")

    def cues(self, corpus: Corpus) -> Cues:
        return Cues(corpus, self.recipe, self.helper, self.hand_sets, self.gaze)


def train_model(run: Run, pool: FramePool, unlabelled: list[str], job: Job) -> Model:
    recipe = job.recipe
    is_paper = recipe.backbone.kind == "vgg16"
    deployed, keys = (_last_pathway if is_paper else _student)(run, pool, unlabelled, job)
    backbone = describe_weights(recipe.backbone.weights) if isinstance(deployed, Guided) else None

    frame = array_frame(pool.pixels[keys[0]])
    example = frame.rgb(input_size(frame.size, recipe.student.input_area))
    network = export_network(deployed, example, backbone)
    # A model that only found the hands passes its terms on too.
    parents = [job.helper] if is_paper or job.start or job.labelled or not job.hand_sets else []
    sources = [*recipe.sources, *(source for parent in parents for source in parent.card.sources)]
    card = ModelCard(
        name=job.out.resolve().name,
        label_free=not job.labelled and all(parent.card.label_free for parent in parents),
        input_area=recipe.student.input_area,
        sha256=checksum(network),
        backbone=backbone,
        training_frames=len(keys),
        sources=list(dict.fromkeys(sources)),
        recipe=recipe.model_dump(mode="json", exclude={"sources"}),
    )
    return Model(job.out, card, network)


def _student(
    run: Run, pool: FramePool, unlabelled: list[str], job: Job
) -> tuple[Deployed, list[str]]:
    """The network, and the frames that it learned from."""
    recipe = job.recipe
    targets = Catalogue(run.cache, "targets")
    if job.labelled:
        add_labelled_targets(targets, job.labelled, pool, NetworkLocator(job.helper), run.progress)
    unlabelled = [key for key in unlabelled if key not in targets]
    keys = [*targets.keys, *unlabelled]
    if not keys:
        raise InputError(TOO_SHORT)
    log.info("Training on %d frames, %d of them labelled", len(keys), len(targets.keys))
    if unlabelled:
        cues = job.cues(Corpus(run, pool, unlabelled, recipe.backbone))
        seed = make_seed(cues)
        add_taught_targets(targets, cues, seed, run_rounds(cues.corpus, seed, recipe.rounds)[-1])

    corpus = Corpus(run, pool, keys, recipe.backbone)
    student = distil(corpus, targets, recipe.student, job.start)
    if not recipe.guide.steps:
        return Deployed(student, recipe), keys
    return Guided(student, fit_guide(corpus, targets, recipe.guide, job.start), recipe), keys


def _last_pathway(
    run: Run, pool: FramePool, unlabelled: list[str], job: Job
) -> tuple[Deployed, list[str]]:
    """As `_student`. Labels are learned after the rounds, by the visual pathway (section 4.4)."""
    recipe = job.recipe
    corpus = Corpus(run, pool, unlabelled, recipe.backbone)
    rounds = run_rounds(corpus, make_seed(job.cues(corpus)), recipe.rounds) if unlabelled else []
    last, keys = rounds[-1].learned if rounds else None, unlabelled
    if job.labelled:
        helper = NetworkLocator(job.helper)
        lesson = mask_lesson("Labels", corpus, job.labelled, helper, "visual", recipe.rounds)
        last, keys = (
            corpus.fit(lesson._replace(start=last)),
            list(dict.fromkeys([*keys, *lesson.keys])),
        )
    if last is None:
        raise InputError(TOO_SHORT)
    assert isinstance(corpus.backbone, VggBackbone)
    helping = Recipe.model_validate(job.helper.card.recipe)
    student = Student(helping.student.encoder, pretrained=False)
    restore_weights(student, job.helper.network)
    pathway = nn.Sequential(corpus.backbone.halves[0], last.net)
    return PaperDeployed(student, pathway, corpus.backbone.size, helping), keys
