"""Text as pixels, in any script that a font on this computer covers."""

import functools

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inhand.core.types import Array

BACKGROUND = (20, 20, 20)


@functools.lru_cache(64)
def caption(text: str, colour: tuple[int, int, int], height: int) -> Array:
    """uint8 RGB, on a dark ground."""
    font = (
        ImageFont.load_default(height)
        if text.isascii()
        else ImageFont.truetype(_font_for(text), height)
    )
    pad = height // 3
    strip = Image.new("RGB", (round(font.getlength(text)) + 2 * pad, height + 2 * pad), BACKGROUND)
    ImageDraw.Draw(strip).text((pad, strip.height / 2), text, colour, font, anchor="lm")
    return np.asarray(strip)


@functools.cache
def _font_for(text: str) -> str:
    from matplotlib import font_manager

    def covered(file: str) -> int:
        try:
            font = font_manager.get_font(file)
        except (OSError, RuntimeError):  # bitmap fonts, such as those of emoji
            return 0
        return sum(font.get_char_index(ord(letter)) > 0 for letter in text)

    bundled = font_manager.findfont("DejaVu Sans")
    if covered(bundled) == len(text):
        return bundled
    # macOS's last-resort font claims every letter, and draws a box for each.
    files = sorted(file for file in font_manager.findSystemFonts() if "LastResort" not in file)
    return max([bundled, *files], key=covered)
