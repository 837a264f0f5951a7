"""What utilities/scaling launches and computes. Scripts stand in for the launchers and the app."""

import importlib.util
import math
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

UTILITIES = Path(__file__).resolve().parents[2] / "utilities"
sys.path.insert(0, str(UTILITIES))

from scaling_study import growth, model  # noqa: E402
from validation.tables import read_columns  # noqa: E402

LAUNCHER = """
import os, subprocess, sys
ranks = int(sys.argv[2])
command = sys.argv[next(i for i, word in enumerate(sys.argv) if i > 0 and word.startswith("/")):]
for rank in range(ranks):
    variables = {"OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": os.environ.get("SIZE", str(ranks))}
    if status := subprocess.call(command, env=os.environ | variables):
        sys.exit(status)
"""

# A rank makes 10 MLUPS alone, and 8 with others.
APP = """
import json, os, pathlib, sys
ranks = int(os.environ.get("OMPI_COMM_WORLD_SIZE", 1))
if ranks == int(os.environ.get("FAIL_ON", 0)):
    sys.exit("error: out of memory")
folder = pathlib.Path(sys.argv[sys.argv.index("--output") + 1])
folder.mkdir(exist_ok=True)
(folder / "scenario.toml").write_text('#\\n[domain]\\nmax = [2, "H"]\\ncells = [8, 4]\\nmin = [1, 0]\\n\\n[run]\\n')
summary = {"status": "finished", "ranks": ranks, "steps": 5, "mlups": 10 if ranks == 1 else 8 * ranks}
summary["timing"] = {"step": {"min": 1, "mean": 2, "max": 4}, "novel": {"min": 0, "mean": ranks, "max": 9}}
(folder / "summary.json").write_text(json.dumps(summary | {"traffic": {"bytes_per_step": 12345678}}))
"""


class Command(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.output = self.folder / "my study"
        for name, text in {"mpirun": LAUNCHER, "srun": LAUNCHER, "app": APP}.items():
            (self.folder / name).write_text(f"#!{sys.executable}\n{text}")
            (self.folder / name).chmod(0o755)

    def study(self, mode, *options, **variables):
        command = [sys.executable, "-B", UTILITIES / "scaling", mode, self.folder / "app", "case.toml", *options]
        environment = os.environ | {"PATH": f"{self.folder}:{os.environ['PATH']}", **variables}
        command += ["--output", self.output]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def command_of(self, run):
        return (self.output / run / "log.txt").read_text().splitlines()[0]

    def test_weak_scaling_grows_the_domain_and_binds_the_independent_runs_alike(self):
        result = self.study("weak", "--ranks", "2", "1", "--independent", "--threads", "3")
        self.assertEqual(result.returncode, 0, result.stderr)
        columns = read_columns(self.output / "scaling.csv")
        self.assertEqual(columns["efficiency"], [1, 0.8])
        self.assertEqual(columns["independent_mlups"], [10, 20])
        self.assertEqual(columns["share_of_independent"], [1, 0.8])
        self.assertEqual(columns["novel_seconds"], [1, 2])
        self.assertIn("12345678", result.stdout)
        self.assertIn('domain.max=[2, "(0) + 2 * ((H) - (0))"]', self.command_of("ranks_2"))
        self.assertIn('domain.cells=["1 * (8)", "2 * (4)"]', self.command_of("ranks_2"))
        self.assertIn('domain.max=[2, "H"]', self.command_of("independent_2"))
        for run in ("ranks_2", "independent_2"):
            self.assertIn("mpirun -n 2 --bind-to core --map-by slot:PE=3", self.command_of(run))

    def test_strong_scaling_keeps_the_scenario(self):
        self.assertEqual(self.study("strong", "--ranks", "2", "4", "--launcher", "srun").returncode, 0)
        self.assertEqual(read_columns(self.output / "scaling.csv")["efficiency"], [1, 1])
        self.assertIn("srun -n 4 --cpus-per-task=1 --cpu-bind=cores", self.command_of("ranks_4"))
        self.assertNotIn("--set", self.command_of("ranks_4"))

    def test_any_key_can_grow(self):
        self.assertEqual(self.study("weak", "--ranks", "3", "--scale", "input.batch=4", "--repeats", "2").returncode, 0)
        self.assertIn("--set input.batch=12", self.command_of("ranks_3"))

    def test_a_failure_is_shown_and_keeps_the_earlier_rows(self):
        result = self.study("strong", "--ranks", "1", "2", FAIL_ON="2")
        self.assertEqual(result.returncode, 1)
        self.assertIn("out of memory", result.stderr)
        self.assertEqual(read_columns(self.output / "scaling.csv")["ranks"], [1])

    def test_moves_an_earlier_study_aside_unless_it_is_overwritten(self):
        self.study("strong", "--ranks", "1", "2")
        (self.output / "notes.txt").write_text("mine")
        self.study("strong", "--ranks", "4")
        self.study("strong", "--ranks", "8", "--overwrite")
        (aside,) = self.output.parent.glob(f"{self.output.name}.*")
        self.assertEqual(read_columns(aside / "scaling.csv")["ranks"], [1, 2])
        self.assertTrue((aside / "ranks_2" / "summary.json").exists())
        self.assertEqual(read_columns(self.output / "scaling.csv")["ranks"], [8])
        self.assertEqual((self.output / "notes.txt").read_text(), "mine")

    def test_notices_a_launcher_whose_ranks_do_not_meet(self):
        self.assertIn("ran on 1 of 2 ranks", self.study("strong", "--ranks", "2", SIZE="1").stderr)

    def test_leaves_a_folder_that_is_not_its_own(self):
        (self.output / "ranks_1").mkdir(parents=True)
        self.assertEqual(self.study("strong", "--ranks", "1").returncode, 2)

    @unittest.skipUnless(importlib.util.find_spec("matplotlib"), "needs Matplotlib")
    def test_draws_three_plots(self):
        self.study("weak", "--ranks", "1", "2", "--independent")
        self.assertEqual({file.stem for file in self.output.glob("*.png")}, {"speed", "efficiency", "phases"})


class Growth(unittest.TestCase):
    def test_factors_are_even_and_keep_to_their_axes(self):
        self.assertEqual(growth.factors_along(1024, range(3)), [8, 8, 16])
        self.assertEqual(growth.factors_along(12, [0, 1]), [4, 3, 1])
        for count in range(1, 100):
            self.assertEqual(math.prod(growth.factors_along(count, range(3))), count)


class Model(unittest.TestCase):
    MACHINE = model.Machine(1000, 10, 1e-4, 2e-4, 0.1, 1e4)

    def test_a_step_that_was_worked_out_on_paper(self):
        step = model.step_of(self.MACHINE, [10, 10, 10], [1, 1, 2])
        self.assertEqual((step.messages, step.bytes_sent), (1, 2000))
        self.assertAlmostEqual(step.efficiency(overlapped=False), 1 / (1 + 0.2 + 0.4 + 0.1 + 0.2))
        self.assertAlmostEqual(step.efficiency(overlapped=True), 1 / (1 + 0.2))

    def test_one_gpu_sends_nothing_and_many_have_26_neighbours(self):
        self.assertEqual(model.step_of(self.MACHINE, [10, 10, 10], [1, 1, 1]).efficiency(overlapped=False), 1)
        self.assertEqual(model.step_of(self.MACHINE, [10, 10, 10], [8, 8, 16]).messages, 26)

    def test_says_that_it_is_a_model(self):
        self.assertIn("not a measurement", model.projection(self.MACHINE, [1024], 512, 1024))


if __name__ == "__main__":
    unittest.main()
