import numpy as np
import pytest
import torch
from footage import box, pattern, run, write_clip, write_picture

import inhand
from inhand.baselines.saliency import Gbvs, _activation, _concentrated, _nearness
from inhand.core.progress import silent
from inhand.core.recipe import load_recipe, with_changes
from inhand.core.types import Size
from inhand.datasets.depth import with_depth
from inhand.datasets.sets import read_set
from inhand.experiments.vsn import BUDGETS
from inhand.experiments.vsn_bench import Bench
from inhand.experiments.vsn_claims import verdict
from inhand.nets import vgg
from inhand.regions.grouping import group_regions
from inhand.regions.project import GRID, Regions
from inhand.runtime.models import load_model
from inhand.stages.locate import NetworkLocator
from inhand.training.backbones import VggBackbone
from inhand.training.loop import Run
from inhand.training.probes import PathwayLocator
from inhand.training.supervised import mask_lesson
from inhand.video.inputs import find_recordings
from inhand.video.pictures import array_frame, read_picture

CPU = torch.device("cpu")
SIZE = Size(96, 72)
SMOKE = BUDGETS["smoke"].recipe


def write_scenes(folder, count, seed):
    """Two like squares on a sloping table. Only depth shows which one is lifted."""
    random = np.random.default_rng(seed)
    for number in range(count):
        rgb = random.integers(60, 90, (*SIZE[::-1], 3), np.uint8)
        depth = np.repeat(1 / np.linspace(1 / 900, 1 / 500, SIZE.height)[:, None], SIZE.width, 1)
        top = random.integers(10, 40)
        squares = [box(left, top, left + 24, top + 24, SIZE) for left in (12, 60)]
        rgb[squares[0] | squares[1]] = (220, 180, 40)
        lifted = squares[number % 2]
        depth[lifted] /= 3
        write_picture(folder / f"images/{number}.png", rgb)
        write_picture(folder / f"objects/{number}.png", lifted)
        write_picture(folder / f"depth/{number}.png", depth.astype(np.uint16))
    return list(read_set(folder).values())


def bench_of(folder, recipe, train, test, unlabelled=()):
    run = Run(folder / "cache", 0, CPU, silent)
    return Bench(run, recipe, train, {"test": test}, find_recordings(unlabelled), 100)


def test_the_smoke_run_writes_every_table_and_figure_and_resumes(tmp_path):
    for seed, part in enumerate(["set/train", "set/dev", "other|set"]):
        write_scenes(tmp_path / part, 4, seed)
    clips = [write_clip(tmp_path / f"{n}.mp4", map(pattern, range(n, n + 8))) for n in (0, 9)]
    options = ["--data", tmp_path / "set", "--out", tmp_path / "out", "--budget", "smoke"]
    done = run(
        "reproduce", "vsn", *options, "--unlabelled", *clips, "--test", tmp_path / "other|set"
    )
    assert done.returncode == 0, done.stderr
    text = (tmp_path / "out/results.md").read_text(encoding="utf-8")
    for row in ("GBVS", "Judd", "FP-MCG", "VSN + EgoNet", "inhand `fast`", "Top-left prior"):
        assert f"| {row} |" in text
    for expected in ("12 frames of set/train and 0.mp4 and 9.mp4", r"other\|set", "both streams"):
        assert expected in text
    assert "| VSN beats its own prior (4.1) | +.130, +.066 |" in text
    assert len(list((tmp_path / "out").glob("*.png"))) == 6

    tasks = set()
    again = inhand.reproduce(
        "vsn",
        tmp_path / "set",
        tmp_path / "out",
        unlabelled=clips,
        test=tmp_path / "other|set",
        budget="smoke",
        progress=lambda task, done, total: total and tasks.add(task),
    )
    assert not [task for task in tasks if "Round" in task or "testing" in task]
    assert again.read_text(encoding="utf-8") == text


def test_no_test_picture_is_learned_from(tmp_path):
    samples = write_scenes(tmp_path / "set", 6, 0)
    write_picture(tmp_path / "copies/same.png", read_picture(samples[5].picture).rgb())
    bench = bench_of(tmp_path, SMOKE, samples[:3], samples[4:], tmp_path / "copies")
    assert len(bench.labelled) == 3
    assert len(bench.corpus.keys) == 4
    assert not {bench.keys[sample.picture] for sample in samples[4:]} & set(bench.corpus.keys)


def test_egonet_finds_what_only_depth_shows(tmp_path):
    quick = {"steps": 150, "batch": 4, "optimiser": "adamw", "learning_rate": 1e-3}
    recipe = with_changes(SMOKE, backbone={"side": 84, "dropout": 0}, rounds=quick)
    train, test = write_scenes(tmp_path / "train", 12, 0), write_scenes(tmp_path / "test", 6, 1)
    bench = bench_of(tmp_path, recipe, train, test)
    helper = NetworkLocator(load_model("label-free"))

    def mf(prepare):
        lesson = mask_lesson("", bench.corpus, train, helper, "egonet", recipe.rounds, prepare)
        net, predictions = bench.corpus.fit(lesson)
        locator = PathwayLocator(bench.corpus, net, prepare)
        return bench.measure("", lambda: locator, predictions.name).scores["test"].mf

    assert mf(with_depth) > 0.8 > 0.7 > mf(lambda frame: frame)


