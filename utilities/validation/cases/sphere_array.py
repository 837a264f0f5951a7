"""Creeping flow through a simple cubic array of spheres, against Zick and Homsy (1982)."""

import math

from ..case import Case, Outputs, Run, Setup
from ..findings import Findings, Plot, curve, near, small_share
from ..output import Output
from ..tables import read_columns

FILE = "reference/zick_homsy1982_sc.csv"
FRACTIONS = (0.027, 0.064, 0.125, 0.216, 0.343, 0.45, 0.5236)
# At this fraction, the viscosity on the lattice varies by a factor of 15.
VARIED = 0.343
RELAXATION_TIMES = (0.6, 1, 2)


def fractions(setup: Setup) -> tuple[float, ...]:
    return FRACTIONS[2::2] if setup.coarse else FRACTIONS


def runs(setup: Setup) -> list[Run]:
    def run(phi: float, tau: float | None) -> Run:
        keys = {} if tau is None else {"method.collision": "trt", "method.relaxation_time": tau}
        return Run(
            f"{phi}_{tau or 'default'}", "sphere_array.toml", {"cells": setup.cells, "solid_fraction": phi}, keys
        )

    return [run(phi, None) for phi in fractions(setup)] + [run(VARIED, tau) for tau in RELAXATION_TIMES]


def drag_factor(output: Output, fraction: float) -> float:
    """The force on a sphere, with the mean pressure gradient's share, over Stokes's at the superficial velocity."""
    radius = math.pow(3 * fraction / (4 * math.pi), 1 / 3)
    return 1 / (6 * math.pi * radius * output.number("permeability"))


def judge(setup: Setup, outputs: Outputs) -> Findings:
    table = read_columns(setup.data / FILE)
    published = dict(zip(table["phi"], table["K"], strict=True))
    found = {fraction: drag_factor(outputs[f"{fraction}_default"], fraction) for fraction in fractions(setup)}
    rows = [
        near(f"drag, solid fraction {phi}", drag, published[phi], 0.02 * setup.slack) for phi, drag in found.items()
    ]
    varied = [drag_factor(outputs[f"{VARIED}_{tau}"], VARIED) for tau in RELAXATION_TIMES]
    rows.append(small_share("change of drag, τ from 0.6 to 2", max(varied) / min(varied) - 1, 0.005 * setup.slack))
    curves = [
        curve("Coppice", "both", found, found.values()),
        curve("Zick and Homsy", "published points", published, published.values()),
    ]
    return Findings(rows, [Plot("solid fraction", "drag over Stokes's", curves, "y")])


CASE = Case("sphere_array", "cells between centres", 64, 20, runs, judge, (FILE,))
