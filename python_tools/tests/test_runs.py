import contextlib
import csv
import io
import math
import os
import shutil
import unittest
from pathlib import Path

import coppice_tools as ct
import numpy as np
from support import FORMULA, MARKUP, QUIETLY, SCRATCH, channel, heated_channel, rod, run


class Runs(unittest.TestCase):
    def test_the_scenario_as_run_gives_the_same_state_on_other_ranks(self):
        first = heated_channel()
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            again = run(first.folder / "scenario.toml", "again", progress=True)
        self.assertEqual((first["ranks"], again["ranks"], again["digest"]), (2, 1, first["digest"]))
        self.assertIn("finished after 11 steps", printed.getvalue())
        self.assertEqual(first["version"], ct.__version__)
        self.assertTrue(any(text.startswith('"run.steady" was not reached') for text in first.warnings), first.warnings)

    def test_a_dict_takes_numpy_and_paths_from_the_current_folder(self):
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(SCRATCH)
        np.eye(4, dtype=np.uint8).tofile("größe 4.raw")
        voxels = {"file": "größe 4.raw", "size": np.array([4, 4]), "solid": [np.uint8(1)], "spacing": 0.1}
        scenario = {"fluid": {"viscosity": 1}, "body": [{"name": "rock", "voxels": voxels}], "run": {"steps": 1}}
        results = run(scenario, "voxels", overrides={"body.rock.voxels": voxels | {"solid": (0,)}})
        self.assertEqual(results["fluid_cells"], 4)

    def test_bad_input_gives_the_apps_message(self):
        with self.assertRaisesRegex(ct.RunError, '^unknown key "fluid.densty"; did you mean') as caught:
            run(channel(2) | {"fluid": {"viscosity": 1, "densty": 1}}, "bad")
        self.assertEqual(caught.exception.status, 2)
        with self.assertRaisesRegex(FileNotFoundError, "COPPICE_BIN"):
            run(rod(), "bad", app="no-such-app")

    def test_ctrl_c_stops_at_a_checkpoint_that_goes_on(self):
        def interrupt(step, steps):
            self.assertTrue(0 < step < steps == 10**9)
            raise KeyboardInterrupt

        scenario = rod() | {"run": {"steps": 10**9}}
        with self.assertRaises(KeyboardInterrupt):
            run(scenario, "stopped", progress=interrupt)
        stopped = ct.Results(SCRATCH / "stopped")
        self.assertEqual((stopped.status, stopped.checkpoint().step), ("interrupted", stopped["steps"]))
        self.assertIn("stopped at a checkpoint", ct.report(stopped).read_text())
        steps = stopped["steps"] + 2
        self.assertEqual(run(scenario, "stopped", overrides={"run.steps": steps}, restart=True)["steps"], steps)


