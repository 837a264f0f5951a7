"""The scenarios of docs/first-runs.md, and the slips that a new user makes with them."""

import os
import re
import unittest
from pathlib import Path

import coppice_tools as ct
import numpy as np
import pyvista as pv
from matplotlib.image import imsave
from support import SCRATCH, run

FOLDER = SCRATCH / "first runs"


def setUpModule():
    FOLDER.mkdir()
    page = (Path(__file__).parents[2] / "docs/first-runs.md").read_text(encoding="utf-8")
    for text in re.findall(r"```toml\n(.*?)```", page, re.DOTALL):
        (FOLDER / text.split()[1]).write_text(text, encoding="utf-8")


class FirstRuns(unittest.TestCase):
    def test_a_mesh_gives_coefficients_and_a_report_and_a_wrong_unit_is_questioned(self):
        pv.Box((0, 900, -300, 300, 0, 400)).triangulate().save(FOLDER / "car.stl")
        results = run(FOLDER / "car.toml", "car", overrides={"tunnel.cells": 6, "run.steps": 8})
        self.assertIn("in millimetres", "".join(results.warnings))
        page = ct.report(results).read_text(encoding="utf-8")
        for text in ("too coarse to trust", f"{results['total.pitch.mean']:.5g}", "Surface pressure", "Growth of"):
            self.assertIn(text, page)
        self.assertNotIn("cannot be shown", page)

    def test_a_scan_of_a_duct_gives_its_permeability(self):
        np.pad(np.zeros((8, 8, 6), np.uint8), [(1, 1), (1, 1), (0, 0)], constant_values=255).tofile(FOLDER / "rock.raw")
        results = run(FOLDER / "rock.toml", "rock", overrides={"body.rock.voxels.size": [6, 10, 10]})
        # A square duct's mean velocity is 0.03514 of its side squared times the gradient over the viscosity.
        self.assertAlmostEqual(results["permeability"] / (0.64 * 0.03514 * 40e-6**2), 1, delta=0.03)

    def test_photographs_are_found_beside_the_scenario(self):
        (FOLDER / "photos").mkdir()
        imsave(FOLDER / "photos" / "été 1.jpg", np.random.default_rng(1).random((32, 32, 3)))
        results = run(FOLDER / "learn.toml", "learned", overrides={"learning.epochs": 1})
        self.assertEqual(Path(results.table("images")["file"][0]).name, "été 1.jpg")
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(SCRATCH)
        with self.assertRaisesRegex(ct.RunError, "is relative to the scenario file.*did you mean /.*first runs/photos"):
            run(FOLDER / "learn.toml", "learned", overrides={"input.path": "first runs/photos"})
