"""Inputs that are too large, too deep or of a kind that could do harm."""

import gzip
import subprocess
import sys

import pytest
from footage import pattern, write_picture

# The cap is on processor time, which a busy machine does not stretch.
CAPPED = """
import resource, sys, inhand
from inhand.datasets.codings import read_coding
from inhand.datasets.sets import read_set
from inhand.video.inputs import find_recordings
from pathlib import Path
resource.setrlimit(resource.RLIMIT_DATA, (900_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for file in sorted(Path(sys.argv[1]).iterdir()):
    try:
        if file.suffix == ".json":
            read_set(file)
        elif file.suffix == ".gif":
            list(find_recordings(file)[0].open())
        else:
            read_coding(file)
    except inhand.InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_what_is_past_a_limit_is_refused_in_little_memory_and_time(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    files = {
        "deep.json": (b"[" * 10**6, "nested too deeply"),
        "deep.boris": (b'{"a":' * 10**6, "nested too deeply"),
        "deep.eaf": (b"<a>" * 10**6, "nested too deeply"),
        "huge.json": (2 * 10**9, "limit of 1,000 MB"),
        "huge.csv": (2 * 10**8, "limit of 100 MB"),
        "line.csv": (9 * 10**7, "limit of 1,000,000 characters"),
        "wide.csv": (b"start" + b"," * 10**5, "limit of 16,384 columns"),
        "packed.boris.gz": (gzip.compress(bytes(10**7)) * 300, "limit of 100 MB"),
        "laughs.eaf": (f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e10;</a>'.encode(), "ELAN"),
    }
    gif = bytearray(write_picture(tmp_path / "vast.gif", pattern()).read_bytes())
    gif[6:10] = (15_000).to_bytes(2, "little") * 2
    files["vast.gif"] = bytes(gif), "limit of 67 million pixels"
    for name, (content, _) in files.items():
        with (tmp_path / name).open("wb") as file:
            file.truncate(content) if isinstance(content, int) else file.write(content)
    command = [sys.executable, "-c", CAPPED, tmp_path]
    done = subprocess.run(
        command, capture_output=True, text=True, env={"OPENBLAS_NUM_THREADS": "1"}
    )
    assert done.returncode == 0, done.stderr
    for line, (name, (_, cause)) in zip(
        done.stdout.splitlines(), sorted(files.items()), strict=True
    ):
        assert name in line
        assert cause in line
