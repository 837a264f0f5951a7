"""The results folder of one run."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .tables import Columns, read_columns


@dataclass(frozen=True)
class Output:
    folder: Path

    def summary(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "summary.json").read_text(encoding="utf-8")))

    def number(self, path: str) -> float:
        """An entry of the summary, such as "bodies.post.drag.mean". Null is NaN, which meets no target."""
        entry: Any = self.summary()
        for key in path.split("."):
            entry = entry[key]
        return float("nan" if entry is None else entry)

    def table(self, name: str) -> Columns:
        return read_columns(self.folder / f"{name}.csv")

    def history(self) -> Columns:
        return self.table("history")

    def drag_history(self, *bodies: str) -> tuple[list[float], list[float]]:
        """Times and drag coefficients, summed over bodies that share their reference area and velocity."""
        history = self.history()
        forces = [sum(parts) for parts in zip(*(history[f"{body}_fx"] for body in bodies), strict=True)]
        scale = sum(self.number(f"bodies.{body}.drag_coefficient") for body in bodies) / forces[-1]
        return history["time"], [scale * force for force in forces]

    def probe(self, name: str) -> Columns:
        return self.table(f"probe_{name}")

    def probes(self) -> Iterator[Columns]:
        return map(read_columns, sorted(self.folder.glob("probe_*.csv")))
