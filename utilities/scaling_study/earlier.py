"""Keeps an earlier study from the next one."""

from itertools import count
from pathlib import Path

from .launcher import is_run

FILES = ("scaling.json", "scaling.csv", "speed.png", "efficiency.png", "phases.png")


def move_study_aside(folder: Path) -> Path | None:
    """To a numbered folder beside it. Other files stay."""
    if not (folder / "scaling.json").is_file():
        return None
    folder = folder.resolve()
    aside = next(path for number in count(1) if not (path := Path(f"{folder}.{number}")).exists())
    aside.mkdir()
    for entry in sorted(folder.iterdir()):
        is_named_as_run = entry.name.startswith(("ranks_", "independent_", "one_step"))
        if entry.name in FILES or (is_named_as_run and is_run(entry)):
            entry.rename(aside / entry.name)
    return aside
