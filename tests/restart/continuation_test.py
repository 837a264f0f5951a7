"""A run that is stopped and continued, on other ranks and blocks, leaves what a straight run does."""

import csv
import shutil
import unittest

from cases import COUNTER, HEAT, HEATED_PIPE, TUNNEL, WAVE
from runs import AT_END, DEVICE, FOR_ONE_STEP, RestartTest, main

FP16 = "method.precision=fp16"
FP64 = "method.precision=fp64"
TRT = "method.collision=trt"


class OtherRanksAndBlocks(RestartTest):
    def expect_a_straight_run(self, case, *words, stop=101, later=()):
        straight = self.results(case, "straight")
        straight.run(*words)
        parts = self.results(case)
        end = parts.run(*words, f"run.steps={stop}", AT_END, "domain.block=[8,4,5]", ranks=3)["time"]
        parts.run(*words, "--restart", "domain.block=[7,12,4]", *later, ranks=2)

        # The first part has had a last state, which it shows to all once.
        found, expected = parts.everything(), straight.everything()
        for name in ("series", *straight.tables()):
            added = [row for row in found[name] if row not in expected[name]]
            self.assertLessEqual(len(added), 3 if name.startswith("probe") else 1, name)
            for row in added:
                self.assertIn(end, map(float, row[:1] if name == "series" else row.split(",")[:2]), name)
                found[name].remove(row)
        self.expect_same(found, expected)

    def test_moments(self):
        self.expect_a_straight_run(TUNNEL)

    def test_moments_with_heat_and_openings_in_fp64(self):
        self.expect_a_straight_run(HEATED_PIPE, FP64)

    def test_fp16_moments_in_another_storage(self):
        self.expect_a_straight_run(TUNNEL, FP16, later=["method.storage=compact"])

    def test_fp16_populations_with_heat_and_openings(self):
        self.expect_a_straight_run(HEATED_PIPE, TRT, FP16)

    def test_populations_at_an_odd_step(self):
        self.expect_a_straight_run(TUNNEL, TRT)

    def test_populations_at_an_even_step_in_fp64(self):
        self.expect_a_straight_run(TUNNEL, "method.collision=bgk", "method.lattice=D3Q27", FP64, stop=100)

    def test_populations_of_fluid_cells_with_heat_and_openings(self):
        self.expect_a_straight_run(HEATED_PIPE, TRT, "method.storage=fluid_cells")

    def test_populations_in_another_storage(self):
        self.expect_a_straight_run(TUNNEL, TRT, "method.storage=fluid_cells", later=["method.storage=all_cells"])

    def test_a_state_that_takes_several_writes(self):
        words = (FP64, "domain.max=[96,72,72]", "output.fields=[]", "run.steps=3")
        results, straight = self.results(TUNNEL), self.results(TUNNEL, "straight")
        results.run(*words, FOR_ONE_STEP)
        self.assertGreater(results.checkpoints()[0].stat().st_size, 32 << 20)
        results.run(*words, "--restart", "domain.block=[40,40,40]", ranks=2)
        straight.run(*words)
        self.expect_same(results.outcome(), straight.outcome())

    def test_a_level_that_ends_on_the_outflow(self):
        level = ("refine=[{level=1, box={min=[17,1,1], max=[20,3,3]}}]", "domain.block=[10,6,10]", "body=[]")
        for name, *words in (("moments",), ("populations", TRT)):
            with self.subTest(name):
                results, straight = self.results(TUNNEL, name), self.results(TUNNEL, f"straight {name}")
                results.run(*level, *words, "run.steps=61", AT_END, ranks=2)
                results.run(*level, *words, "run.steps=80", "--restart")
                straight.run(*level, *words, "run.steps=80")
                self.assertEqual(results.summary()["digest"], straight.summary()["digest"])

    def test_explicit_heat(self):
        self.expect_a_straight_run(HEAT)

    def test_implicit_heat(self):
        self.expect_a_straight_run(HEAT, "heat.scheme=implicit", "run.time_step=2")

    def test_wave(self):
        self.expect_a_straight_run(WAVE)

    def test_an_apps_own_state(self):
        self.expect_a_straight_run(COUNTER)
        self.assertEqual(
            self.results(COUNTER).summary()["fibonacci"], 280571172992510140037611932413038677189525 % 10**9
        )