def test_height_is_taken_above_the_table(tmp_path):
    (sample,) = write_scenes(tmp_path, 1, 0)
    height = with_depth(read_picture(sample.picture)).rgb()[..., 4] / 255
    lifted = sample.read(SIZE).objects
    assert height[lifted] == pytest.approx(2 / 3, abs=0.02)
    assert height[~lifted].max() < 0.02


def test_the_paper_recipe_is_the_papers_network():
    recipe = load_recipe("paper")
    rounds = recipe.rounds
    assert (rounds.most, rounds.steps, rounds.batch, rounds.weight_decay) == (3, 2000, 15, 0.0005)
    assert VggBackbone(recipe.backbone, CPU).size == (640, 480)
    narrow = VggBackbone(with_changes(recipe, backbone=SMOKE.backbone.model_dump()).backbone, CPU)
    spatial = narrow.pathway(3, "spatial").eval()
    assert spatial.stream(torch.zeros(1, 3, 48, 64)).shape == (1, 1024 // 16, 6, 8)
    with torch.no_grad():
        spatial.fc8.weight.zero_()
        spatial.place.weight.fill_(1)
        assert (spatial(torch.zeros(1, 3, 48, 64)).diff(dim=3) > 0).all()


@pytest.mark.parametrize("dilation", [4, 12])
def test_fc6_answers_an_even_picture_as_imagenets_does(dilation):
    imagenet = vgg.imagenet_vgg("", 16)
    fc6, even = vgg.large_fov(imagenet, dilation, 0)[1][0], torch.rand(1, 32, 1, 1)
    before = imagenet[-5](even.expand(-1, -1, 7, 7))[0, ::4, 3, 3]
    assert torch.allclose(fc6(even.expand(-1, -1, 25, 25))[0, :, 12, 12], before, atol=1e-4)


def test_coordinates_and_targets_follow_the_crop_and_the_mirror():
    backbone = VggBackbone(SMOKE.backbone, CPU)
    ramp = torch.linspace(0, 1, backbone.size.width).expand(16, 3, backbone.size.height, -1)
    (pixels, xy), wanted = backbone.vary(ramp, ramp[:, :2], np.random.default_rng(0))
    assert torch.allclose(wanted[:, 0], (xy[:, 0] + 1) / 2, atol=0.02)
    rising = pixels[:, 0, 0, -1] > pixels[:, 0, 0, 0]
    assert (rising == (xy[:, 0, 0, -1] > xy[:, 0, 0, 0])).all()
    assert 0 < rising.sum() < 16


def test_grouping_joins_the_parts_of_a_thing():
    rgb = np.full((*GRID[::-1], 3), 100, np.uint8)
    parts = [box(20, 30, 50, 70), box(50, 30, 80, 70)]
    rgb[parts[0]], rgb[parts[1]] = (230, 20, 20), (20, 230, 20)
    regions = Regions(*group_regions(rgb, 750))
    for thing in (*parts, parts[0] | parts[1]):
        assert regions.overlaps(thing).max() > 0.85
    assert group_regions(np.zeros_like(rgb), 750)[0].all()


def test_gbvs_is_the_equilibrium_of_its_chains_and_finds_the_odd_one_out():
    plane = np.random.default_rng(0).random(32 * 24)
    activation = _activation(plane)
    for weights, mass in (
        (np.abs(plane[:, None] - plane) * _nearness(0.15), activation),
        (activation * _nearness(0.06), _concentrated(activation)),
    ):
        assert mass @ (weights / weights.sum(axis=1, keepdims=True)) == pytest.approx(mass, 1e-4)
    rgb = np.full((*GRID[::-1], 3), 100, np.uint8)
    rgb[box(20, 70, 34, 84)] = (250, 30, 30)
    assert box(20, 70, 34, 84).flat[Gbvs().locate(array_frame(rgb)).argmax()]


def test_verdicts():
    assert verdict(0.05) == "held (+.050)"
    assert verdict(-0.005) == "too close to call (-.005)"
    assert verdict(-0.04, -0.06) == "held (-.040)"
    assert verdict(-0.2) == "**failed** (-.200)"


def test_training_by_the_paper_ships_its_last_pathway(tmp_path):
    write_scenes(tmp_path / "set", 8, 0)
    (tmp_path / "tiny.toml").write_text(
        'backbone = { kind = "vgg16", weights = "", narrowing = 16, side = 84, dropout = 0, '
        "frozen_convolutions = true }\n"
        'seed = { kind = "prior" }\nregions = { kind = "mcg" }\n'
        "rounds = { steps = 30, batch = 4, most = 1, learning_rate = 0.01 }"
    )
    options = {"recipe": tmp_path / "tiny.toml", "labels": tmp_path / "set"}
    inhand.train(tmp_path / "set", tmp_path / "model", **options)
    frame = read_picture(tmp_path / "set/images/0.png")
    ours, helper = (NetworkLocator(load_model(name)) for name in (tmp_path / "model", "fast"))
    assert ours.locate(frame)[1:] == pytest.approx(helper.locate(frame)[1:], abs=0.05)
    # The labels cover a twelfth of each picture, and the helper sees no object in them.
    assert 0.03 < ours.locate(frame)[0].mean() < 0.3
