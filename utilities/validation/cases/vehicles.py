"""A motorbike and the DrivAer car, in air at Reynolds numbers of millions."""

from ..case import Case, Outputs, Run, Setup
from ..findings import Findings, Plot, curve, near, reported, small_share
from ..numerics import mean_between, since
from ..tables import read_records

MOTORBIKE_FILE = "meshes/motorBike.obj.gz"
MOTORBIKE_PARTS = ("front_wheel", "rear_wheel", "bike")
MOTORBIKE_START = 0.4
FORCES_FILE = "reference/vehicle_forces.csv"
DRIVAER_FILES = {
    "car": "meshes/drivaer/body.obj.gz",
    "front": "meshes/drivaer/frontWheels.obj.gz",
    "rear": "meshes/drivaer/rearWheels.obj.gz",
}
DRIVAER_COARSE = 384


def motorbike_runs(setup: Setup) -> list[Run]:
    keys: dict[str, object] = {f"body.{part}.mesh": setup.data / MOTORBIKE_FILE for part in MOTORBIKE_PARTS}
    keys["run.average_from"] = MOTORBIKE_START
    return [Run("ride", "motorbike.toml", {"cells": setup.cells}, keys, seconds=58)]


def judge_motorbike(setup: Setup, outputs: Outputs) -> Findings:
    times, drag = outputs["ride"].drag_history(*MOTORBIKE_PARTS)
    start, end = MOTORBIKE_START, times[-1]
    middle = (start + end) / 2
    mean = mean_between(times, drag, start, end)
    change = mean_between(times, drag, middle, end) - mean_between(times, drag, start, middle)
    rows = [
        reported("mean drag coefficient, on 0.75 m²", mean),
        small_share("its change between the halves of the average", change / mean, 0.02 * setup.slack),
    ]
    later = [time for time in times[::10] if time > start]
    curves = [
        curve("drag", "line", *since(times, drag, start / 2)),
        curve("running mean", "line", later, (mean_between(times, drag, start, time) for time in later)),
    ]
    return Findings(rows, [Plot("time (s)", "drag coefficient", curves)])


def drivaer_runs(setup: Setup) -> list[Run]:
    meshes: dict[str, object] = {f"body.{part}.mesh": setup.data / file for part, file in DRIVAER_FILES.items()}
    return [
        Run("usual", "drivaer.toml", keys=meshes | {"tunnel.cells": setup.cells}, seconds=250),
        Run("coarse", "drivaer.toml", keys=meshes | {"tunnel.cells": DRIVAER_COARSE}, seconds=70),
    ]


def judge_drivaer(setup: Setup, outputs: Outputs) -> Findings:
    measured = next(float(row["Cd"]) for row in read_records(setup.data / FORCES_FILE) if "drivaer" in row["body"])
    rows = [
        near("mean drag coefficient", outputs["usual"].number("total.drag.mean"), measured, 0.06),
        near(f"the same at {DRIVAER_COARSE} cells", outputs["coarse"].number("total.drag.mean"), measured, 0.15),
    ]
    growths = {name: output.table("drag_growth") for name, output in outputs.items()}
    curves = [curve(name, "line", growth["position"], growth["drag"]) for name, growth in growths.items()]
    return Findings(rows, [Plot("x (m)", "drag coefficient up to x", curves)])


MOTORBIKE = Case("motorbike", "cells across a wheel", 40, 6, motorbike_runs, judge_motorbike, (MOTORBIKE_FILE,))
DRIVAER = Case(
    "drivaer", "cells along the car", 568, None, drivaer_runs, judge_drivaer, (FORCES_FILE, *DRIVAER_FILES.values())
)
