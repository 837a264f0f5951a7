"""Bad checkpoints, full disks and awkward folders."""

import contextlib
import os
import random
import resource
import signal
import struct
import subprocess
from pathlib import Path

from cases import HEAT, TUNNEL
from runs import AT_END, AT_EVERY_STEP, ENDLESS, FOR_ONE_STEP, HERE, RestartTest, main


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 0x10]) + content[place + 1 :]


def fill(disk, spare_pages):
    (disk / "ballast").unlink(missing_ok=True)
    space = os.statvfs(disk)
    (disk / "ballast").write_bytes(bytes((space.f_bavail - spare_pages) * space.f_frsize))


class BadCheckpoints(RestartTest):
    def setUp(self):
        super().setUp()
        self.flow = self.results(TUNNEL)
        self.flow.run("run.steps=20", AT_END)
        self.flow.run("run.steps=40", AT_END, "--restart")
        self.earlier, self.newest = self.flow.checkpoints()
        self.whole = self.newest.read_bytes()

    def expect_refusal(self, cause, *words, results=None, ranks=1):
        before = self.flow.files()
        run = (results or self.flow).start("--restart", *words, ranks=ranks)
        run.expect(2, cause, self.newest, f"The one before it is {self.earlier}")
        self.assertTrue(self.flow.files() == before)

    def test_are_refused_with_the_cause_and_the_one_before_goes_on(self):
        history_mark = struct.pack("d", (self.flow.folder / "history.csv").stat().st_size)
        for cause, content, ranks in (
            ("is truncated: it is empty", b"", 1),
            ("is truncated", self.whole[:-1], 2),
            ("is truncated", self.whole[:5000], 1),
            ("not an HDF5 file", b"step,time\n" * 100, 1),
            ("is an HDF5 file, but no checkpoint", (HERE / "strangers" / "foreign.h5").read_bytes(), 1),
            ("format version 1000", (HERE / "strangers" / "newer.h5").read_bytes(), 1),
            ('"moments" fails its checksum', flipped(self.whole, 40000), 2),
            ('history.csv" fails its checksum', flipped(self.whole, self.whole.index(history_mark)), 1),
            ('scenario" fails its checksum', flipped(self.whole, self.whole.index(b"viscosity")), 1),
        ):
            with self.subTest(cause):
                self.newest.write_bytes(content)
                self.expect_refusal(cause, ranks=ranks)

        self.flow.run("--restart", self.earlier)
        self.assertEqual(self.newest.with_suffix(".h5.superseded").read_bytes(), content)
        straight = self.results(TUNNEL, "straight")
        self.assertEqual(self.flow.summary()["digest"], straight.run()["digest"])
        self.assertEqual(self.flow.tables()["history.csv"], straight.tables()["history.csv"])

    def test_seeded_flips_are_refused_or_harmless(self):
        """damage/ goes through the whole of a smaller file."""
        digest = self.flow.summary()["digest"]
        for place in random.Random(6).sample(range(len(self.whole)), 6):
            self.newest.write_bytes(flipped(self.whole, place))
            before = self.flow.files()
            run = self.flow.start("--restart", "run.steps=40")
            output = run.wait()
            if run.process.returncode == 0:
                self.assertEqual(self.flow.summary()["digest"], digest)
            else:
                self.assertEqual((run.process.returncode, "is damaged" in output), (2, True), output)
                self.assertTrue(self.flow.files() == before)

    def test_of_another_scenario_are_refused(self):
        self.expect_refusal('"fluid.viscosity" was 0.02 and is now 0.03', "fluid.viscosity=0.03", ranks=2)
        self.expect_refusal("method.precision", "method.precision=fp64")
        self.expect_refusal("body.ball.sphere.radius", "body.ball.sphere.radius=2")
        self.expect_refusal("make it longer", "run.steps=39")
        self.expect_refusal("does not match", self.newest, results=self.results(HEAT, "heat"))

    def test_of_a_body_whose_file_has_changed_are_refused(self):
        body = """body=[{voxels={file="rock.raw", size=[20, 12, 10], solid=[1]}}]"""
        results = self.results(TUNNEL, "rock")
        (self.scratch / "rock.raw").write_bytes(bytes(1010) + b"\1" + bytes(1389))
        results.run(body, FOR_ONE_STEP)
        (self.scratch / "rock.raw").write_bytes(bytes(1010) + b"\1\1" + bytes(1388))
        results.start(body, "--restart").expect(2, "does not match", "rock.raw")

    def test_no_other_run_overwrites_them(self):
        other = self.results(TUNNEL, "other")
        other.start("--restart").expect(2, "finds no checkpoint")
        other.run(FOR_ONE_STEP)
        before = self.newest.read_bytes()
        self.flow.start("--restart", other.folder, ranks=2).expect(0, "the earlier results are now in")
        self.assertTrue((Path(f"{self.flow.folder}.1") / self.newest.name).read_bytes() == before)


