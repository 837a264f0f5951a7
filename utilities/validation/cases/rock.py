"""The permeability of Berea sandstone, beside other solvers' figures."""

import math
import re
import zipfile

from ..case import Case, Outputs, Run, Setup
from ..findings import Findings, Plot, Row, curve, near, reported
from ..output import Output

CORNER_FILE = "rock/berea_128x128x128_uint8.raw"
SCAN_FILE = "rock/berea.zip"
# It holds the published values.
NOTES_FILE = "rock/README.md"
EDGE = 128
VOXEL = 5.345e-6
MILLIDARCY = 9.869233e-16
# Along x, in mD. With plain bounce-back, 1, 2 and 3 cells a voxel give 2351, 2026 and 1917, which tend to this as 1/n.
CORNER_LIMIT = 1700


def published(setup: Setup, pattern: str) -> float:
    match = re.search(pattern, (setup.data / NOTES_FILE).read_text(encoding="utf-8"), re.MULTILINE)
    if not match:
        raise ValueError(f"{NOTES_FILE} has nothing like {pattern}")
    return float(match[1])


def permeability_row(label: str, output: Output, expected: float) -> Row:
    unsettled = "" if output.summary()["status"] == "steady" else ", not converged"
    return reported(f"permeability along {label}, mD{unsettled}", output.number("permeability") / MILLIDARCY, expected)


def settling(outputs: Outputs) -> Plot:
    curves = []
    for name, output in outputs.items():
        history = output.history()
        energy = history["kinetic_energy"]
        curves.append(curve(f"along {name}", "line", history["step"], (math.sqrt(e / energy[-1]) for e in energy)))
    return Plot("step", "r.m.s. speed over its last value", curves)


def stride(setup: Setup) -> int:
    return round(setup.slack)


def sample_corner(setup: Setup) -> None:
    """A coarse run takes every few voxels."""
    voxels, kept = (setup.data / CORNER_FILE).read_bytes(), range(0, EDGE, stride(setup))
    rows = (EDGE * (y + EDGE * z) for z in kept for y in kept)
    (setup.folder / "corner.raw").write_bytes(b"".join(voxels[row : row + EDGE : kept.step] for row in rows))


def corner_runs(setup: Setup) -> list[Run]:
    def along(axis: str) -> dict[str, object]:
        return {
            "domain.periodic": [axis],
            "fluid.acceleration": [100 / stride(setup) ** 3 * (axis == each) for each in "xyz"],
            "body.rock.voxels.file": setup.folder / "corner.raw",
            "body.rock.voxels.size": [setup.cells] * 3,
            "body.rock.voxels.spacing": VOXEL * stride(setup),
            "body.rock.voxels.mirror": [axis],
        }

    return [Run(axis, "rock_corner.toml", keys=along(axis), seconds=2) for axis in ("x" if setup.coarse else "xyz")]


def judge_corner(setup: Setup, outputs: Outputs) -> Findings:
    rows = [
        permeability_row(axis, output, published(setup, rf"^\| {axis.upper()} \|.*\| (\d+) \|$"))
        for axis, output in outputs.items()
    ]
    if not setup.coarse:
        found = outputs["x"].number("permeability") / MILLIDARCY
        rows.insert(0, near("permeability along x, mD, against finer cells", found, CORNER_LIMIT, 0.05))
    return Findings([*rows, reported("porosity", outputs["x"].number("porosity"))], [settling(outputs)])


def unpack_scan(setup: Setup) -> None:
    with zipfile.ZipFile(setup.data / SCAN_FILE) as archive:
        archive.extract("berea.tif", setup.folder)


def scan_runs(setup: Setup) -> list[Run]:
    return [Run("x", "rock_scan.toml", keys={"body.rock.voxels.file": setup.folder / "berea.tif"}, seconds=42)]


def judge_scan(setup: Setup, outputs: Outputs) -> Findings:
    rows = [
        permeability_row("x", outputs["x"], published(setup, r"Permeability about (\d+) mD")),
        reported("porosity", outputs["x"].number("porosity"), published(setup, r"porosity ([\d.]+) %") / 100),
    ]
    return Findings(rows, [settling(outputs)])


MEASURE = "voxels along an edge"
CORNER = Case("rock_corner", MEASURE, EDGE, 43, corner_runs, judge_corner, (CORNER_FILE, NOTES_FILE), sample_corner)
SCAN = Case("rock_scan", MEASURE, 400, None, scan_runs, judge_scan, (SCAN_FILE, NOTES_FILE), unpack_scan)
