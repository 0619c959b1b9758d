import numpy as np
import pytest
import torch
from footage import pattern, write_clip, write_picture
from transformers import Dinov2Config, Dinov2Model

import inhand
from inhand.core.progress import silent
from inhand.core.recipe import RegionsRecipe, load_recipe
from inhand.core.types import Size
from inhand.nets.student import Deployed, Student
from inhand.regions.project import GRID
from inhand.runtime.models import load_model
from inhand.runtime.openvino import Runner
from inhand.training import loop
from inhand.training.corpus import Corpus
from inhand.training.export import restore_weights
from inhand.training.frames import FramePool
from inhand.training.proposers import SamProposer
from inhand.training.seeds import Cues
from inhand.training.vsn import run_rounds
from inhand.video import scene
from inhand.video.inputs import find_recordings
from inhand.video.pictures import resize

CPU = torch.device("cpu")
TINY = """
frames = {{ side = 160, every_s = 0.5 }}
backbone = {{ weights = "{backbone}", side = 196 }}
regions = {{ kind = "superpixels" }}
hands = {{ masks = {{ steps = 60, batch = 4 }}, sides = {{ steps = 30, batch = 4 }} }}
student = {{ steps = 6, batch = 2, pretrained = false, training_area = 8192 }}
[rounds]
steps = 40
batch = 4
"""


class Killed(Exception):
    pass


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The text of a recipe that runs in seconds and downloads nothing."""
    backbone = tmp_path_factory.mktemp("backbone")
    torch.manual_seed(0)
    config = Dinov2Config(hidden_size=96, num_hidden_layers=1, num_attention_heads=2)
    Dinov2Model(config).save_pretrained(backbone)
    return TINY.format(backbone=backbone.as_posix())


@pytest.fixture
def recipe(tiny, tmp_path):
    (tmp_path / "tiny.toml").write_text(tiny)
    return tmp_path / "tiny.toml"


def rounds_of(recipe, source, cache):
    settings = load_recipe(recipe)
    pool = FramePool(cache, settings.frames)
    keys = pool.add_recordings(find_recordings(source), silent)
    corpus = Corpus(loop.Run(cache, 0, CPU, silent), pool, keys, settings.backbone)
    return keys, run_rounds(corpus, Cues(corpus, settings, ()).seed, settings.rounds)


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(demo, recipe, tmp_path, monkeypatch):
    for index in range(6):
        rgb, _ = scene.draw(1 + index * 0.7)
        skin = (rgb[..., 0] > rgb[..., 1] * 1.25) & (rgb[..., 2] > 60)
        write_picture(tmp_path / f"set/images/{index}.png", rgb)
        write_picture(tmp_path / f"set/hands/{index}.png", skin)
    inputs = [demo.source, tmp_path / "set/images"]
    options = {"recipe": recipe, "hands": [tmp_path / "set"], "device": "cpu"}
    unbroken = inhand.train(inputs, tmp_path / "unbroken", **options)

    monkeypatch.setattr(loop, "CHECKPOINT_EVERY_S", 0)
    for fatal in (("Regions", 3), ("Round 2, spatial pathway", 9), ("Student", 4), None):
        worked = []

        def progress(task, done, total, fatal=fatal, worked=worked):
            worked += [(task, done)] * bool(total)
            if (task, done) == fatal:
                raise Killed

        try:
            resumed = inhand.train(inputs, tmp_path / "resumed", **options, progress=progress)
        except Killed:
            assert not (tmp_path / "resumed").exists()
    assert [done for task, done in worked if task == "Student"] == [4, 5, 6]
    assert not {"Features", "Regions"} & {task for task, _ in worked}
    assert resumed.sha256 == unbroken.sha256
    assert b"site-packages" not in (tmp_path / "resumed/network.onnx").read_bytes()
    analysis = inhand.analyze(demo.source, tmp_path / "out", model=tmp_path / "resumed", rate=1)
    assert (analysis.model.name, analysis.frame_count) == ("resumed", 6)


def test_pathways_alternate_and_find_the_held_carton(demo, recipe, tmp_path):
    recipe.write_text(recipe.read_text() + "settled_below = 0")
    keys, rounds = rounds_of(recipe, demo.source, tmp_path / "cache")
    assert [each.pathway for each in rounds] == ["visual", "spatial", "visual"]
    carton = resize(scene.draw(2.75)[1].astype(np.float32), GRID) > 0.5
    label = rounds[-1].labels[keys[5]][0]
    assert label[carton].mean() > 10 * label[~carton].mean()
    assert not rounds[-1].labels[keys[0]][0].any()


def test_the_prior_seed_needs_no_hands_and_stops_when_settled(clip, recipe, tmp_path):
    recipe.write_text(recipe.read_text() + 'settled_below = 0.99\n[seed]\nkind = "prior"')
    keys, (only,) = rounds_of(recipe, clip, tmp_path / "cache")
    label = only.labels[keys[0]][0]
    assert label.max() == 255
    assert label[84, 67] > label[5, 5]


def test_footage_without_hands_is_refused(recipe, tmp_path):
    clip = write_clip(tmp_path / "a.mp4", [pattern() * 0 + 90] * 10)
    with pytest.raises(inhand.InputError, match="no hand was found"):
        inhand.train(clip, tmp_path / "model", recipe=recipe)


def test_sam_outlines_the_thing_in_focus():
    rgb, carton = scene.draw(0)
    carton = resize(carton.astype(np.float32), GRID) > 0.5
    try:
        regions = SamProposer(RegionsRecipe(prompts=6), CPU).propose(rgb, carton * 1.0)
    except OSError:
        pytest.skip("SAM's weights cannot be downloaded")
    overlap = regions.sums(carton)
    assert (overlap / (regions.areas + carton.sum() - overlap)).max() > 0.85


def test_a_shipped_network_turns_back_into_the_student_that_made_it():
    model = load_model("label-free")
    student = Student(model.card.recipe["student"]["encoder"], pretrained=False)
    restore_weights(student, model.network)
    rgb = resize(scene.draw(3)[0], Size(384, 224))
    with torch.inference_mode():
        maps = Deployed(student).eval()(torch.from_numpy(rgb)[None])[0].numpy()
    assert maps.max() > 0.9
    assert np.abs(maps - Runner(model.network).run(rgb)).mean() < 0.002


def test_training_can_start_from_a_model_and_keeps_its_terms(demo, recipe, tmp_path):
    gentle = recipe.read_text().replace("steps = 6,", "steps = 1, learning_rate = 1e-6,")
    recipe.write_text(gentle.replace("8192", "86016"))
    card = inhand.train(demo.source, tmp_path / "model", recipe=recipe, init="fast")
    assert card.sources[1:] == load_model("fast").card.sources
    analysis = inhand.analyze(demo.source, tmp_path / "out", model=tmp_path / "model", rate=1)
    assert [bout.hand for bout in analysis.bouts] == ["right"]
