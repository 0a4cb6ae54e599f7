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
SGR = re.compile(r"\x1b\[([0-9;:]*)m")
SWITCHES = {1: "bold", 2: "dim", 3: "italic", 4: "underline", 7: "reverse"}
# Terminals draw these themselves so that they join up: left, top, right and bottom of the cell.
BLOCKS = {"█": (0, 0, 1, 1), "▀": (0, 0, 1, 0.5), "▄": (0, 0.5, 1, 1)}


@dataclass(frozen=True)
class Palette:
    foreground: str
    background: str
    first_eight: str

    def indexed(self, index: int) -> Colour:
        if index < 16:
            return tuple(ImageColor.getrgb(self.first_eight.split()[index % 8]))
        if index >= 232:
            return (8 + 10 * (index - 232),) * 3
        levels = ((index - 16) // step % 6 for step in (36, 6, 1))
        return tuple(55 + 40 * level if level else 0 for level in levels)


DARK = Palette(
    "#d8dce3", "#16181d", "#2a2e36 #ef7078 #8ecb7c #e5c07b #6cb0f0 #c88ae0 #5cc2cf #d8dce3"
)
LIGHT = Palette(
    "#24292f", "#ffffff", "#24292f #c8252f #1a7f37 #9a6700 #0969da #8250df #12788a #d0d7de"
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
            changes = {layer: palette.indexed(code % 10)}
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
def _load(name: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(name, FONT_SIZE)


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
    image = Image.new("RGB", size, palette.background)
    draw = ImageDraw.Draw(image)
    for column, row, width, character, pen in cells:
        ink, paper = _inks(pen, palette)
        x, y, span = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT, width * CELL_WIDTH
        draw.rectangle((x, y, x + span - 1, y + CELL_HEIGHT - 1), paper)
        if character in BLOCKS:
            left, top, right, bottom = BLOCKS[character]
            corner = x + right * span - 1, y + bottom * CELL_HEIGHT - 1
            draw.rectangle((x + left * span, y + top * CELL_HEIGHT, *corner), ink)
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
