"""Paths, files that are replaced whole, and earlier results."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Gives the file to fill. A failure leaves the earlier one as it is."""
    partial = file.with_name(file.name + ".partial")
    try:
        yield partial
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def starts_with(file: Path, text: str) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(len(text)) == text.encode()


def is_report(file: Path) -> bool:
    return starts_with(file, "<!DOCTYPE html>\n<html") and b'<span class="status ' in file.read_bytes()


def record_as_result(file: Path) -> None:
    """Lists a file among the results of its folder, so that the next run moves it aside with them."""
    record = file.with_name(".coppice-results")
    if record.is_file():
        content = file.read_bytes()
        with record.open("a", encoding="utf-8") as stream:
            print(f'file "{file.name}"', len(content), zlib.crc32(content[: 1 << 24]), file=stream)


def move_aside(folder: Path, entries: list[Path]) -> Path:
    """Moves some of a folder's entries to the next of NAME.1, NAME.2, ..., as the apps do."""
    folder = folder.resolve()
    beside = os.access(folder.parent, os.W_OK) and not os.path.ismount(folder)
    place, name = (folder.parent, folder.name) if beside else (folder, "earlier")
    numbers = [entry.suffix[1:] for entry in place.iterdir() if entry.stem == name]
    aside = place / f"{name}.{max((int(number) for number in numbers if number.isdecimal()), default=0) + 1}"
    aside.mkdir()
    for entry in entries:
        entry.rename(aside / entry.name)
    return aside
