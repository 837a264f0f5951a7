"""The wall model's friction in a channel, in a pipe and on a flat plate."""

import math

from ..case import Case, Outputs, Run, Setup
from ..findings import Findings, Plot, curve, near
from ..numerics import mean_between
from ..output import Output
from ..tables import read_columns

CHANNEL_FILES = {
    2003: "reference/channel_retau2000_hoyas_jimenez.csv",
    5186: "reference/channel_retau5200_lee_moser.csv",
}
PIPE_REYNOLDS = (1e5, 1e6)
PLATE_REYNOLDS = 5e6
PLATE_ANGLES = (0, 20)
TOLERANCE = 0.08


def bulk_history(output: Output) -> tuple[list[float], list[float]]:
    """The root of the kinetic energy, which scaled to the last state's mean velocity follows the bulk velocity."""
    history = output.history()
    roots = [math.sqrt(energy) for energy in history["kinetic_energy"]]
    return history["time"], [root / roots[-1] * output.summary()["mean_velocity"][0] for root in roots]


def friction_of(output: Output, drive: float, section: float) -> tuple[float, float]:
    """The bulk velocity over the run's second half, and the acceleration that the walls take from the drive."""
    times, speeds = bulk_history(output)
    middle = len(times) // 2
    gain = (speeds[-1] - speeds[middle]) / section / (times[-1] - times[middle])
    return mean_between(times, speeds, times[middle], times[-1]) / section, drive - gain


def channel_runs(setup: Setup) -> list[Run]:
    return [
        Run(str(reynolds), "modelled_channel.toml", {"cells": setup.cells, "reynolds": reynolds}, seconds=20)
        for reynolds in CHANNEL_FILES
    ]


def judge_channel(setup: Setup, outputs: Outputs) -> Findings:
    rows = []
    for reynolds, file in CHANNEL_FILES.items():
        table = read_columns(setup.data / file)
        theirs = mean_between(table["y_over_delta"], table["U_plus"], 0, 1)
        bulk, stress = friction_of(outputs[str(reynolds)], 1, 1)
        rows.append(near(f"friction coefficient at Re_τ {reynolds}", 2 * stress / bulk**2, 2 / theirs**2, TOLERANCE))
    curves = [curve(f"Re_τ {name}", "line", *bulk_history(output)) for name, output in outputs.items()]
    return Findings(rows, [Plot("time in eddy turnovers", "bulk u+", curves)])


def smooth_pipe_friction(reynolds: float) -> float:
    """Darcy's factor, by the law that McKeon, Zagarola and Smits (2005) fitted to the Superpipe."""
    friction = 0.02
    for _ in range(30):
        friction = (1.93 * math.log10(reynolds * math.sqrt(friction)) - 0.537) ** -2
    return friction


def pipe_runs(setup: Setup) -> list[Run]:
    return [
        Run(
            f"{reynolds:.0f}",
            "modelled_pipe.toml",
            {"cells": setup.cells, "reynolds": reynolds, "friction": smooth_pipe_friction(reynolds)},
            seconds=32,
        )
        for reynolds in PIPE_REYNOLDS
    ]


def judge_pipe(setup: Setup, outputs: Outputs) -> Findings:
    section = math.pi / 4 / (1 + 2 / setup.cells) ** 2
    rows = []
    for reynolds in PIPE_REYNOLDS:
        bulk, taken = friction_of(outputs[f"{reynolds:.0f}"], smooth_pipe_friction(reynolds) / 2, section)
        theirs = smooth_pipe_friction(reynolds * bulk)
        rows.append(near(f"friction factor at Re {reynolds:,.0f}", 2 * taken / bulk**2, theirs, TOLERANCE))
    return Findings(rows)


def plate_runs(setup: Setup) -> list[Run]:
    parameters = {"cells": setup.cells, "reynolds": PLATE_REYNOLDS}
    return [Run(str(angle), "flat_plate.toml", parameters | {"degrees": angle}, seconds=10) for angle in PLATE_ANGLES]


def judge_plate(_: Setup, outputs: Outputs) -> Findings:
    # Prandtl and Schlichting's formula for a layer that is turbulent from the leading edge.
    theirs = 0.455 / math.log10(PLATE_REYNOLDS) ** 2.58
    return Findings(
        [
            near(
                f"friction at {angle}° to the grid",
                outputs[str(angle)].number("bodies.plate.drag.mean"),
                theirs,
                TOLERANCE,
            )
            for angle in PLATE_ANGLES
        ]
    )


CHANNEL = Case(
    "modelled_channel", "cells in the half height", 24, None, channel_runs, judge_channel, tuple(CHANNEL_FILES.values())
)
PIPE = Case("modelled_pipe", "cells across it", 64, None, pipe_runs, judge_pipe)
PLATE = Case("flat_plate", "cells along it", 512, None, plate_runs, judge_plate)
