"""An oscillating flow in a pipe between openings, against Womersley (1955)."""

import cmath
import math

from ..case import Case, Outputs, Run, Setup
from ..findings import Curve, Findings, Plot, Row, curve, small_share
from ..numerics import largest, since
from ..output import Output

RADIUS = 0.003
LENGTH = 6 * RADIUS
TILT = math.radians(20)
DENSITY = 1060
FREQUENCY = 2 * math.pi
# i^(3/2) times the Womersley number.
ARGUMENT = cmath.sqrt(-1j * FREQUENCY / 3.3e-6) * RADIUS
PRESSURE = 9
FLOW = 1.5e-6


def bessel(order: int, z: complex) -> complex:
    return sum(
        (-1) ** k * (z / 2) ** (2 * k + order) / (math.factorial(k) * math.factorial(k + order)) for k in range(30)
    )


def speed_per_pressure(radius: float) -> complex:
    return (1 - bessel(0, ARGUMENT * radius / RADIUS) / bessel(0, ARGUMENT)) / (1j * FREQUENCY * DENSITY * LENGTH)


def flow_per_pressure() -> complex:
    mean = 1 - 2 * bessel(1, ARGUMENT) / (ARGUMENT * bessel(0, ARGUMENT))
    return math.pi * RADIUS**2 * mean / (1j * FREQUENCY * DENSITY * LENGTH)


def at(time: float, amplitude: complex) -> float:
    return (amplitude * cmath.exp(1j * FREQUENCY * time)).real


def runs(setup: Setup) -> list[Run]:
    flow = {"opening.inlet.flow_rate": f"{FLOW} * sin(2 * pi * t)", "run.time": 2}
    return [
        Run("pressure", "womersley.toml", {"cells": setup.cells}, seconds=8),
        Run("flow", "womersley.toml", {"cells": setup.cells}, flow, seconds=5),
    ]


def last_period(output: Output, pressure: complex) -> list[tuple[float, float, float, float]]:
    """The time, the place, and the speed along the pipe with its exact value."""
    probe = output.probe("across")
    return [
        (time, z, ux * math.cos(TILT) + uy * math.sin(TILT), at(time, pressure * speed_per_pressure(abs(z))))
        for time, z, ux, uy in zip(probe["time"], probe["z"], probe["ux"], probe["uy"], strict=True)
        if time > probe["time"][-1] - 0.95
    ]


def history_row(quantity: str, times: list[float], values: list[float], amplitude: complex, bound: float) -> Row:
    errors = [value - at(time, amplitude) for time, value in zip(*since(times, values, times[-1] - 1), strict=True)]
    return small_share(quantity, largest(errors) / abs(amplitude), bound)


def judge(setup: Setup, outputs: Outputs) -> Findings:
    bound = 0.03 * setup.slack
    pressures = {"pressure": complex(PRESSURE), "flow": -1j * FLOW / flow_per_pressure()}
    profiles = {name: last_period(outputs[name], pressure) for name, pressure in pressures.items()}
    rows = [
        small_share(
            f"by {name}: largest gap of the profile / peak",
            largest(u - exact for _, _, u, exact in samples) / largest(exact for *_, exact in samples),
            bound,
        )
        for name, samples in profiles.items()
    ]
    history = outputs["pressure"].history()
    flow = PRESSURE * flow_per_pressure()
    rows.append(
        history_row("by pressure: largest gap of the flow / peak", history["time"], history["inlet_flow"], flow, bound)
    )
    history = outputs["flow"].history()
    drops = [high - low for high, low in zip(history["inlet_pressure"], history["outlet_pressure"], strict=True)]
    rows.append(
        history_row("by flow: largest gap of the drop / peak", history["time"], drops, pressures["flow"], bound)
    )
    curves: list[Curve] = []
    for time in sorted({sample[0] for sample in profiles["pressure"]}):
        _, places, found, exact = zip(*(sample for sample in profiles["pressure"] if sample[0] == time), strict=True)
        radii = [z / RADIUS for z in places]
        curves += [
            curve("" if curves else "Coppice", "points", radii, found),
            curve("" if curves else "exact", "published line", radii, exact),
        ]
    return Findings(rows, [Plot("r / R", "speed (m/s), at eight phases", curves)])


CASE = Case("womersley", "cells across", 32, 12, runs, judge)
