"""A page of pictures, each as two models see it."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from inhand.core.files import replacing
from inhand.core.types import Frame, Locator, Size
from inhand.outputs.overlay import draw
from inhand.stages.hands import observe

TILE = Size(440, 330)
PAIRS_ACROSS = 2
GAP, HEADING = 20, 40


def write_sheet(path: Path, frames: Sequence[Frame], before: Locator, after: Locator) -> None:
    rows = -(-len(frames) // PAIRS_ACROSS)
    pair = Size(2 * TILE.width + GAP, TILE.height + GAP // 2)
    sheet = Image.new(
        "RGB", (PAIRS_ACROSS * pair.width - GAP, HEADING + rows * pair.height), "white"
    )
    for place, frame in enumerate(frames):
        row, column = divmod(place, PAIRS_ACROSS)
        for side, (title, locator) in enumerate({"Before": before, "After": after}.items()):
            left = column * pair.width + side * TILE.width
            drawn = Image.fromarray(draw(frame.rgb(), observe(frame, locator.locate(frame))))
            sheet.paste(
                ImageOps.pad(drawn, TILE, color="white"), (left, HEADING + row * pair.height)
            )
            if not row:
                middle = (left + TILE.width / 2, HEADING / 2)
                ImageDraw.Draw(sheet).text(middle, title, "black", anchor="mm", font_size=22)
    with replacing(path) as draft:
        sheet.save(draft, quality=88)
