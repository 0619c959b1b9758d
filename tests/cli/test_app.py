import os
import subprocess
import sys

import numpy as np
import pytest
from footage import pattern, rows, run, write_clip, write_picture

# Runs the command as the base install would, and notes any use of the network from any thread.
# Forked children inherit the hook.
BASE_INSTALL = """
import sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "urllib.Request"):
        print("NETWORK", event, arguments, flush=True)
        raise OSError("no network in this test")

sys.addaudithook(watch)
extras = "torch timm transformers onnx scipy skimage sklearn safetensors ray"
sys.modules.update(dict.fromkeys(extras.split()))
from inhand.cli.app import main
main()
"""


def run_in_base_install(*arguments, home):
    home.mkdir()
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    command = [sys.executable, "-c", BASE_INSTALL, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=environment, cwd=home.parent)


def test_analyze_needs_no_torch_and_reports_to_nobody(clip, tmp_path):
    done = run_in_base_install("analyze", clip, "--overlay", home=tmp_path / "home")
    assert (done.returncode, done.stdout) == (0, "")
    assert list((tmp_path / "home").iterdir()) == []


def test_teaching_and_naming_need_no_torch_either(tmp_path):
    write_picture(tmp_path / "examples/cup/a.png", pattern())
    for command in ("teach examples --out names", "name examples --names names"):
        done = run_in_base_install(*command.split(), home=tmp_path / command[:4])
        assert done.returncode == 0
    assert done.stdout.splitlines()[1].startswith("examples/cup/a.png,cup,")
    assert "NETWORK" not in done.stdout


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("train", "[train]"),
        ("teach --tune", "[train]"),
        ("adapt", "[train]"),
        ("analyze --model accurate", "[accurate]"),
        ("analyze --device cuda", "[gpu]"),
        ("analyze --cluster local", "[ray]"),
    ],
)
def test_a_missing_extra_is_named(clip, tmp_path, command, extra):
    done = run_in_base_install(*command.split(), clip, "--out", "model", home=tmp_path / "home")
    assert done.returncode == 2
    assert extra in done.stderr


def test_no_hands_give_no_bouts(tmp_path):
    grey = write_clip(tmp_path / "grey.mp4", [np.full((240, 320, 3), 128, np.uint8)] * 30)
    assert run("analyze", grey, "--out", tmp_path / "out").returncode == 0
    assert rows(tmp_path / "out/grey/bouts.csv") == []
    assert {row["right_state"] for row in rows(tmp_path / "out/grey/frames.csv")} == {"unseen"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("analyze notes.mp4", "not a video"),
        ("analyze gone.mp4", "no such file"),
        ("analyze clip.mp4 --rate 0", "above 0"),
        ("analyze clip.mp4 --rate fast", "--rate"),
        ("analyze clip.mp4 --model huge", "no such model"),
        ("analyze clip.mp4 --out notes.mp4", "cannot write"),
        ("evaluate .", "images"),
        ("train clip.mp4 --out model --recipe huge", "no such recipe"),
        ("train --out model", "nothing to train on"),
        ("train clip.mp4 --out model --gaze notes.mp4", "no column is named"),
        ("adapt clip.mp4 --out model --minutes 0", "more than 0 minutes"),
        ("adapt clip.mp4 --out notes.mp4/model", "a file is in the way"),
        ("analyze clip.mp4 --names notes.mp4", "not a names file"),
        ("analyze clip.mp4 --study notes.mp4", "no column is named recording"),
        ("name clip.mp4 --names gone", "no such names file"),
        ("export . --to elan", "not the result folder"),
        ("export . --to word", "no such format"),
        ("review gone", "not the result folder"),
        ("reproduce stn --data . --out out", "needs two or more names"),
        ("reproduce vsn --data . --out out", "train/, and dev/ or test/"),
        ("", "command"),
    ],
)
def test_a_mistake_gets_one_line_and_exit_2(clip, arguments, cause):
    clip.with_name("notes.mp4").write_text("not a video")
    done = run(*arguments.split(), cwd=clip.parent)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert cause in line


def test_a_batch_goes_on_past_a_bad_file(clip, tmp_path):
    clip.with_name("bad.mp4").write_text("not a video")
    assert run("analyze", tmp_path, "--out", tmp_path / "out").returncode == 1
    assert [path.name for path in (tmp_path / "out").glob("[!.]*")] == ["clip"]


def test_doctor_finds_the_runtime_and_the_models():
    done = run("doctor")
    assert done.returncode == 0
    assert "OpenVINO" in done.stdout
    assert done.stdout.count("checksum good") == 4
