"""A motorbike and the Ahmed body, in air at Reynolds numbers of millions."""

from ..case import Case, Outputs, Run, Setup
from ..findings import Findings, Plot, curve, reported, small_share
from ..numerics import mean_between, since

MOTORBIKE_FILE = "meshes/motorBike.obj.gz"
MOTORBIKE_PARTS = ("front_wheel", "rear_wheel", "bike")
MOTORBIKE_START = 0.4
# Measured at 40 m/s with a slant of 25 degrees, as www.wolfdynamics.com/tutorials.html?id=146 reads it from the plots
# of SAE paper 2007-01-1547 and of Pagliarella's thesis.
AHMED_DRAG = 0.305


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


def ahmed_runs(setup: Setup) -> list[Run]:
    return [Run("tunnel", "ahmed_body.toml", {"cells": setup.cells}, seconds=28)]


def judge_ahmed(_: Setup, outputs: Outputs) -> Findings:
    output = outputs["tunnel"]
    rows = [
        reported("mean drag coefficient", output.number("bodies.ahmed.drag.mean"), AHMED_DRAG),
        reported("its uncertainty", output.number("bodies.ahmed.drag.uncertainty")),
    ]
    times, drag = since(*output.drag_history("ahmed"), output.number("time") / 4)
    measured = curve("measured", "published line", (times[0], times[-1]), [AHMED_DRAG] * 2)
    return Findings(rows, [Plot("time (s)", "drag coefficient", [curve("Coppice", "line", times, drag), measured])])


MOTORBIKE = Case("motorbike", "cells across a wheel", 40, 6, motorbike_runs, judge_motorbike, (MOTORBIKE_FILE,))
AHMED_BODY = Case("ahmed_body", "cells along the body", 160, 16, ahmed_runs, judge_ahmed)
