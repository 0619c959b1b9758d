import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from footage import pattern, write_clip, write_picture
from PIL import Image
from transformers import Dinov2Config, Dinov2Model

import inhand
from inhand.core.progress import silent
from inhand.core.recipe import RegionsRecipe, Schedule, load_recipe
from inhand.core.types import Size
from inhand.datasets.gaze import Gaze
from inhand.nets.deployed import Deployed
from inhand.nets.restore import restore_weights
from inhand.nets.student import Student
from inhand.regions.project import GRID
from inhand.runtime.models import load_model
from inhand.runtime.openvino import Runner
from inhand.training import loop
from inhand.training.corpus import Corpus
from inhand.training.engine import Job
from inhand.training.frames import FramePool
from inhand.training.proposers import SamProposer
from inhand.training.seeds import make_seed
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


def rounds_of(recipe, source, cache, gaze=None):
    settings = load_recipe(recipe)
    pool = FramePool(cache, settings.frames)
    keys = pool.add_recordings(find_recordings(source), silent)
    corpus = Corpus(loop.Run(cache, 0, CPU, silent), pool, keys, settings.backbone)
    seed = make_seed(Job(settings, cache, gaze=gaze or {}).cues(corpus))
    return keys, run_rounds(corpus, seed, settings.rounds)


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


def test_gaze_marks_the_carton_before_any_hand_touches_it(demo, recipe, tmp_path):
    recipe.write_text(recipe.read_text() + "most = 1")
    carton = resize(scene.draw(0)[1].astype(np.float32), GRID) > 0.5
    y, x = np.argwhere(carton).mean(axis=0) / GRID[::-1]
    gaze = Gaze(np.array([(time_s, x, y) for time_s in np.arange(0, 0.5, 0.02)]))
    keys, (only,) = rounds_of(recipe, demo.source, tmp_path / "cache", {demo.source: gaze})
    label = only.labels[keys[0]][0] > 0
    assert label.sum() > 0.1 * carton.sum()
    assert carton[label].mean() > 0.8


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
        deployed = Deployed(student, load_recipe("label-free")).eval()
        maps = deployed(torch.from_numpy(rgb)[None])[0].numpy()
    assert maps.max() > 0.9
    assert np.abs(maps - Runner(model.network).run(rgb)).mean() < 0.002


def test_training_can_start_from_a_model_and_keeps_its_terms(demo, recipe, tmp_path):
    gentle = recipe.read_text().replace("steps = 6,", "steps = 1, learning_rate = 1e-6,")
    recipe.write_text(gentle.replace("8192", "86016"))
    card = inhand.train(demo.source, tmp_path / "model", recipe=recipe, init="fast")
    assert card.sources[1:] == load_model("fast").card.sources
    analysis = inhand.analyze(demo.source, tmp_path / "out", model=tmp_path / "model", rate=1)
    assert [bout.hand for bout in analysis.bouts] == ["right"]


def test_labels_teach_a_model_another_object_and_a_guide_joins_it(recipe, tmp_path):
    corner = np.zeros(scene.draw(0)[1].shape, bool)
    corner[-len(corner) // 2 :, : len(corner) // 2] = True
    for time_s in (2, 3):
        rgb = scene.draw(time_s)[0].copy()
        rgb[corner] = (0, 0, 255)
        write_picture(tmp_path / f"set/images/{time_s}.png", rgb)
        write_picture(tmp_path / f"set/objects/{time_s}.png", corner)
    text = recipe.read_text().replace("steps = 6,", "steps = 80, input_area = 8192,")
    recipe.write_text(text + "[guide]\nsteps = 60\nbatch = 2\nside = 196\n")
    card = inhand.train(
        [], tmp_path / "model", recipe=recipe, labels=tmp_path / "set", init="label-free"
    )
    assert not card.label_free
    before, after = (
        inhand.evaluate(tmp_path / "set", model=model).ap
        for model in ("label-free", tmp_path / "model")
    )
    assert before < 0.3 < 0.8 < after

    # The backbone's weights are not in the model, and others are not taken in their place.
    changed = card.model_copy(update={"backbone": card.backbone.model_copy(update={"sha256": "0"})})
    (tmp_path / "model/card.json").write_text(changed.model_dump_json())
    with pytest.raises(inhand.InputError, match="not the file that this model was trained with"):
        inhand.evaluate(tmp_path / "set", model=tmp_path / "model")


def test_adapting_finds_where_the_hands_work_and_leaves_no_frames_behind(demo, recipe, tmp_path):
    start = shutil.copytree(load_model("fast").folder, tmp_path / "start")
    card = json.loads((start / "card.json").read_text())
    card["recipe"] |= load_recipe(recipe).model_dump(include={"backbone", "regions"})
    (start / "card.json").write_text(json.dumps(card))
    left_handed = write_clip(
        tmp_path / "left.mp4",
        (scene.draw(2 + index / 15)[0][:, ::-1].copy() for index in range(30)),
    )
    adapted = inhand.adapt(left_handed, tmp_path / "out/mine", minutes=0.1, init=start)
    assert adapted.card.recipe["seed"]["centre_xy"][0] < 0.5
    assert adapted.card.sha256 != card["sha256"]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "mine",
        adapted.sheet.name,
    ]
    assert Image.open(adapted.sheet).width > 1000
    analysis = inhand.analyze(left_handed, tmp_path / "results", model=tmp_path / "out/mine")
    assert [bout.hand for bout in analysis.bouts] == ["left"]


def test_a_fit_hurries_to_meet_its_deadline(tmp_path, monkeypatch):
    clock = iter(range(10**6))
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    steps = []
    run = loop.Run(tmp_path, 0, CPU, lambda task, done, total: steps.append(done), deadline=100)
    schedule = Schedule(steps=10**5)
    run.fit("", "", lambda: torch.nn.Linear(1, 1), lambda net, _: net.bias.sum(), schedule)
    assert len(steps) < 100
    assert steps[-1] > 0.9 * schedule.steps
