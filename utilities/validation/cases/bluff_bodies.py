"""Sharp-edged bodies: a cube, a square cylinder, and a building in a turbulent boundary layer."""

import math

from ..case import Case, Outputs, Run, Setup
from ..findings import Findings, Plot, curve, judged, near, percent
from ..numerics import interpolate
from ..tables import read_columns, read_records

FILE = "reference/bluff_bodies.csv"
INFLOW_FILE = "reference/aij_case_a_inflow.csv"
VELOCITY_FILE = "reference/aij_case_a_velocity.csv"
ROOF = 0.16


def measured(setup: Setup, body: str, quantity: str) -> float:
    rows = read_records(setup.data / FILE)
    return next(float(row["value"]) for row in rows if row["body"].startswith(body) and row["quantity"] == quantity)


def cube_runs(setup: Setup) -> list[Run]:
    return [Run("cube", "cube.toml", keys={"tunnel.cells": setup.cells}, seconds=17)]


def judge_cube(setup: Setup, outputs: Outputs) -> Findings:
    return Findings([near("drag", outputs["cube"].number("total.drag.mean"), measured(setup, "cube", "Cd"), 0.07)])


def square_runs(setup: Setup) -> list[Run]:
    return [Run("square", "square_cylinder.toml", keys={"tunnel.cells": 4 * setup.cells}, seconds=70)]


def judge_square(setup: Setup, outputs: Outputs) -> Findings:
    output = outputs["square"]
    history = output.table("coefficients")
    rows = [
        near("drag", output.number("total.drag.mean"), measured(setup, "square", "Cd"), 0.07),
        near("Strouhal number", output.number("bodies.square.strouhal"), measured(setup, "square", "St"), 0.05),
    ]
    curves = [curve(name, "line", history["time"], history[f"total_{name}"]) for name in ("drag", "lift")]
    return Findings(rows, [Plot("time", "coefficient", curves)])


def building_runs(setup: Setup) -> list[Run]:
    table = read_columns(setup.data / VELOCITY_FILE)
    points = list(zip(table["x_m"], table["y_m"], table["z_m"], strict=True))
    keys: dict[str, object] = {f"table.{name}.file": setup.data / INFLOW_FILE for name in ("wind", "energy")}
    keys["probe"] = [{"name": "points", "points": points, "average": True}]
    return [Run("building", "building.toml", {"cells": setup.cells}, keys, seconds=30)]


def judge_building(setup: Setup, outputs: Outputs) -> Findings:
    table, inflow = read_columns(setup.data / VELOCITY_FILE), read_columns(setup.data / INFLOW_FILE)
    probe = outputs["building"].probe("points")
    theirs = list(map(math.hypot, table["U_ms"], table["V_ms"], table["W_ms"]))
    ours = list(map(math.hypot, probe["ux_mean"], probe["uy_mean"], probe["uz_mean"]))[-len(theirs) :]
    floor = 0.05 * interpolate(inflow["z_m"], inflow["U_ms"], ROOF)
    hits = sum(abs(a - b) <= max(0.25 * b, floor) for a, b in zip(ours, theirs, strict=True)) / len(theirs)
    row = judged(
        "points whose mean speed is within 25%, or 5% of that at the roof",
        percent(hits),
        "",
        "two thirds",
        hits >= 2 / 3,
    )
    curves = [
        curve("points", "points", theirs, ours),
        curve("equal", "published line", (0, max(theirs)), (0, max(theirs))),
    ]
    return Findings([row], [Plot("measured speed (m/s)", "computed speed (m/s)", curves)])


CUBE = Case("cube", "cells along its side", 80, None, cube_runs, judge_cube, (FILE,))
SQUARE = Case("square_cylinder", "cells along its side", 40, None, square_runs, judge_square, (FILE,))
BUILDING = Case("building", "cells across it", 32, None, building_runs, judge_building, (INFLOW_FILE, VELOCITY_FILE))
