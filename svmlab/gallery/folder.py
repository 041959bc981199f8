"""The gallery as a folder of files, with an index. A user's own files are never replaced."""

import hashlib
import html
import io
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from matplotlib import style

from svmlab.gallery import contents
from svmlab.gallery.contents import ANIMATED, NAMES, WITH_FRAMES
from svmlab.plot.colours import THEMES
from svmlab.plot.fonts import require_font
from svmlab.plot.saving import DPI, FORMATS, save
from svmlab.words import escape
from svmlab.words.phrases import require_choice, say

RECORD = ".svmlab-figures"  # The SHA-256 of each file that we wrote, as `sha256sum` lists them.


@dataclass(frozen=True)
class Written:
    """The `files` written, and those `kept` as they were because they are the user's own."""

    files: list[Path]
    kept: list[Path]


def stem(name: str) -> str:
    """A figure's file name, numbered to sort in the order of the course.

    >>> stem("maximum_margin")
    '04_maximum_margin'
    """
    return f"{NAMES.index(name) + 1:02}_{name}"


def chosen(names: str | Iterable[str] | None) -> list[str]:
    """Figures given by name, number or file name, in the order of the course; by default all."""
    spellings = {
        spelling: name
        for k, name in enumerate(NAMES, 1)
        for spelling in (str(k), f"{k:02}", stem(name), name.replace("_", "-"))
    }
    wanted = [
        spellings.get(str(n), n) for n in ([names] if isinstance(names, str) else names or ())
    ]
    for name in wanted:
        require_choice("name", name, NAMES)
    return [name for name in NAMES if name in wanted or not wanted]


def write(
    directory: str | os.PathLike[str],
    names: str | Iterable[str] | None = None,
    *,
    format: str = "png",
    lang: str = "en",
    theme: str = "slides",
    progress: Callable[[list[str]], Iterable[str]] = iter,
) -> Written:
    """Write figures, their frames, the GIF and an index (README.md and index.html) to a folder.

    A file is replaced only if it is as an earlier call left it. `progress` wraps the list of names.
    """
    wanted, folder = chosen(names), Path(directory)
    require_choice("format", format, FORMATS)
    require_choice("theme", theme, THEMES)
    require_font(lang)
    folder.mkdir(parents=True, exist_ok=True)
    record, result = _read_record(folder), Written([], [])

    def put(name: str, content: bytes) -> None:
        path, digest = folder / name, _digest(content)
        ours = path.is_file() and _digest(path.read_bytes()) in (record.get(name), digest)
        if path.is_symlink() or (path.exists() and not ours):
            result.kept.append(path)
            return
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        record[name] = digest
        result.files.append(path)

    try:
        for name in progress(wanted):
            for file, content in _render(name, format, lang, theme).items():
                put(file, content)
        present = sorted(file for file in record if (folder / file).is_file())
        put("README.md", _markdown(_entries(present, format, lang), lang).encode())
        put("index.html", _html(_entries(present, format, lang), lang, theme).encode())
    finally:  # Even if interrupted, or the next run would take our files for the user's.
        lines = "".join(f"{digest}  {name}\n" for name, digest in sorted(record.items()))
        (folder / RECORD).write_bytes(lines.encode())
    return result


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_record(folder: Path) -> dict[str, str]:
    path = folder / RECORD
    lines = path.read_text("utf-8", "replace").splitlines() if path.exists() else []
    return {name: digest for digest, _, name in (line.partition("  ") for line in lines) if name}


def _render(name: str, format: str, lang: str, theme: str) -> dict[str, bytes]:
    """The files of one figure. The user's matplotlibrc has no say in them."""
    frames = contents.frames(name, lang=lang, theme=theme) if name in WITH_FRAMES else []
    slides = {stem(name): contents.figure(name, lang=lang, theme=theme)}
    slides |= {f"frames/{name}_{k:02}": frame for k, frame in enumerate(frames, 1)}
    files = {}
    with style.context("default"):
        for file, slide in slides.items():
            content = io.BytesIO()
            if format == "png":
                contents.picture(slide).save(content, "PNG", dpi=(DPI, DPI))
            else:
                save(slide, content, format)
            files[f"{file}.{format}"] = content.getvalue()
        if name == ANIMATED:
            files[f"{stem(name)}.gif"] = contents.as_animation(frames).gif
    return files


@dataclass(frozen=True)
class Entry:
    """One figure in the index."""

    heading: str
    caption: str
    files: list[str]
    frames: list[str]


def _entries(present: list[str], format: str, lang: str) -> Iterator[Entry]:
    """The figures in the folder, also those of earlier calls."""
    for k, name in enumerate(NAMES, 1):
        files = [file for end in (format, "gif") if (file := f"{stem(name)}.{end}") in present]
        frames = [f for f in present if f.startswith(f"frames/{name}_") and f.endswith(format)]
        if files:
            heading = f"{k}. {contents.title(name, lang=lang)}"
            yield Entry(heading, contents.caption(name, lang=lang), files, frames)


def _markdown(entries: Iterable[Entry], lang: str) -> str:
    parts = [
        f"# {say('gallery.index', lang)}",
        say("gallery.remake", lang, command="`svmlab figures DIR`"),
    ]
    for entry in entries:
        parts += [f"## {escape.markdown(entry.heading)}", escape.markdown(entry.caption)]
        parts += [f"{'' if f.endswith('.pdf') else '!'}[{f}]({f})" for f in entry.files]
        links = " ".join(f"[{k}]({file})" for k, file in enumerate(entry.frames, 1))
        parts += [say("gallery.frames", lang, links=links)] if links else []
    return "\n\n".join(parts) + "\n"


def _html(entries: Iterable[Entry], lang: str, theme: str) -> str:
    colours, title = THEMES[theme], say("gallery.index", lang)
    parts = [
        f'<!doctype html>\n<html lang="{lang}">\n<meta charset="utf-8">\n<title>{title}</title>',
        f"<style>body {{ max-width: 60em; margin: 2em auto; padding: 0 1em; "
        f"font-family: sans-serif; background: {colours.paper}; color: {colours.ink} }}",
        f"h2 {{ margin-top: 2em }} img {{ width: 100% }} a {{ color: {colours.positive} }}",
        "</style>",
        f"<h1>{title}</h1>",
    ]
    for entry in entries:
        parts += [f"<h2>{html.escape(entry.heading)}</h2>", f"<p>{html.escape(entry.caption)}</p>"]
        for file in entry.files:
            shown = file if file.endswith(".pdf") else f'<img src="{file}" alt="{file}">'
            parts.append(f'<p><a href="{file}">{shown}</a></p>')
        links = " ".join(f'<a href="{file}">{k}</a>' for k, file in enumerate(entry.frames, 1))
        parts += [f"<p>{say('gallery.frames', lang, links=links)}</p>"] if links else []
    return "\n".join(parts) + "\n</html>\n"
