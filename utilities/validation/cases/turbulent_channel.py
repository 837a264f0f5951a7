"""Turbulent channel flow, against Moser, Kim and Mansour (1999)."""

from collections import defaultdict
from statistics import fmean, pstdev

from ..case import Case, Outputs, Run, Setup
from ..findings import Findings, Plot, curve, near, reported, small_share
from ..numerics import interpolate, largest, mean_between
from ..tables import read_columns

FILE = "reference/moser_kim_mansour_retau180.csv"
REYNOLDS = 178.12
# The share of the run that is left out of the averages.
START = 0.4
# A coarse cell is thicker than the viscous sublayer, so a coarse run is judged only above this y+.
BUFFER_LAYER = 30


def runs(setup: Setup) -> list[Run]:
    parameters = {"cells": setup.cells, "reynolds": REYNOLDS}
    if setup.coarse:
        return [Run("channel", "turbulent_channel.toml", parameters | {"length": 3, "width": 1.5}, {"run.time": 3})]
    return [Run("channel", "turbulent_channel.toml", parameters, seconds=102)]


def judge(setup: Setup, outputs: Outputs) -> Findings:
    output = outputs["channel"]
    start = START * output.number("time")
    # Speeds by the layer of cells, counted from the nearer wall, and by time.
    layers: list[list[float]] = [[] for _ in range(setup.cells)]
    moments: dict[float, list[float]] = defaultdict(list)
    for probe in output.probes():
        for time, y, u in zip(probe["time"], probe["y"], probe["ux"], strict=True):
            moments[time].append(u)
            if time >= start:
                layers[int((1 - abs(y)) * setup.cells)].append(u)
    heights = [(layer + 0.5) / setup.cells * REYNOLDS for layer in range(setup.cells)]
    means, deviations = [fmean(layer) for layer in layers], [pstdev(layer) for layer in layers]

    table = read_columns(setup.data / FILE)
    y_plus, u_plus, u_rms = table["y_plus"], table["U_plus"], [variance**0.5 for variance in table["uu_plus"]]
    lowest = BUFFER_LAYER if setup.coarse else 0
    gap = largest(u / interpolate(y_plus, u_plus, y) - 1 for y, u in zip(heights, means, strict=True) if y > lowest)
    bulk = mean_between(y_plus, u_plus, 0, REYNOLDS)
    rows = [
        small_share(f"largest gap of the mean profile, y+ > {lowest}", gap, 0.05 * setup.slack),
        reported("bulk velocity", fmean(means), bulk),
        # The run starts from a turbulent mean profile, so that alone would not show that it is turbulent.
        near("peak r.m.s. of u", max(deviations), max(u_rms), 0.5),
    ]
    off_wall = sum(y < 1 for y in y_plus)

    def profile(label: str, ours: list[float], theirs: list[float]) -> Plot:
        published = curve("Moser et al.", "published line", y_plus[off_wall:], theirs[off_wall:])
        return Plot("y+", label, [curve("Coppice", "points", heights, ours), published], "x")

    course = [
        curve("Coppice", "line", moments, map(fmean, moments.values())),
        curve("Moser et al., while averaging", "published line", (start, max(moments)), (bulk, bulk)),
    ]
    plots = [profile("mean u+", means, u_plus), profile("r.m.s. of u+", deviations, u_rms)]
    return Findings(rows, [*plots, Plot("time in eddy turnovers", "bulk u+", course)])


CASE = Case("turbulent_channel", "cells in the half height", 64, 16, runs, judge, (FILE,))