class Endings(RestartTest):
    def test_a_restart_with_nothing_left_to_do_changes_nothing(self):
        for name, status, *words in (
            ("moments", "finished"),
            ("populations", "finished", TRT, "run.steps=91"),
            ("steady", "steady", "run.ramp=0", "run.steady=100"),
        ):
            with self.subTest(name):
                results = self.results(TUNNEL, name)
                self.assertEqual(results.run(*words, AT_END)["status"], status)
                before = results.everything()
                results.run(*words, "--restart", "domain.block=[8,4,5]")
                self.expect_same(results.everything(), before)
        self.assertEqual(results.run("run.ramp=0", "--restart")["steps"], 200)

    def test_defaults_hold_for_a_longer_run_and_averages_start_anew_only_later(self):
        case = (TUNNEL[0], TUNNEL[1].replace("average_from = 60", "").replace("reference_velocity = 0.05", ""))
        results = self.results(case)
        results.run("run.steps=2", AT_END)
        as_run = (results.folder / "scenario.toml").read_text()
        results.start("--restart", "run.average_from=0").expect(2, "run.average_from", "after the checkpoint")
        results.run("--restart")

        straight = self.results((case[0], as_run), "straight")
        straight.run("run.steps=200", "run.average_from=100", "output.checkpoint=false")
        self.expect_same(results.outcome(), straight.outcome())
        self.assertEqual(results.series()[-1], straight.series()[-1])

    def test_a_restart_into_another_folder_leaves_the_first_alone(self):
        first = self.results(HEAT, "first")
        first.run(FOR_ONE_STEP)
        before = first.files()
        second, straight = self.results(HEAT, "second"), self.results(HEAT, "straight")
        second.run("--restart", first.folder)
        straight.run()
        self.assertTrue(first.files() == before)
        self.expect_same(second.tables(), straight.tables())
        self.assertEqual(second.series(), straight.series()[1:])

    def test_the_scenario_as_run_restarts_and_an_edited_table_is_set_aside(self):
        results = self.results(TUNNEL)
        results.run(FOR_ONE_STEP)
        history = results.folder / "history.csv"
        edited = history.read_text().replace("\n0,", "\n9,")
        history.write_text(edited)
        results.scenario = results.folder / "scenario.toml"
        results.start("--restart", "run.wall_minutes=60").expect(0, "history.csv.superseded")
        self.assertEqual(history.with_suffix(".csv.superseded").read_text(), edited)

        straight = self.results(TUNNEL, "straight")
        straight.run()
        expected = straight.everything()
        del expected["history.csv"][1]
        self.expect_same(results.everything(), expected)

    @unittest.skipUnless(DEVICE == "gpu", "needs a GPU")
    def test_a_gpus_checkpoint_continues_on_a_cpu(self):
        for name, case, *words in (("moments", TUNNEL, FP64), ("populations", HEATED_PIPE, TRT, FP64), ("heat", HEAT)):
            with self.subTest(name):
                on_gpu, on_cpu = self.results(case, name), self.results(case, name + " on a CPU")
                on_gpu.run(*words, "run.steps=101", AT_END)
                shutil.copytree(on_gpu.folder, on_cpu.folder)
                on_gpu.run(*words, "--restart")
                self.assertEqual(on_cpu.run(*words, "--restart", device="cpu", ranks=2)["device"], "cpu")
                for table in ("history.csv", "probe_line.csv"):
                    rows = (list(csv.reader(results.tables()[table]))[1:] for results in (on_cpu, on_gpu))
                    for found, expected in zip(*rows, strict=True):
                        for a, b in zip(map(float, found), map(float, expected), strict=True):
                            self.assertAlmostEqual(a, b, delta=1e-10 * max(abs(b), 1))


class Summary(RestartTest):
    def test_gives_the_timing_the_traffic_and_the_imbalance(self):
        results = self.results(HEAT)
        # Three blocks in a row: one rank has two, and one face of 12 x 10 cells lies between the ranks.
        summary = results.run("domain.max=[24,12,10]", "domain.block=[8,12,10]", AT_END, ranks=2)
        self.assertAlmostEqual(summary["imbalance"], 4 / 3)
        self.assertEqual(summary["traffic"], {"messages_per_step": 1, "bytes_per_step": 12 * 10 * 8})
        self.assertEqual(
            set(summary["timing"]), {"setup", "step", "exchange", "observe", "output", "checkpoint", "regrid"}
        )
        for phase, seconds in summary["timing"].items():
            self.assertTrue(0 <= seconds["min"] <= seconds["mean"] <= seconds["max"], phase)
            self.assertEqual(seconds["max"] > 0, phase != "regrid", phase)
            self.assertAlmostEqual(seconds["mean"], (seconds["min"] + seconds["max"]) / 2)

        summary = self.results(HEAT, "alone").run()
        self.assertEqual((summary["imbalance"], summary["timing"]["checkpoint"]["max"]), (1, 0))
        self.assertEqual(summary["traffic"], {"messages_per_step": 0, "bytes_per_step": 0})


if __name__ == "__main__":
    main()
