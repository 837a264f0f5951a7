"""The results folder of a run."""

import difflib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyvista as pv

from ._checkpoint import Checkpoint
from ._errors import FileError, unknown
from ._fields import Fields
from ._files import PathLike
from ._scenario import parse, without_scratch_file
from ._series import list_steps, open_step, read_mesh
from ._tables import read_table


def flattened(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Every entry at every depth, by its dotted key. A list's entries go by number."""
    if key:
        yield key, value
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from flattened(item, f"{key}.{name}" if key else str(name))


def read_json(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_text(encoding="utf-8")))
    except (ValueError, TypeError) as error:
        raise FileError(file, f"this is no table in JSON: {error}") from error


def checkpoints_in(folder: Path) -> list[Path]:
    return [file for file in folder.glob("checkpoint_*.h5") if file.stem[11:].isdigit()]


class Results:
    """A folder that any app has written, or is writing. The summary is read at once, and the rest when asked for."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).absolute()
        # The first exists only where the second was the input.
        copies = [self.folder / name for name in ("scenario_as_run.toml", "scenario.toml")]
        self._scenario_file = next((file for file in copies if file.is_file()), None)
        has_summary = (self.folder / "summary.json").is_file()
        if not has_summary and not self._scenario_file:
            raise FileNotFoundError(f"{folder} holds no results: it has neither summary.json nor scenario.toml")
        self.summary = read_json(self.folder / "summary.json") if has_summary else {}
        """Empty while the run goes on, and after it has failed or was killed."""

    def __repr__(self) -> str:
        return f"<Results {self.folder}: {self.status}>"

    def __getitem__(self, key: str) -> Any:
        """An entry of the summary, such as "bodies.car.drag.mean" or "mean_velocity.0"."""
        entries = dict(flattened(self.summary))
        if key not in entries:
            nearest = "".join(f"; did you mean {near!r}?" for near in difflib.get_close_matches(key, entries, 1))
            raise KeyError(f"the summary of {self.folder} has no {key!r}{nearest}")
        return entries[key]

    @property
    def status(self) -> str:
        """The summary's, or "unfinished" if there is none."""
        return str(self.summary.get("status", "unfinished"))

    @property
    def warnings(self) -> list[str]:
        warnings = self.summary.get("warnings")
        return [without_scratch_file(text) for text in warnings] if isinstance(warnings, list) else []

    @property
    def scenario(self) -> dict[str, Any]:
        """As run, with every default. `run` takes it."""
        file = self._scenario_file
        return parse(file.read_text(encoding="utf-8"), file) if file else {}

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        return sorted(file.stem for file in self.folder.glob("*.csv"))

    def table(self, name: str = "history") -> pd.DataFrame:
        """A CSV file, such as "forces" or "probe_wake", with every digit."""
        if name not in self.tables:
            raise unknown("table", name, self.tables)
        return read_table(self.folder / f"{name}.csv")

    @property
    def times(self) -> list[float]:
        """Of the states that `fields` gives."""
        return [time for time, _ in list_steps(self.folder / "fields.pvd")]

    @property
    def extracts(self) -> list[str]:
        """The names that `fields` takes."""
        return sorted(file.parent.name.removeprefix("extract_") for file in self.folder.glob("extract_*/fields.pvd"))

    def fields(self, index: int = -1, extract: str | None = None) -> Fields:
        """A state of the ParaView series, or of that of a named extract. Default: the last."""
        if extract is not None and extract not in self.extracts:
            raise unknown("extract", extract, self.extracts)
        steps = list_steps(self.folder / ("" if extract is None else f"extract_{extract}") / "fields.pvd")
        if not -len(steps) <= index < len(steps):
            raise IndexError(f"{self.folder} holds the fields of {len(steps)} states, and so none numbered {index}")
        return open_step(*steps[index])

    def surface(self) -> pv.PolyData:
        """The pressure and the shear stress on a flow's bodies."""
        surface = read_mesh(self.folder / "surface.vtp")
        assert isinstance(surface, pv.PolyData)
        return surface

    def checkpoint(self) -> Checkpoint:
        """The newest."""
        files = checkpoints_in(self.folder)
        if not files:
            raise FileNotFoundError(f"{self.folder} holds no checkpoint; output.checkpoint = true writes one")
        return Checkpoint(max(files, key=lambda file: int(file.stem[11:])))
