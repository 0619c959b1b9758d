import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from footage import rows, tables_of

import inhand
from inhand.core.timeline import Change
from inhand.outputs.corrections import save_change
from scripts import bout

STOPPED_AT_105_S = """
import os, sys, inhand
from inhand.cli import console
console._LogLines.__call__ = lambda _, task, done, total: done == 105 and os.kill(os.getpid(), {})
from inhand.cli.app import main
main()
"""


def analyse_noting_times(clip, out, **options):
    times = []
    analysis = inhand.analyze(clip, out, progress=lambda _, done, __: times.append(done), **options)
    return analysis, times


def test_bouts_run_across_the_joins(long_result):
    assert [(each.start_s, each.end_s) for each in long_result.bouts] == [(40, 60), (95, 110)]
    assert [row["frame"] for row in rows(long_result.folder / "frames.csv")] == [
        str(index) for index in range(120)
    ]


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_run_goes_on_to_the_same_result(long_clip, long_result, tmp_path, stop, status):
    command = [sys.executable, "-c", STOPPED_AT_105_S.format(int(stop))]
    stopped = subprocess.run(
        [*command, "analyze", long_clip, "--out", tmp_path, "--maps"], capture_output=True
    )
    assert (stopped.returncode, b"Traceback" in stopped.stderr) == (status, False)
    assert not list(tmp_path.glob("[!.]*"))
    analysis, times = analyse_noting_times(long_clip, tmp_path, maps=True)
    assert times[0] == 100
    assert tables_of(analysis.folder) == tables_of(long_result.folder)
    assert not [entry for entry in (tmp_path / ".inhand").iterdir() if entry.is_dir()]


def test_a_full_disk_at_any_step_loses_nothing(clip, tmp_path, monkeypatch):
    """Every file arrives by a rename. Each run is allowed one more of them than the last."""

    def failing(source, target):
        if not next(allowed, False):
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(source, target)

    def attempt(out, renames):
        nonlocal allowed
        allowed = iter([True] * renames)
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", failing)
            return inhand.analyze_batch(clip, out, rate=2, maps=True).failures

    allowed, replace = None, Path.replace
    earlier = inhand.analyze(clip, tmp_path / "earlier", rate=1)
    save_change(earlier.folder, Change(added=[bout("left", "cup", 0, 1, checked=True)]))
    shutil.copytree(tmp_path / "earlier", tmp_path / "unbroken")
    expected = tables_of(inhand.analyze(clip, tmp_path / "unbroken", rate=2, maps=True).folder)
    for renames in range(0, 100, 2):
        out = shutil.copytree(tmp_path / "earlier", tmp_path / str(renames))
        if not attempt(out, renames):
            break
        if (out / "clip/result.json").exists():
            assert tables_of(out / "clip") == tables_of(earlier.folder)
        assert tables_of(inhand.analyze(clip, out, rate=2, maps=True).folder) == expected
        assert [entry.name for entry in out.glob("[!.]*")] == ["clip"]
    assert renames > 12


def test_a_finished_recording_is_skipped_until_something_changes(clip, tmp_path):
    def is_analysed(**options):
        return bool(analyse_noting_times(clip, tmp_path / "out", rate=2, **options)[1])

    assert [is_analysed(), is_analysed()] == [True, False]
    (tmp_path / "out/clip/bouts.csv").unlink()
    assert not is_analysed()
    assert (tmp_path / "out/clip/bouts.csv").exists()
    assert is_analysed(shortest_bout=1)
    assert is_analysed(shortest_bout=1, model="label-free")
    assert [is_analysed(maps=True), is_analysed()] == [True, False]
    os.utime(clip, (0, 0))
    assert is_analysed()


def test_corrections_follow_a_recording_that_has_moved(clip, tmp_path):
    folder = inhand.analyze(clip, tmp_path / "out", rate=2).folder
    save_change(folder, Change(added=[bout("left", "cup", 0, 1, checked=True)]))
    (tmp_path / "elsewhere").mkdir()
    again = inhand.analyze(shutil.move(clip, tmp_path / "elsewhere"), tmp_path / "out", rate=2)
    assert (again.folder, [each.object for each in again.bouts]) == (folder, ["cup"])


def test_a_second_run_waits_for_the_first(long_clip, long_result, tmp_path):
    def start_another(task, done, total):
        if not others:
            command = [sys.executable, "-m", "inhand", "analyze", long_clip, "--out", tmp_path]
            others.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
            assert "another run" in others[0].stderr.readline()

    others = []
    folder = inhand.analyze(long_clip, tmp_path, maps=True, progress=start_another).folder
    assert "already done" in others[0].communicate()[1]
    assert tables_of(folder) == tables_of(long_result.folder)
