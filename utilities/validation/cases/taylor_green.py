"""The Taylor-Green vortex at a Reynolds number of 1600, against a spectral solution."""

from ..case import Case, Outputs, Run, Setup
from ..findings import Findings, Plot, curve, near, reported
from ..numerics import interpolate
from ..tables import read_columns

FILE = "reference/taylor_green_re1600.csv"
# Until about this time the vortex is smooth, so that a coarse grid is a sharp test too.
SMOOTH_TIME = 2


def runs(setup: Setup) -> list[Run]:
    return [Run("vortex", "taylor_green.toml", {"cells": setup.cells}, seconds=74)]


def judge(setup: Setup, outputs: Outputs) -> Findings:
    spectral, history = read_columns(setup.data / FILE), outputs["vortex"].history()
    times, energy, resolved = history["time"], history["kinetic_energy"], history["dissipation"]
    # The published dissipation is -dE/dt. Here that also counts what the scheme itself dissipates.
    inner = range(2, len(times) - 2)
    decay = {times[i]: (energy[i - 2] - energy[i + 2]) / (times[i + 2] - times[i - 2]) for i in inner}
    peak = max(spectral["dissipation"])
    early = interpolate(spectral["t"], spectral["dissipation"], SMOOTH_TIME)
    rows = [
        near("peak dissipation, -dE/dt", max(decay.values()), peak, 0.05 * setup.slack),
        reported("its time", max(decay, key=decay.__getitem__), spectral["t"][spectral["dissipation"].index(peak)]),
        reported("peak dissipation by the resolved strain", max(resolved), peak),
        near(f"the same at t = {SMOOTH_TIME}", interpolate(times, resolved, SMOOTH_TIME), early, 0.05),
    ]
    shown = sum(time <= times[-1] for time in spectral["t"])
    curves = [
        curve("-dE/dt", "line", decay, decay.values()),
        curve("by the resolved strain", "line", times, resolved),
        curve("spectral", "published line", spectral["t"][:shown], spectral["dissipation"][:shown]),
    ]
    return Findings(rows, [Plot("time", "dissipation", curves)])


CASE = Case("taylor_green", "cells along an edge", 512, 64, runs, judge, (FILE,))
