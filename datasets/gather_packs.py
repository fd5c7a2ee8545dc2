"""Lay out the packs and fonts that `referee train --packs` takes. README.md says where each comes from.

    python datasets/gather_packs.py DEBS DECKS OUT

DEBS is a folder into which the Debian packages were unpacked, and DECKS holds `kennard`, `four-index` and `jumbo`.
It needs rsvg-convert and fontTools.
"""

import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
from fontTools import subset

CARD_WH = (160, 224)
THEMES = """ancient_french anglo anglo_modern anglo_modern_4_color anglo_poker atlasnye atlasnye_skat berlin dondorf
gnomangelo neoclassical orell ornamental paris plastic rheinland simplistic slavic_costumes tarocco"""
HELD_OUT_THEMES = "bellot lattmann tango tigullio"
HELD_OUT_FONTS = ("Caladea", "Carlito", "Charis", "PT")
SKIPPED_FONTS = ("italic", "oblique", "thin", "light", "symbol", "d05", "z003", "math", "_k", "_i")


def rendered(svg: Path, width: int, height: int) -> np.ndarray:
    png = subprocess.check_output(["rsvg-convert", "-b", "white", "-w", str(width), "-h", str(height), svg])
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)


def card(path: Path) -> np.ndarray:
    if path.suffix == ".svg":
        return rendered(path, *CARD_WH)
    return cv2.resize(cv2.imread(str(path)), CARD_WH, interpolation=cv2.INTER_AREA)


def sheet(faces: list[Path], others: list[Path]) -> np.ndarray:
    cards = [card(path) for path in faces + others]
    cards += [np.full_like(cards[0], 255)] * (65 - len(cards))
    return np.vstack([np.hstack(cards[first : first + 13]) for first in range(0, 65, 13)])


def main(debs: Path, decks: Path, out: Path) -> None:
    (out / "held-out").mkdir(parents=True, exist_ok=True)
    sheets = {
        folder / theme: rendered(next(debs.rglob(f"{theme}.svgz")), 13 * CARD_WH[0], 5 * CARD_WH[1])
        for folder, themes in ((out, THEMES), (out / "held-out", HELD_OUT_THEMES))
        for theme in themes.split()
    }
    for name, pattern in (("kennard", "{:02}{}.png"), ("four-index", "{}_{}.png")):
        sheets[out / name] = sheet([decks / name / pattern.format(n, s) for s in "cdhs" for n in range(1, 14)], [])
    ranks = ["Ace", *range(2, 11), "Jack", "Queen", "King"]
    faces = [decks / f"jumbo/{suit}{rank}.svg" for suit in ("club", "diamond", "heart", "spade") for rank in ranks]
    sheets[out / "jumbo"] = sheet(faces, [decks / f"jumbo/{n}.svg" for n in ("blackJoker", "redJoker", "blueBack")])
    for path, picture in sheets.items():
        cv2.imwrite(f"{path}.jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])
    for font in debs.rglob("*.[ot]tf"):
        if not font.is_symlink() and not any(word in font.name.lower() for word in SKIPPED_FONTS):
            target = (out / "held-out" if font.name.startswith(HELD_OUT_FONTS) else out) / font.name
            subset.main([str(font), "--text=0123456789ABDEJKOQRV", "--no-hinting", f"--output-file={target}"])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
