#!/usr/bin/env python3
"""Draws docs/images/gallery.jpg: each named rule from its own start. It needs Pillow.

Usage: scripts/gallery.py [PATH OF warpdice]
"""

import io
import subprocess
import sys
from pathlib import Path

from PIL import Image, ImageDraw

ROOT = Path(__file__).resolve().parents[1]
SIDE, COLUMNS = 200, 5


def main(program: str) -> None:
    table = subprocess.check_output([program, "life", "--rules"], text=True)
    names = [line.rpartition(" ")[0].strip() for line in table.splitlines()]
    sheet = Image.new("RGB", (SIDE * COLUMNS, SIDE * -(-len(names) // COLUMNS)), "#12141f")
    for number, name in enumerate(names):
        line = f"view --png - --resolution {SIDE}x{SIDE} --samples 8 --camera 35,25,1.05 --rule"
        picture = Image.open(io.BytesIO(subprocess.check_output([program, *line.split(), name])))
        ImageDraw.Draw(picture).text((5, 3), name, fill="white", font_size=13)
        sheet.paste(picture, (number % COLUMNS * SIDE, number // COLUMNS * SIDE))
    sheet.save(ROOT / "docs" / "images" / "gallery.jpg", quality=78, optimize=True)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "build" / "bin" / "warpdice"))
