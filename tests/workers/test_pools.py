import os
import shutil
import signal
import threading
import time
from concurrent.futures import Future
from contextlib import nullcontext

import pytest
from footage import rows, run, tables_of

import inhand
from inhand.commands import analyze
from inhand.workers.cluster import LOOPBACK_ONLY, without_usage_process
from inhand.workers.pool import Pool, process_pool


def test_other_processes_give_the_same_result(long_clip, long_result, tmp_path, monkeypatch):
    """As beside a GPU, but on the CPU."""
    monkeypatch.setattr(analyze, "_workers", lambda setup, *_: process_pool(setup, 2))
    folder = inhand.analyze(long_clip, tmp_path, maps=True).folder
    assert tables_of(folder) == tables_of(long_result.folder)


def test_ctrl_c_ends_a_batch_whose_workers_are_busy(clip, long_clip, tmp_path, monkeypatch):
    def interrupt(*_):
        submitted.wait()
        raise KeyboardInterrupt

    submitted = threading.Event()
    stuck = Pool(lambda task: submitted.set() or Future(), 1, OSError)
    monkeypatch.setattr(analyze, "_workers", lambda *_: nullcontext(stuck))
    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        inhand.analyze_batch([clip, long_clip], tmp_path / "out", progress=interrupt)
    assert threading.active_count() <= before


def test_a_local_cluster_starts_and_stops(clip, tmp_path):
    done = run(
        "analyze",
        clip,
        "--out",
        tmp_path / "out",
        "--cluster",
        "local",
        env=os.environ | {"HOME": str(tmp_path)},
    )
    assert (done.returncode, done.stdout) == (0, "")
    assert len(rows(tmp_path / "out/clip/frames.csv")) == 30


@pytest.fixture
def two_nodes(monkeypatch, tmp_path):
    monkeypatch.setenv(*LOOPBACK_ONLY)
    monkeypatch.setenv("HOME", str(tmp_path))
    from ray.cluster_utils import Cluster

    with without_usage_process():
        node = {"num_cpus": 1, "object_store_memory": 10**8, "node_ip_address": "127.0.0.1"}
        cluster = Cluster(initialize_head=True, head_node_args=node)
        cluster.add_node(**node)
    yield cluster.address
    cluster.shutdown()


def test_two_nodes_survive_a_killed_worker_and_a_bad_file(
    two_nodes, long_clip, long_result, clip, tmp_path
):
    def kill_a_worker():
        import psutil  # Ray brings its own

        while not (killed or finished):
            for process in psutil.Process().children(recursive=True):
                if busy(process) and any((tmp_path / "out").glob(".inhand/*/map-*")):
                    os.kill(process.pid, signal.SIGKILL)
                    killed.append(process.pid)
            time.sleep(0.02)

    def busy(process):
        try:
            return process.cmdline()[0].startswith("ray::work")
        except Exception:  # it has ended
            return False

    killed, finished = [], []
    threading.Thread(target=kill_a_worker, daemon=True).start()
    bad = shutil.copy(clip, tmp_path / "bad.mp4")
    content = bad.read_bytes()
    start, end = content.index(b"mdat") + 4, content.index(b"moov") - 4
    bad.write_bytes(content[:start] + bytes(end - start) + content[end:])
    inputs = [bad, long_clip, clip]
    batch = inhand.analyze_batch(inputs, tmp_path / "out", maps=True, cluster=two_nodes)
    finished.append(True)
    assert killed
    assert "no frame of this video" in str(batch.failures[bad])
    assert [each.frame_count for each in batch.analyses] == [120, 30]
    assert tables_of(batch.analyses[0].folder) == tables_of(long_result.folder)