class FailedWrites(RestartTest):
    """A first run leaves results, and the writes of its restart fail."""

    QUIET = ("output.every_steps=100000000", "output.history_every=1e9", "probe.line.every_steps=100000000")
    ROWS = (*QUIET, "output.history_every=1")
    STATES = (*QUIET, "output.every_steps=1")

    def begin(self, name):
        results = self.results(HEAT, name)
        results.run("run.steps=40", AT_END)
        self.earlier = results.checkpoints()[0].read_bytes(), results.tables(), results.series()
        return results

    def expect_earlier_results_whole(self, results):
        checkpoint, tables, series = self.earlier
        self.assertEqual([file.read_bytes() for file in results.checkpoints()], [checkpoint])
        self.assertEqual(results.partial_checkpoints(), [])
        self.assertEqual(results.series()[: len(series)], series)
        for name, rows in results.tables().items():
            self.assertEqual(rows[: len(tables[name])], tables[name])
            self.assertTrue((results.folder / name).read_text().endswith("\n"), name)

    def test_a_limit_on_a_files_size(self):
        results = self.begin("results")
        for ranks, limited, words, file in (
            (1, 0, self.QUIET, "checkpoint_"),
            (2, 0, self.QUIET, "checkpoint_"),
            (2, 1, self.QUIET, "checkpoint_"),
            (1, 0, self.ROWS, "history.csv"),
            (2, 1, self.STATES, "fields"),
        ):
            with self.subTest(ranks=ranks, limited=limited, file=file):
                (copy := results.folder / "scenario.toml").unlink()
                run = results.start("--restart", ENDLESS, "domain.block=[10,12,10]", *words, ranks=ranks)
                # Only now, as MPI needs larger files to start.
                run.wait_until(copy.exists)
                resource.prlimit(run.ranks()[limited], resource.RLIMIT_FSIZE, (6000, 6000))
                if file == "checkpoint_":
                    run.send(signal.SIGUSR1)
                run.expect(1, f"cannot write {results.folder / file}", "File too large")
                self.expect_earlier_results_whole(results)

    def mount(self, options):
        """A disk that only this test sees, and that ends with it."""
        (point := self.scratch / "disk").mkdir()
        script = 'mount -t tmpfs -o "$0" tmpfs "$1" && echo up && cat'
        command = ["unshare", "--mount", *["--map-root-user"] * (os.getuid() != 0), "sh", "-c", script, options, point]
        holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.addCleanup(holder.communicate)
        if holder.stdout.readline() != "up\n":
            self.skipTest("may not mount a tmpfs")
        return Path(f"/proc/{holder.pid}/root{point}")

    def test_a_full_disk(self):
        disk = self.mount("size=1m")
        results = self.begin(disk / "results")
        for words, file in (
            ((*self.QUIET, AT_EVERY_STEP), "checkpoint_"),
            (self.STATES, "fields"),
            (self.ROWS, "history"),
        ):
            for ranks in (2, 1):
                with self.subTest(ranks=ranks, file=file):
                    fill(disk, spare_pages=5)
                    run = results.start("--restart", ENDLESS, *words, ranks=ranks)
                    run.expect(1, f"cannot write {results.folder / file}", "No space left on device")
                    self.expect_earlier_results_whole(results)
        (disk / "ballast").unlink()
        self.assertEqual(results.run("--restart")["digest"], self.results(HEAT, "straight").run()["digest"])

    def test_a_disk_that_fills_inside_a_checkpoint(self):
        disk = self.mount("size=32m")
        words = (ENDLESS, "domain.max=[96,96,96]", "output.fields=[]", "output.history_every=1e9")
        results = self.results(HEAT, disk / "results")

        def has_headers_and_few_values():
            with contextlib.suppress(FileNotFoundError):
                sizes = map(os.stat, results.partial_checkpoints())
                return any(size.st_size > 8 * 96**3 > 1000 * size.st_blocks for size in sizes)

        results.run(*words, FOR_ONE_STEP)
        for ranks in (1, 2):
            run = results.start(*words, "--restart", AT_EVERY_STEP, ranks=ranks)
            run.freeze_when(has_headers_and_few_values)
            before = [file.read_bytes() for file in results.checkpoints()]
            fill(disk, spare_pages=5)
            run.send(signal.SIGCONT)
            run.expect(1, f"cannot write {results.folder}/checkpoint_", "No space left on device")
            self.assertTrue([file.read_bytes() for file in results.checkpoints()] == before)
            self.assertEqual(results.partial_checkpoints(), [])
            (disk / "ballast").unlink()

    def test_an_unwritable_folder_is_found_before_the_first_step(self):
        results = self.results(HEAT, self.mount("ro") / "results")
        results.start(ENDLESS, ranks=2).expect(2, "cannot write the results", "Read-only file system")


class Paths(RestartTest):
    def test_may_be_long_and_hold_spaces_accents_and_colons(self):
        digest = self.results(HEAT, "straight").run()["digest"]
        # Open MPI has two layers for files: its own, and ROMIO.
        for name, settings in (("nfs: é 12:30", {"OMPI_MCA_io": "^ompio"}), ("ufs:ü x", {}), ("long" * 62, {})):
            with self.subTest(name):
                results = self.results(HEAT, name)
                results.run(FOR_ONE_STEP, ranks=2, **settings)
                self.assertEqual(results.run("--restart")["digest"], digest)
                self.assertEqual(len(results.series()), 6)


if __name__ == "__main__":
    main()
