"""The Ahmed body, against Ahmed, Ramm and Faltin (1984), Meile et al. (2011) and Lienhart and Becker (2003)."""

import math
import subprocess
import sys
from collections.abc import Iterator

from ..case import Case, Outputs, Run, Setup
from ..findings import Curve, Findings, Plot, Row, curve, judged, near, reported
from ..output import Output
from ..runner import SCENARIOS
from ..tables import read_columns, read_records
from .vehicles import FORCES_FILE

PROFILES_FILE = "reference/ahmed25_velocity_symmetry_plane.csv"
LENGTH = 1.044
ROOF = 0.338
SLANT_LENGTH = 0.222
SPEED = 40
SLANTS = (0, 12.5, 25, 35)
SLANTS_WITH_STILTS = (25, 35)
# In millimetres behind the base.
STATIONS = (38, 138, 288, 538)


def write_meshes(setup: Setup) -> None:
    script = SCENARIOS.parent / "make_ahmed_body.py"
    for slant in SLANTS:
        for name, options in ((f"bare_{slant}", ["--no-stilts"]), (f"stilts_{slant}", [])):
            file = setup.folder / f"{name}.stl"
            subprocess.run([sys.executable, script, file, "--slant", str(slant), *options], check=True)


def measured(setup: Setup, body: str, slant: float, column: str) -> float:
    rows = read_records(setup.data / FORCES_FILE)
    return next(float(row[column]) for row in rows if row["body"] == body and float(row["slant_deg"]) == slant)


def bare_run(setup: Setup, name: str, slant: float, keys: dict[str, object], seconds: float = 27) -> Run:
    """Its probe lies two centimetres above the slant's end."""
    point = [LENGTH - 0.01, 0, ROOF - SLANT_LENGTH * math.sin(math.radians(slant)) + 0.02]
    usual = {
        "body.ahmed.mesh": setup.folder / f"bare_{slant}.stl",
        "tunnel.cells": setup.cells,
        "probe": [{"name": "slant", "points": [point], "average": True}],
    }
    return Run(f"{name}_{slant}", "ahmed_body.toml", keys=usual | keys, seconds=seconds)


def bare_runs(setup: Setup) -> list[Run]:
    if setup.coarse:
        return [bare_run(setup, "usual", 25, {"run.time": 4 * LENGTH / SPEED})]
    return [bare_run(setup, "usual", slant, {}) for slant in SLANTS]


def other_grid_runs(setup: Setup) -> list[Run]:
    half = LENGTH / setup.cells / 2
    level_0 = 32 * half
    corner = [-40 * level_0 - half, -32 * level_0 - half, 0]
    shifted: dict[str, object] = {
        "domain.min": corner,
        "domain.max": [start + cells * level_0 for start, cells in zip(corner, (150, 64, 47), strict=True)],
    }
    finer: dict[str, object] = {"tunnel.cells": setup.cells * 3 // 2}
    return [bare_run(setup, "shifted", slant, shifted) for slant in SLANTS] + [
        bare_run(setup, "finer", slant, finer, 70) for slant in SLANTS
    ]


def bare_rows(setup: Setup, name: str, output: Output) -> Iterator[Row]:
    grid, slant = name.split("_")[0], float(name.split("_")[1])
    label = f"{slant:g}°" + ("" if grid == "usual" else f", {grid}")
    ours, theirs = output.number("total.drag.mean"), measured(setup, "ahmed without stilts", slant, "Cd")
    if setup.coarse:
        yield reported(f"drag at {label}", ours, theirs)
        return
    yield near(f"drag at {label}", ours, theirs, 0.06 if grid == "usual" else 0.08)
    if slant in SLANTS_WITH_STILTS:
        is_closed = output.probe("slant")["ux_mean"][-1] > 0.1 * SPEED
        state, wanted = "closed" if is_closed else "separated", "closed" if slant == 25 else "separated"
        yield judged(f"flow over the slant at {label}", state, wanted, "the same", state == wanted)


def judge_bare(setup: Setup, outputs: Outputs) -> Findings:
    return Findings([row for name, output in outputs.items() for row in bare_rows(setup, name, output)])


def stilt_runs(setup: Setup) -> list[Run]:
    probes = [
        {"name": f"x{x}", "from": [LENGTH + x / 1000, 0, 0.01], "to": [LENGTH + x / 1000, 0, 0.45], "count": 45}
        | {"average": True}
        for x in STATIONS
    ]
    keys = {"tunnel.cells": setup.cells, "probe": probes}
    return [
        Run(
            str(slant),
            "ahmed_body.toml",
            keys=keys | {"body.ahmed.mesh": setup.folder / f"stilts_{slant}.stl"},
            seconds=28,
        )
        for slant in SLANTS_WITH_STILTS
    ]


def wake_curves(setup: Setup, output: Output, station: int) -> list[Curve]:
    table, probe = read_columns(setup.data / PROFILES_FILE), output.probe(f"x{station}")
    rows = zip(table["x_mm"], table["z_mm"], table["U"], strict=True)
    points = [(u / SPEED, z / 1000) for x, z, u in rows if x == station and z <= 450]
    return [
        curve("Coppice", "line", (u / SPEED for u in probe["ux_mean"][-45:]), probe["z"][-45:]),
        curve("Lienhart and Becker", "published points", (u for u, _ in points), (z for _, z in points)),
    ]


def judge_stilts(setup: Setup, outputs: Outputs) -> Findings:
    rows = []
    for slant in SLANTS_WITH_STILTS:
        output = outputs[str(slant)]
        drag, lift = (measured(setup, "ahmed with stilts", slant, column) for column in ("Cd", "Cl"))
        ours = output.number("total.lift.mean")
        rows += [
            near(f"drag at {slant}°", output.number("total.drag.mean"), drag, 0.08),
            judged(f"lift at {slant}°", f"{ours:.3f}", f"{lift:g}", "within 0.06", abs(ours - lift) <= 0.06),
        ]
    plots = [Plot(f"mean u / U, {x} mm behind at 25°", "z (m)", wake_curves(setup, outputs["25"], x)) for x in STATIONS]
    return Findings(rows, plots)


MEASURE = "cells along the body"
BARE = Case("ahmed_body", MEASURE, 248, 16, bare_runs, judge_bare, (FORCES_FILE,), write_meshes)
OTHER_GRIDS = Case("ahmed_grids", MEASURE, 248, None, other_grid_runs, judge_bare, (FORCES_FILE,), write_meshes)
STILTS = Case("ahmed_stilts", MEASURE, 248, None, stilt_runs, judge_stilts, (FORCES_FILE, PROFILES_FILE), write_meshes)
