"""A sphere at a Reynolds number of 100, as an exact shape and as a mesh."""

from ..case import Case, Outputs, Run, Setup
from ..findings import Findings, Plot, curve, near, small_share
from ..numerics import since
from ..sphere_mesh import sphere_triangles
from ..stl import ascii_stl
from ..tables import read_records

FILE = "reference/sphere_drag.csv"
# The mesh is compared with the shape on a grid no finer than this, which saves time.
MESH_CELLS = 16


def prepare(setup: Setup) -> None:
    (setup.folder / "sphere.stl").write_text(ascii_stl(sphere_triangles()))


def runs(setup: Setup) -> list[Run]:
    def run(kind: str, cells: int, keys: dict[str, object]) -> Run:
        parameters = {"cells": cells} | ({"width": 6} if setup.coarse else {})
        return Run(f"{kind}_{cells}", "sphere.toml", parameters, keys, seconds=38 * (cells / 30) ** 4)

    shared = min(setup.cells, MESH_CELLS)
    shapes = [run("shape", cells, {}) for cells in sorted({setup.cells, shared})]
    return [*shapes, run("mesh", shared, {"body.sphere.mesh": setup.folder / "sphere.stl"})]


def judge(setup: Setup, outputs: Outputs) -> Findings:
    published = {row["source"]: float(row["Cd"]) for row in read_records(setup.data / FILE) if row["Re"] == "100"}
    drags = {name: output.number("bodies.sphere.drag.mean") for name, output in outputs.items()}
    # A coarse grid cannot resolve the boundary layer, and may show the area of a sphere that is one cell wider.
    bound = (1 + 1 / setup.cells) ** 2 - 1 if setup.coarse else 0.04
    rows = [near(f"drag, against {name}", drags[f"shape_{setup.cells}"], cd, bound) for name, cd in published.items()]
    shared = min(setup.cells, MESH_CELLS)
    gap = drags[f"mesh_{shared}"] / drags[f"shape_{shared}"] - 1
    rows.append(small_share(f"STL's drag against the shape's, {shared} cells", gap, 0.01))
    curves = [
        curve(name.replace("_", ", ") + " cells", "line", *since(*output.drag_history("sphere"), 5))
        for name, output in outputs.items()
    ]
    curves.append(curve("published", "published points", curves[0].x[-1:] * len(published), published.values()))
    return Findings(rows, [Plot("time in D / U", "drag coefficient", curves)])


CASE = Case("sphere", "cells across the sphere", 30, 6, runs, judge, (FILE,), prepare)
