"""The sections that come from a run's summary and scenario."""

import json
from collections.abc import Iterator
from typing import Any

import tomli_w
from matplotlib.axes import Axes

from .._results import Results, flattened
from .._scenario import inline
from .markup import Markup, folded, notice, table, text_of
from .plots import drawn

SET_UP = {
    "version": "Coppice version",
    "device": "device",
    "ranks": "ranks",
    "threads": "threads a rank",
    "cells": "cells",
    "fluid_cells": "fluid cells",
    "grid.cells": "cells along x, y and z",
    "grid.spacing": "spacing (m)",
    "grid.time_step": "time step (s)",
}
SPEED = {
    "mlups": "million cell updates a second",
    "ms_per_iteration": "milliseconds a step",
    "bytes_per_cell": "bytes a cell",
    "imbalance": "busiest rank's work over the mean",
    "traffic.messages_per_step": "messages a step",
    "traffic.bytes_per_step": "bytes sent a step",
}
# They have a place of their own, or only in the whole summary.
NO_OUTCOME = {
    *(key.partition(".")[0] for key in SET_UP | SPEED),
    *("status", "warnings", "divergence", "divergence_message", "timing", "setup_seconds"),
    *("levels", "bodies", "total", "digest", "cell_updates"),
}
UNITS = {
    "time": "s",
    "permeability": "m²",
    "apparent_permeability": "m²",
    "mean_velocity": "m/s",
    "psnr": "dB",
    "input_psnr": "dB",
}
ENDINGS = {
    "interrupted": "The run stopped at a checkpoint before its end. It goes on with --restart.",
    "unfinished": "There is no summary: the run is still going on, or has failed or was killed.",
}


def dimensions_of(results: Results) -> int:
    return len(results.scenario.get("domain", {}).get("min", "xyz"))


def labelled(results: Results, labels: dict[str, str]) -> list[tuple[str, Any]]:
    entries = dict(flattened(results.summary))
    return [(label, entries[key]) for key, label in labels.items() if key in entries]


def warnings(results: Results) -> Iterator[Markup]:
    if results.status == "diverged":
        yield notice("error", results.summary.get("divergence_message", "The run has diverged."))
    if results.status in ENDINGS:
        yield notice("warning", ENDINGS[results.status])
    yield from (notice("warning", text) for text in results.warnings)
    if results.status in ("finished", "steady") and results.summary.get("warnings") == []:
        yield Markup("<p>None.</p>")


def mean_text(statistics: dict[str, Any] | None) -> str | None:
    """A run that stops before its averaging has none, and nor has a body without a wind."""
    if statistics is None:
        return None
    spread = "" if statistics["uncertainty"] is None else f" ± {statistics['uncertainty']:.2g}"
    return text_of(statistics["mean"]) + spread + ("" if statistics.get("settled", True) else ", not settled")


def body_row(name: str, body: dict[str, Any], dimensions: int) -> list[object]:
    means = [mean_text(body["drag"]), mean_text(body["lift"])]
    return [name, *means, body["drag_coefficient"], body["force"][:dimensions], body["strouhal"]]


def outcome(results: Results) -> Iterator[Markup]:
    if results.status == "diverged":
        yield table(labelled(results, {"steps": "steps", "time": "time (s)", "divergence.position": "diverged at (m)"}))
        return
    dimensions = dimensions_of(results)
    force = "N/m" if dimensions == 2 else "N"
    header = ["body", "mean drag coefficient", "mean lift coefficient", "last drag coefficient"]
    bodies = [body_row(name, body, dimensions) for name, body in results.summary.get("bodies", {}).items()]
    rest = {key: value for key, value in results.summary.items() if key not in NO_OUTCOME}
    rows = []
    for key, value in rest.items():
        label = key.replace("_", " ") + (f" ({UNITS[key]})" if key in UNITS else "")
        parts = flattened(value) if isinstance(value, dict) else [("", value)]
        rows += [(f"{label} {part}".strip(), item) for part, item in parts if not isinstance(item, dict)]
    # What a porous sample was run for comes first.
    rows.sort(key=lambda row: not row[0].startswith(("permeability", "porosity")))
    tables = [table(bodies, [*header, f"last force ({force})", "Strouhal number"]), table(rows)]
    yield from tables[::-1] if "permeability" in rest else tables
    if bodies and "total" not in results.summary:
        yield Markup("<p>The ± tells whether the run was long enough. The grid's error takes a grid study.</p>")


def timings(results: Results) -> Iterator[Markup]:
    phases = {name: phase for name, phase in results.summary.get("timing", {}).items() if phase["max"] > 0}

    def draw(axes: Axes) -> None:
        least, mean, most = ([phase[key] for phase in phases.values()] for key in ("min", "mean", "max"))
        reach = [[abs(a - b) for a, b in zip(ends, mean, strict=True)] for ends in (least, most)]
        axes.bar_label(axes.barh(list(phases), mean, xerr=reach), fmt="%.3g s", padding=4)
        axes.set(xlabel="seconds", xlim=(0, 1.2 * max(most)))
        axes.invert_yaxis()

    speed = table(labelled(results, SPEED))
    if phases:
        chart = drawn("Time by phase: the mean and the range of the ranks", draw, 0.7 + 0.3 * len(phases))
        yield Markup(f'<div class="figures">{chart}{speed}</div>')
    else:
        yield speed


def set_up(results: Results) -> Iterator[Markup]:
    scenario = results.scenario
    yield table(labelled(results, SET_UP))
    levels = enumerate(results.summary.get("levels", []))
    rows = [(number, level["spacing"], level["cells"], level["blocks"]) for number, level in levels]
    yield table(rows, ["level", "spacing (m)", "cells", "blocks"])
    yield table(scenario_rows(scenario), ["table", "as run, with all defaults"])
    if scenario:
        yield folded("The scenario as TOML", tomli_w.dumps(scenario))
    if results.summary:
        yield folded("The whole summary", json.dumps(results.summary, indent=2, ensure_ascii=False))


def scenario_rows(scenario: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in scenario.items():
        for entry in value if isinstance(value, list) else [value]:
            pairs = entry.items() if isinstance(entry, dict) else []
            yield name, ",  ".join(f"{key} = {inline(item)}" for key, item in pairs) if pairs else inline(entry)
