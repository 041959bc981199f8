"""Fonts. All text is plain Unicode, never mathtext.

Matplotlib falls back from font to font only in plain text, so this is what lets Chinese stand
beside α and ‖w‖. It also keeps a `$` or `_` in a user's label as it is.
"""

import re
import sys
import warnings
from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib import font_manager

from svmlab.words.errors import SvmlabError
from svmlab.words.phrases import LANGUAGES, require_choice, say

LATIN = "DejaVu Sans"  # It comes with Matplotlib, and has Greek, subscripts and ‖.
CHINESE = (
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Source Han Sans CN"),
    *("PingFang SC", "Microsoft YaHei", "Hiragino Sans GB", "Heiti SC", "SimHei", "DengXian"),
    # Before 3.11, Matplotlib sees only the first face of a collection, and Noto's is the Japanese.
    *("Noto Sans CJK JP", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
    *("Arial Unicode MS", "Songti SC", "SimSun", "Noto Serif CJK SC", "AR PL UMing CN"),
)
INSTALL = {
    "darwin": "brew install --cask font-noto-sans-cjk-sc",
    "win32": "DISM /Online /Add-Capability /CapabilityName:Language.Fonts.Hans~~~und-HANS~0.0.1.0",
}.get(sys.platform, "sudo apt install fonts-noto-cjk")
IDEOGRAPHS = re.compile("[\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef]")


@cache
def chinese_font() -> str | None:
    """The best installed font for Chinese."""
    manager = font_manager.fontManager
    if not set(CHINESE) & set(manager.get_font_names()):
        # Matplotlib lists the fonts once and for all, so it misses one installed since.
        for path in sorted(
            set(font_manager.findSystemFonts()) - {f.fname for f in manager.ttflist}
        ):
            with suppress(OSError, RuntimeError):  # Such as a bitmap font.
                manager.addfont(path)
    installed = set(manager.get_font_names())
    return next((name for name in CHINESE if name in installed), None)


def require_font(lang: str) -> None:
    """Raise, with the command that installs a font, unless this language can be drawn."""
    require_choice("lang", lang, LANGUAGES)
    if lang == "zh" and chinese_font() is None:
        raise SvmlabError(say("plot.no_font", command=INSTALL))


def plain(text: str) -> dict[str, Any]:
    """The properties with which Matplotlib shows this text letter for letter."""
    families = [LATIN]
    if IDEOGRAPHS.search(text):
        if font := chinese_font():
            families.append(font)
        else:
            warnings.warn(say("plot.no_font", command=INSTALL), stacklevel=2)
    return {"fontfamily": families, "parse_math": False, "usetex": False}
