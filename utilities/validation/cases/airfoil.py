"""The NACA 0012 airfoil at Re 6 million, against Ladson (1988)."""

import math
from itertools import pairwise

from ..case import Case, Outputs, Run, Setup
from ..findings import Findings, near, reported
from ..numerics import interpolate
from ..stl import Point, Triangle, ascii_stl
from ..tables import read_columns

FILE = "reference/naca0012_ladson_forces.csv"
ANGLES = (4, 10)
GRIT = 80


def half_thickness(x: float) -> float:
    """With a sharp trailing edge."""
    return 0.6 * (0.2969 * math.sqrt(x) - 0.126 * x - 0.3516 * x**2 + 0.2843 * x**3 - 0.1036 * x**4)


def wing_triangles() -> list[Triangle]:
    """It reaches beyond the domain on both sides."""

    def corner(x: float, y: float, side: int) -> Point:
        return x, y, side * half_thickness(x) if 0 < x < 1 else 0

    triangles: list[Triangle] = []
    near_end, far_end = -0.125, 0.25
    for a, b in pairwise((1 - math.cos(math.pi * i / 200)) / 2 for i in range(201)):
        quadrilaterals = [
            [corner(a, near_end, 1), corner(b, near_end, 1), corner(b, far_end, 1), corner(a, far_end, 1)],
            [corner(a, far_end, -1), corner(b, far_end, -1), corner(b, near_end, -1), corner(a, near_end, -1)],
            [corner(a, near_end, -1), corner(b, near_end, -1), corner(b, near_end, 1), corner(a, near_end, 1)],
            [corner(a, far_end, 1), corner(b, far_end, 1), corner(b, far_end, -1), corner(a, far_end, -1)],
        ]
        triangles += [half for p, q, r, s in quadrilaterals for half in ((p, q, r), (p, r, s)) if len(set(half)) == 3]
    return triangles


def write_mesh(setup: Setup) -> None:
    (setup.folder / "naca0012.stl").write_text(ascii_stl(wing_triangles()), encoding="ascii")


def runs(setup: Setup) -> list[Run]:
    keys = {"body.wing.mesh": setup.folder / "naca0012.stl", "tunnel.cells": setup.cells}
    return [Run(str(angle), "airfoil.toml", keys=keys | {"tunnel.pitch": angle}, seconds=60) for angle in ANGLES]


def judge(setup: Setup, outputs: Outputs) -> Findings:
    table = read_columns(setup.data / FILE)
    angles, lifts, drags = (
        [value for value, grit in zip(table[name], table["grit"], strict=True) if grit == GRIT]
        for name in ("alpha_deg", "CL", "CD")
    )
    rows = []
    for angle in ANGLES:
        output = outputs[str(angle)]
        rows += [
            near(f"lift at {angle}°", output.number("total.lift.mean"), interpolate(angles, lifts, angle), 0.07),
            reported(f"drag at {angle}°", output.number("total.drag.mean"), interpolate(angles, drags, angle)),
        ]
    return Findings(rows)


CASE = Case("airfoil", "cells along the chord", 512, None, runs, judge, (FILE,), write_mesh)
