#!/usr/bin/env python3
"""Renders a colour capture of a terminal as a PNG.

    tmux capture-pane -p -e -N | scripts/screenshot.py screen.png [--light]

Needs Pillow and the DejaVu fonts.
"""

from __future__ import annotations

import argparse
import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from PIL import Image, ImageColor, ImageDraw, ImageFont

Colour = tuple[int, ...]
FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, BASELINE, MARGIN = 20, 12, 24, 19, 16
FINE = 4  # Shapes are drawn this much larger and scaled down, for smooth edges.
SGR = re.compile(r"\x1b\[([0-9;:]*)m")
SWITCHES = {1: "bold", 2: "dim", 3: "italic", 4: "underline", 7: "reverse"}
# Terminals draw these themselves so that they join up: left, top, right and bottom of the cell.
BLOCKS: dict[str, tuple[float, float, float, float]] = {
    "▀": (0, 0, 1, 0.5),
    "▐": (0.5, 0, 1, 1),
    "▔": (0, 0, 1, 1 / 8),
    "▕": (7 / 8, 0, 1, 1),
    **{block: (0, 1 - n / 8, 1, 1) for n, block in enumerate("▁▂▃▄▅▆▇█", 1)},
    **{block: (0, 0, n / 8, 1) for n, block in enumerate("▏▎▍▌▋▊▉", 1)},
}
SHADES = {"░": 0.25, "▒": 0.5, "▓": 0.75}
# The words in the Unicode name of a box-drawing character, and the edges that its lines reach.
ARMS = {
    "LEFT": [(-1, 0)],
    "RIGHT": [(1, 0)],
    "UP": [(0, -1)],
    "DOWN": [(0, 1)],
    "HORIZONTAL": [(-1, 0), (1, 0)],
    "VERTICAL": [(0, -1), (0, 1)],
}
DASHES = {"DOUBLE": 2, "TRIPLE": 3, "QUADRUPLE": 4}
BOX = re.compile(r"BOX DRAWINGS (LIGHT|HEAVY) (?:(\w+) DASH )?(?!.*(?:HEAVY|LIGHT|DIAGONAL))(.*)")
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]
CONTROLS = (
    "NUL SOH STX ETX EOT ENQ ACK BEL BS HT LF VT FF CR SO SI "
    "DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC FS GS RS US SP DEL"
)
PICTURES = {chr(0x2400 + n): name for n, name in enumerate(CONTROLS.split())}


