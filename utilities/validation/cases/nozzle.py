"""The FDA's benchmark nozzle, against the three laboratories of Hariharan et al. (2011)."""

import math
from itertools import pairwise

from ..case import Case, Outputs, Run, Setup
from ..findings import Findings, Plot, curve, inside
from ..numerics import interpolate
from ..stl import Triangle, ascii_stl
from ..tables import read_records

FILE = "reference/fda_nozzle.csv"
# The wall's corners: z, and the radius.
OUTLINE = ((-0.1, 0.006), (-0.062685, 0.006), (-0.04, 0.002), (0, 0.002), (0, 0.006), (0.12, 0.006))
SIDES = 192


def prepare(setup: Setup) -> None:
    def point(corner: tuple[float, float], side: int) -> tuple[float, float, float]:
        angle = 2 * math.pi * (side % SIDES) / SIDES
        return corner[1] * math.cos(angle), corner[1] * math.sin(angle), corner[0]

    triangles: list[Triangle] = []
    for low, high in pairwise(OUTLINE):
        for side in range(SIDES):
            a, b, c, d = point(low, side), point(low, side + 1), point(high, side + 1), point(high, side)
            triangles += [(a, b, c), (a, c, d)]
    (setup.folder / "nozzle.stl").write_text(ascii_stl(triangles))


def runs(setup: Setup) -> list[Run]:
    keys = {"body.nozzle.mesh": setup.folder / "nozzle.stl"}
    return [Run("re_500", "fda_nozzle.toml", {"cells": setup.cells}, keys, seconds=136)]


def judge(setup: Setup, outputs: Outputs) -> Findings:
    axis = outputs["re_500"].probe("axis")
    stations = [
        {key: float(text) for key, text in row.items()} for row in read_records(setup.data / FILE) if row["Re"] == "500"
    ]
    rows = [
        inside(
            f"speed on the axis, z = {1000 * at['z']:g} mm",
            interpolate(axis["z"], axis["uz"], at["z"]),
            (at["min"], at["max"]),
            0,
        )
        for at in stations
    ]
    places = [at["z"] for at in stations]
    curves = [
        curve("Coppice", "line", axis["z"], axis["uz"]),
        curve(
            "the laboratories' least and most",
            "published points",
            places * 2,
            (at[end] for end in ("min", "max") for at in stations),
        ),
    ]
    return Findings(rows, [Plot("z (m)", "speed on the axis (m/s)", curves)])


CASE = Case("fda_nozzle", "cells across the throat", 20, None, runs, judge, (FILE,), prepare)
