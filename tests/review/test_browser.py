import shutil
from fractions import Fraction

import av
import pytest
from footage import pattern, rows
from playwright.sync_api import expect, sync_playwright

import inhand
from inhand.commands.review import serving
from scripts import AWKWARD, bout, spans_of, write_result

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
pytestmark = pytest.mark.skipif(not BROWSER, reason="Chromium is not installed")

BOUTS = [
    bout("left", "object-1", 1, 3, 0.9, identity="object-1"),
    bout("right", "object-2", 2, 4, 0.7, identity="object-2"),
    bout("left", "object-1", 5, 8, 0.6, identity="object-1"),
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=QUIET)


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


def visit(page, address):
    page.goto(address)
    page.evaluate("queue")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.evaluate("queue")


def point(page, lane, time_s):
    corner = page.locator("#timeline canvas").bounding_box()
    return corner["x"] + page.evaluate("time => timeline.xOf(time)", time_s), corner[
        "y"
    ] + 44 + 44 * lane


def click(page, lane, time_s):
    page.mouse.click(*point(page, lane, time_s))
    page.evaluate("queue")


def saved(result):
    return [
        (hand, name, round(a, 1), round(b, 1))
        for hand, name, a, b in spans_of(inhand.load(result).bouts)
    ]


def test_names_and_codes_by_keyboard_least_certain_first(page, tmp_path):
    result = write_result(tmp_path / "a", BOUTS)
    with serving(result) as address:
        visit(page, address)
        press(page, "n", "r")
        expect(page.locator("#facts")).to_contain_text("0:05.00 to 0:08.00")
        page.keyboard.type("<b>x</b>")
        press(page, "Shift+Enter", "k")
        page.keyboard.type("grasp")
        press(page, "Tab")
        page.keyboard.type("=pinch")
        press(page, "Enter", "n", "r")
        page.keyboard.type("pan")
        press(page, "Enter")
        expect(page.locator("#count")).to_have_text("2 of 3 bouts checked")
        assert page.locator("main b").count() == 0
    assert [
        (row["object"], row["checked"], row["grasp"]) for row in rows(result / "bouts.csv")
    ] == [
        ("<b>x</b>", "no", ""),
        ("pan", "yes", ""),
        ("<b>x</b>", "yes", "'=pinch"),
    ]
    assert inhand.load(result).found == BOUTS


def test_every_edit_and_its_undoing(page, tmp_path):
    result = write_result(tmp_path / "a", BOUTS)
    with serving(result) as address:
        visit(page, address)
        click(page, 0, 6)
        press(page, "s")
        assert saved(result)[2:] == [("left", "object-1", 5, 6), ("left", "object-1", 6, 8)]
        page.mouse.move(*point(page, 0, 8))
        page.mouse.down()
        page.mouse.move(*point(page, 0, 9), steps=3)
        page.mouse.up()
        click(page, 0, 5.5)
        press(page, "i", "m")
        assert saved(result)[2:] == [("left", "object-1", 5.5, 9)]
        page.get_by_role("button", name="Delete").click()
        click(page, 1, 7)
        press(page, "d")
        click(page, 0, 1.5)
        press(page, "h")
        assert saved(result) == [
            ("right", "object-1", 1, 3),
            ("left", "object-2", 2, 3),
            ("right", "object-2", 3, 4),
            ("right", "object-3", 7, 8),
        ]
        visit(page, address)
        press(page, *"z" * 7)
        expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert inhand.load(result).bouts == BOUTS


def test_hevc_plays_with_masks_and_steps_by_frame(page, tmp_path):
    result = write_result(tmp_path / "a", BOUTS, video=False)
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream(
            "libx265", 10, {"x265-params": "log-level=none"}, width=96, height=64
        )
        for index in range(100):
            frame = av.VideoFrame.from_ndarray(pattern(index), "rgb24")
            frame.pts, frame.time_base = index, Fraction(1, 10)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())

    def colour():
        return page.evaluate("[...player.canvas.getContext('2d').getImageData(12, 37, 1, 1).data]")[
            :3
        ]

    with serving(result) as address:
        visit(page, address)
        press(page, "Space")
        expect(page.locator("#time")).to_contain_text("0:01.")
        click(page, 0, 2.55)
        press(page, "ArrowRight", "ArrowRight", "ArrowLeft")
        expect(page.locator("#time")).to_have_text("0:02.60")
        masked = colour()
        press(page, "v")
        assert colour() == pytest.approx(pattern(26)[37, 12], abs=25)
        assert masked[2] > colour()[2] + 20


def test_an_hour_with_5000_bouts(page, tmp_path):
    bouts = [
        bout(hand, f"object-{step}", 1.4 * step, 1.4 * step + 1, 1 - step / 9999)
        for step in range(2500)
        for hand in inhand.Hand
    ]
    result = write_result(tmp_path / "a", bouts, 3600, 1, video=False)
    assert (result / "report.html").stat().st_size < 10e6
    with serving(result) as address:
        visit(page, address)
        press(page, "n", "c", "c")
        expect(page.locator("#count")).to_have_text("2 of 5000 bouts checked")
    assert [one.object for one in inhand.load(result).bouts if one.checked] == ["object-2499"] * 2


def test_the_report_is_offline_zooms_and_keeps_names_as_text(page, tmp_path):
    bouts = [bout("left", name, 2 * at, 2 * at + 1) for at, name in enumerate(AWKWARD)]
    result, requests = write_result(tmp_path / "a", bouts, video=False), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((result / "report.html").as_uri())
    assert page.locator(".gallery b").all_inner_texts() == AWKWARD
    assert page.locator(".gallery img").count() == len(AWKWARD)
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    before = page.locator("canvas").screenshot()
    page.get_by_label("Zoom in").click()
    assert page.locator("canvas").screenshot() != before