class Studies(unittest.TestCase):
    def test_a_sweep_outlasts_failures_and_takes_any_text(self):
        folder = SCRATCH / "sweep" / "study"
        values = ["../../../out", FORMULA, MARKUP, "-2", "1/(x - 0.0625)"]
        done = ct.sweep(rod(), {"initial.temperature": values}, folder, **QUIETLY)
        self.assertEqual(done.table["status"].tolist()[:4], ["failed", "failed", "failed", "finished"])
        self.assertEqual(done.table["digest"][3], done.results[3]["digest"])
        self.assertEqual(list(folder.parent.iterdir()), [folder])
        self.assertEqual({log.parent.parent for log in folder.rglob("log.txt")}, {folder})
        with (folder / "sweep.csv").open(newline="") as stream:
            column = [row["initial.temperature"] for row in csv.DictReader(stream)]
        self.assertEqual(column[:4], ["../../../out", "'=1+1", MARKUP, "'-2"])
        self.assertIn("<th>a&lt;b&gt;&amp;&quot;c,d</th><td>failed</td>", ct.report(done).read_text())

    def test_a_stopped_sweep_goes_on(self):
        def sweep(folder, steps, **options):
            values = {"heat.diffusivity": [0.5, 1]}
            overrides = {"run.steps": steps, "output.checkpoint": True}
            return ct.sweep(rod(), values, SCRATCH / folder, overrides=overrides, **QUIETLY, **options)

        first = sweep("stopped sweep", 3)
        shutil.rmtree(first.results[1].folder)
        resumed = sweep("stopped sweep", 7, restart=True)
        self.assertEqual(resumed.table["digest"].tolist(), sweep("straight sweep", 7).table["digest"].tolist())
        self.assertEqual(["--restart" in (r.folder / "log.txt").read_text() for r in resumed.results], [True, False])

    def test_an_earlier_sweep_is_moved_aside_whole_unless_it_is_overwritten(self):
        folder = SCRATCH / "twice" / "study"

        def sweep(steps, **options):
            overrides = {"run.steps": steps, "output.checkpoint": True}
            return ct.sweep(rod(), {"heat.diffusivity": [0.5]}, folder, overrides=overrides, **QUIETLY, **options)

        first = sweep(3)
        ct.report(first)
        (folder / "notes.txt").write_text("mine")
        table = (folder / "sweep.csv").read_bytes()
        sweep(5)
        aside = folder.with_name("study.1")
        self.assertEqual((aside / "sweep.csv").read_bytes(), table)
        self.assertEqual(ct.Results(aside / first.table["folder"][0])["steps"], 3)
        self.assertTrue((aside / "report.html").exists())
        self.assertEqual(sweep(7, overwrite=True).table["steps"].tolist(), [7])
        self.assertEqual(sorted(entry.name for entry in folder.parent.iterdir()), ["study", "study.1"])
        self.assertEqual({entry.name for entry in folder.iterdir()}, {"notes.txt", "sweep.csv", *first.table["folder"]})

    def test_the_users_files_stay_and_a_report_moves_with_its_results(self):
        folder = SCRATCH / "shared" / "rod"
        folder.mkdir(parents=True)
        for name in ("log.txt", "sweep.csv", "report.html"):
            (folder / name).write_text("mine")
        results = ct.run(rod(), folder, overrides={"run.steps": 3}, **QUIETLY)
        with self.assertRaisesRegex(FileExistsError, "sweep.csv"):
            ct.sweep(rod(), {"heat.diffusivity": [0.5]}, folder, **QUIETLY)
        with self.assertRaisesRegex(FileExistsError, "report.html"):
            ct.report(results)
        self.assertEqual({(folder / name).read_text() for name in ("log.txt", "sweep.csv", "report.html")}, {"mine"})
        (folder / "report.html").unlink()
        page = ct.report(results).read_text()
        ct.run(rod(), folder, overrides={"run.steps": 4}, **QUIETLY)
        self.assertEqual((folder.with_name("rod.1") / "report.html").read_text(), page)
        self.assertFalse((folder / "report.html").exists())

    def test_a_grid_study_brackets_the_exact_value(self):
        spacings = np.array([1 / 8, 1 / 12, 1 / 20])
        values = {"domain.spacing": spacings, "run.time_step": 0.05 * spacings**2}
        study = ct.grid_study(rod(), values, SCRATCH / "grids", "max_temperature", **QUIETLY)
        estimate, exact = study.estimate, math.exp(-0.05 * math.pi**2)
        self.assertEqual((estimate.behaviour, estimate.notes), ("monotonic", ()))
        self.assertTrue(estimate.error / 2 < abs(estimate.value - exact) < estimate.error)
        self.assertLess(abs(estimate.extrapolated - exact), estimate.error / 20)
        self.assertIn(f"max_temperature = {estimate}", ct.report(study).read_text())


class Estimates(unittest.TestCase):
    def test_a_power_law_is_recovered_on_uneven_grids(self):
        for order, safety in ((0.7, 3), (2, 1.25)):
            estimate = ct.estimate_error([0.3, 0.1, 0.8, 0.2], [5 - h**order for h in (0.3, 0.1, 0.8, 0.2)])
            self.assertAlmostEqual(estimate.order, order, 10)
            self.assertAlmostEqual(estimate.extrapolated, 5, 10)
            self.assertAlmostEqual(estimate.error, safety * 0.1**order, 10)

    def test_values_that_do_not_converge_are_not_extrapolated(self):
        for values, behaviour, error in (([1, 3, 2], "oscillatory", 6), ([1, 3, 4], "divergent", None)):
            estimate = ct.estimate_error([1, 2, 4], values)
            self.assertEqual((estimate.behaviour, estimate.error, estimate.extrapolated), (behaviour, error, None))
            self.assertIn("do not converge", str(estimate))
        self.assertIn("two of them are equal", str(ct.estimate_error([1, 2, 4], [2, 2, 5])))

    def test_too_little_evidence_is_named(self):
        self.assertEqual(ct.estimate_error([1, 2], [1, 4]).behaviour, "assumed")
        self.assertEqual(ct.estimate_error([1, 2, 4], [7, 7, 7]).behaviour, "unchanged")
        for spacings, values in (([1], [1]), ([1, 1, 2], [1, 2, 3]), ([1, 2], [1, math.nan])):
            self.assertRaises(ValueError, ct.estimate_error, spacings, values)
