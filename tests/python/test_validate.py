"""How utilities/validate judges and reports. A script stands in for the solver, so that results can be wrong."""

import math
import os
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

UTILITIES = Path(__file__).resolve().parents[2] / "utilities"
sys.path.insert(0, str(UTILITIES))

from validation import findings, numerics, results, sphere_mesh  # noqa: E402

# Answers the channel with a parabola that is ERROR too high, after DELAY seconds, and diverges on all else.
SOLVER = """
import json, os, pathlib, sys, time
if not sys.argv[1].endswith("channel.toml"):
    sys.exit(3)
time.sleep(float(os.environ.get("DELAY", 0)))
folder = pathlib.Path(sys.argv[sys.argv.index("--output") + 1])
(folder / "summary.json").write_text(json.dumps({"cells": 64, "steps": 1, "setup_seconds": 0}))
rows = [f"{y},{0.4 * y * (1 - y) + float(os.environ.get('ERROR', 0)) * (y == 0.5)}" for y in (0.25, 0.5)]
(folder / "probe_across.csv").write_text("\\n".join(["y,ux", *rows]))
"""


class Command(unittest.TestCase):
    def validate(self, *arguments: str, **environment: str) -> tuple[int, str, list[results.Result]]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            solver = folder / "solver"
            solver.write_text(f"#!{sys.executable}{SOLVER}")
            solver.chmod(0o755)
            ended = subprocess.run(
                [sys.executable, UTILITIES / "validate", "--program", solver, "--output", folder, *arguments],
                env=os.environ | {"COPPICE_TEST_DATA": name} | environment,
                capture_output=True,
                text=True,
            )
            return ended.returncode, ended.stdout + ended.stderr, results.load(folder.glob("results.json"))

    def test_a_right_answer_passes_and_a_missing_file_is_named(self) -> None:
        status, text, (channel, cavity) = self.validate("channel", "cavity")
        self.assertEqual(status, 0, text)
        self.assertEqual([row.verdict for row in channel.rows], ["pass"] * 3)
        self.assertIn("ghia1982_u.csv", cavity.skipped)
        self.assertIn(cavity.skipped, text)

    def test_a_wrong_answer_misses(self) -> None:
        for error in ("2e-11", "-2e-11", "nan"):
            status, text, (channel,) = self.validate("channel", ERROR=error)
            self.assertEqual(status, 1, text)
            self.assertEqual([row.verdict for row in channel.rows], ["MISS"] * 3)

    def test_goes_on_after_a_failure(self) -> None:
        status, _, (plate, channel) = self.validate("flat_plate", "channel", "--jobs", "1")
        self.assertEqual(status, 1)
        self.assertIn("exit status 3", plate.failure)
        self.assertTrue(channel.rows and channel.is_sound())

    def test_the_time_limit_fails_what_it_cuts_off(self) -> None:
        status, _, (channel,) = self.validate("channel", "--jobs", "1", "--time-limit", "1", DELAY="60")
        self.assertEqual(status, 1)
        self.assertIn("within the time limit", channel.failure)

    def test_an_unknown_case_is_refused(self) -> None:
        status, text, _ = self.validate("chanel")
        self.assertEqual(status, 2)
        self.assertIn("there is no case chanel", text)


class Parts(unittest.TestCase):
    def test_an_interval_widens_at_both_ends(self) -> None:
        values = (0.98, 0.995, 2.01, 2.03, math.nan)
        verdicts = [findings.inside("", value, (1, 2), 0.01).verdict for value in values]
        self.assertEqual(verdicts, ["MISS", "pass", "pass", "MISS", "MISS"])

    def test_a_mean_weighs_uneven_samples(self) -> None:
        self.assertAlmostEqual(numerics.mean_between([0, 1, 1.1, 4], [0, 2, 2.2, 8], 0.5, 3), 3.5)

    def test_the_sphere_is_closed_and_round(self) -> None:
        triangles = sphere_mesh.sphere_triangles()
        edges = Counter((corners[i - 1], corners[i]) for corners in triangles for i in range(3))
        self.assertTrue(all(count == 1 == edges[end, start] for (start, end), count in edges.items()))
        volume = sum(a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2]) for a, b, c in triangles for i in range(3)) / 6
        self.assertAlmostEqual(volume / (math.pi / 6), 0.9996, delta=1e-4)