@dataclass(frozen=True)
class Palette:
    foreground: str
    background: str
    first_sixteen: str

    def indexed(self, index: int) -> Colour:
        if index < 16:
            return tuple(ImageColor.getrgb(self.first_sixteen.split()[index]))
        if index >= 232:
            return (8 + 10 * (index - 232),) * 3
        levels = ((index - 16) // step % 6 for step in (36, 6, 1))
        return tuple(55 + 40 * level if level else 0 for level in levels)


DARK = Palette(
    "#d8dce3",
    "#16181d",
    "#2a2e36 #ef7078 #8ecb7c #e5c07b #6cb0f0 #c88ae0 #5cc2cf #d8dce3 "
    "#6b7280 #ff949a #aee69d #f7d99c #94c9ff #dfabf2 #86dde8 #ffffff",
)
LIGHT = Palette(
    "#24292f",
    "#ffffff",
    "#24292f #c8252f #1a7f37 #9a6700 #0969da #8250df #12788a #d0d7de "
    "#6e7781 #e0434c #2c9a4c #b58105 #2f86f0 #9d70f0 #2596aa #ffffff",
)


@dataclass(frozen=True)
class Pen:
    foreground: Colour | None = None
    background: Colour | None = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    underline: bool = False
    reverse: bool = False


def _extended_colour(codes: Iterator[int], palette: Palette) -> Colour:
    if next(codes) == 5:
        return palette.indexed(next(codes))
    return next(codes), next(codes), next(codes)


def _apply(pen: Pen, parameters: str, palette: Palette) -> Pen:
    codes = (int(code.partition(":")[0] or 0) for code in parameters.split(";"))
    for code in codes:
        layer = "background" if code // 10 in (4, 10) else "foreground"
        changes: dict[str, Any] = {}
        if code == 0:
            pen = Pen()
        elif code == 22:
            changes = {"bold": False, "dim": False}
        elif code in SWITCHES or code - 20 in SWITCHES:
            changes = {SWITCHES[code % 20]: code < 20}
        elif code in (38, 48):
            changes = {layer: _extended_colour(codes, palette)}
        elif code in (39, 49):
            changes = {layer: None}
        elif code // 10 in (3, 4, 9, 10):
            changes = {layer: palette.indexed(code % 10 + (8 if code >= 90 else 0))}
        pen = replace(pen, **changes)
    return pen


def _cells(capture: str, palette: Palette) -> Iterator[tuple[int, int, int, str, Pen]]:
    """The column, row, width, character and pen of everything on the screen."""
    pen = Pen()
    for row, line in enumerate(capture.splitlines()):
        column = 0
        for index, part in enumerate(SGR.split(line)):
            if index % 2:
                pen = _apply(pen, part, palette)
                continue
            for character in unicodedata.normalize("NFC", part):
                if unicodedata.category(character) not in ("Mn", "Me", "Cf", "Cc"):
                    width = 2 if unicodedata.east_asian_width(character) in "WF" else 1
                    yield column, row, width, character, pen
                    column += width


@cache
def _font(character: str, bold: bool, italic: bool) -> ImageFont.FreeTypeFont:
    face = ("Bold" if bold else "") + ("Oblique" if italic else "")
    mono = _load(f"DejaVuSansMono{'-' if face else ''}{face}.ttf")
    missing = bytes(mono.getmask(character)) == bytes(mono.getmask("\uffff"))
    return _load("DejaVuSans.ttf") if missing else mono


@cache
def _load(name: str, size: int = FONT_SIZE) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(name, size)


def _draw_box(draw: ImageDraw.ImageDraw, name: re.Match[str]) -> None:
    half = FINE * (2 if name[1] == "HEAVY" else 1)
    x, y = CELL_WIDTH * FINE // 2, CELL_HEIGHT * FINE // 2
    arms = [arm for word in name[3].split() for arm in ARMS.get(word, [])]
    if "ARC" in name[3]:
        across, down = (sum(axis) for axis in zip(*arms, strict=True))
        centre_x, centre_y, radius = x + across * x, y + down * x, x + half
        box = centre_x - radius, centre_y - radius, centre_x + radius - 1, centre_y + radius - 1
        start = {(1, 1): 180, (-1, 1): 270, (-1, -1): 0, (1, -1): 90}[across, down]
        draw.arc(box, start, start + 90, 255, 2 * half)
        top, bottom = sorted((centre_y, y + down * y))
        draw.rectangle((x - half, top, x + half - 1, bottom), 255)
        return
    for across, down in arms:
        left, right = sorted((x, x + across * x))
        top, bottom = sorted((y, y + down * y))
        draw.rectangle((left - half, top - half, right + half - 1, bottom + half - 1), 255)
    dashes = DASHES.get(name[2], 0)
    for gap in range(1, dashes + 1):
        if "VERTICAL" in name[3]:
            draw.rectangle((0, 2 * y * (gap - 0.4) / dashes, 2 * x, 2 * y * gap / dashes), 0)
        else:
            draw.rectangle((2 * x * (gap - 0.4) / dashes, 0, 2 * x * gap / dashes, 2 * y), 0)


@cache
def _shape(character: str) -> Image.Image | None:
    """A mask for a character that fonts lack, or draw without filling the cell."""
    width, height = CELL_WIDTH * FINE, CELL_HEIGHT * FINE
    mask = Image.new("L", (width, height), round(255 * SHADES.get(character, 0)))
    draw = ImageDraw.Draw(mask)
    if character in BLOCKS:
        left, top, right, bottom = BLOCKS[character]
        draw.rectangle((left * width, top * height, right * width - 1, bottom * height - 1), 255)
    elif name := BOX.fullmatch(unicodedata.name(character, "")):
        _draw_box(draw, name)
    elif "\u2800" <= character <= "\u28ff":
        for bit, (column, row) in enumerate(BRAILLE_DOTS):
            x, y, radius = width * (0.28 + 0.44 * column), height * (0.24 + 0.2 * row), 1.7 * FINE
            if ord(character) >> bit & 1:
                draw.ellipse((x - radius, y - radius, x + radius, y + radius), 255)
    elif letters := PICTURES.get(character):
        font = _load("DejaVuSansMono-Bold.ttf", 9 * FINE)
        for index, letter in enumerate(letters):
            share = index / (len(letters) - 1)
            place = width * (0.25 + 0.5 * share), height * (0.24 + 0.54 * share)
            draw.text(place, letter, 255, font, anchor="mm")
    elif character not in SHADES:
        return None
    return mask.reduce(FINE)


def _inks(pen: Pen, palette: Palette) -> tuple[Colour, Colour]:
    ink = pen.foreground or ImageColor.getrgb(palette.foreground)
    paper = pen.background or ImageColor.getrgb(palette.background)
    if pen.dim:
        ink = tuple(round(0.58 * a + 0.42 * b) for a, b in zip(ink, paper, strict=True))
    return (paper, ink) if pen.reverse else (ink, paper)


def render(capture: str, palette: Palette = DARK) -> Image.Image:
    cells = list(_cells(capture, palette))
    columns = max((column + width for column, _, width, _, _ in cells), default=1)
    size = columns * CELL_WIDTH + 2 * MARGIN, len(capture.splitlines()) * CELL_HEIGHT + 2 * MARGIN
    # Only a theme that paints the page gives the first cell a background. The margin follows it.
    page = cells[0][-1].background if cells else None
    image = Image.new("RGB", size, page or palette.background)
    draw = ImageDraw.Draw(image)
    # Every background comes first, so that none cuts a letter that leans into its cell.
    for column, row, width, _, pen in cells:
        x, y, span = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT, width * CELL_WIDTH
        draw.rectangle((x, y, x + span - 1, y + CELL_HEIGHT - 1), _inks(pen, palette)[1])
    for column, row, width, character, pen in cells:
        ink = _inks(pen, palette)[0]
        x, y, span = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT, width * CELL_WIDTH
        if shape := _shape(character):
            draw.bitmap((x, y), shape, ink)
        else:
            font = _font(character, pen.bold, pen.italic)
            draw.text((x + span / 2, y + BASELINE), character, ink, font, anchor="ms")
        if pen.underline:
            draw.line((x, y + BASELINE + 2, x + span - 1, y + BASELINE + 2), ink)
    return image


def main() -> None:
    parser = argparse.ArgumentParser(description="Render a colour capture from stdin as a PNG.")
    parser.add_argument("png")
    parser.add_argument("--light", action="store_true", help="as a terminal with a white page")
    arguments = parser.parse_args()
    render(sys.stdin.read(), LIGHT if arguments.light else DARK).save(arguments.png)


if __name__ == "__main__":
    main()
