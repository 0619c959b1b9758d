import http.client
import json
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from footage import rows

import inhand
from inhand.commands.review import serving
from inhand.core.types import Span
from scripts import bout, write_result

NEW = {"hand": "left", "object": "cup", "start_s": 1, "end_s": 2}


@pytest.fixture
def result(tmp_path):
    observed = [Span(0, 2.5), Span(3.8, 5)]
    return write_result(tmp_path / "a", [bout("right", "pan", 1, 2)], 5, observed=observed)


def ask(address, route, body=None, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request(
        "POST" if body else "GET", parts.path + route, body and json.dumps(body), headers
    )
    response = connection.getresponse()
    return response.status, json.load(response)


def add(address, fields, **headers):
    revision = ask(address, "state")[1]["revision"]
    return ask(address, "change", {"revision": revision, "change": {"added": [fields]}}, **headers)


def test_the_page_is_closed_to_other_pages(result):
    with serving(result) as address:
        assert urlsplit(address).hostname == "127.0.0.1"
        assert ask(address[:-2] + "/", "state")[0] == 403
        assert ask(address, "state", Host="rebound.test")[0] == 403
        assert add(address, NEW, Origin="http://other.test")[0] == 403
        assert ask(address, "../result.json")[0] == 400
    assert len(inhand.load(result).bouts) == 1


def test_private_time_has_no_pictures(result):
    with serving(result) as address:
        times = [
            frame["time_s"] for second in (3, 2) for frame in ask(address, f"second/{second}")[1]
        ]
    assert times == pytest.approx([3.8, 3.9, 2, 2.1, 2.2, 2.3, 2.4])


@pytest.mark.parametrize(
    "wrong",
    [
        {"end_s": 0.5},
        {"start_s": 2.6, "end_s": 3},
        {"object": " "},
        {"hand": "x"},
        {"codes": {"Hand": "a"}},
    ],
)
def test_a_bad_change_is_refused(result, wrong):
    with serving(result) as address:
        assert add(address, NEW | wrong)[0] == 400
    assert not (result / "corrections.jsonl").exists()


def test_a_page_that_is_behind_cannot_overwrite(result):
    with serving(result) as one, serving(result) as other:
        behind = ask(one, "state")[1]["revision"]
        assert add(other, NEW)[0] == 200
        assert ask(one, "change", {"revision": behind, "change": None})[0] == 409
        assert len(ask(one, "state")[1]["bouts"]) == 2


def test_a_kill_loses_no_change_and_the_next_review_mends_the_tables(result):
    command = [sys.executable, "-m", "inhand", "review", str(result), "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert add(process.stderr.readline().split()[2], NEW)[0] == 200
        process.send_signal(signal.SIGKILL)
    assert [one.object for one in inhand.load(result).bouts] == ["cup", "pan"]
    with serving(result):
        pass
    assert [row["object"] for row in rows(result / "bouts.csv")] == ["cup", "pan"]
