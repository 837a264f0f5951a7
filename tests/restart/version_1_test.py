"""Every release continues the checkpoints of format version 1. Never write the files in version-1/ anew.

Each NAME.h5 is step 31 of NAME.toml, and NAME.csv is the probe at the end of a straight run by the same release.
DIGESTS are those that the release gives for the flows' states in them.
"""

import csv

from runs import HERE, RestartTest, main

KEPT = HERE / "version-1"
INLET_SPEED = 0.04
DIGESTS = {
    "moments": "30723b195891aade2972a2af60753d0b",
    "populations": "d9a8e4d05d7d7d7cad8d5c588c76fa2c",
    "levels": "7f4af1d3e0dfafbaf90d8f2e4479642a",
}
# That release gave values for this point, though it lies in a body.
INSIDE = ("5", "3")


class Version1(RestartTest):
    def expect_the_stored_result(self, app, name, share=1e-11):
        results = self.results((app, (KEPT / f"{name}.toml").read_text()))
        results.start("--restart", KEPT / f"{name}.h5").expect(0, "going on from step 31")
        found = csv.DictReader(results.tables()["probe_line.csv"])
        stored = csv.DictReader((KEPT / f"{name}.csv").read_text().splitlines())
        for row, expected in zip(found, stored, strict=True):
            if (expected["x"], expected["y"]) == INSIDE and name != "heat":
                continue
            for column, value in expected.items():
                scale = max(abs(float(value)), INLET_SPEED)
                self.assertAlmostEqual(float(row[column]), float(value), delta=share * scale, msg=column)

    def test_the_states_are_restored_to_the_bit(self):
        for name, digest in DIGESTS.items():
            results = self.results(("coppice-flow", (KEPT / f"{name}.toml").read_text()), name)
            results.start("--restart", KEPT / f"{name}.h5", "run.steps=31").expect(0)
            self.assertEqual(results.summary()["digest"], digest, name)

    def test_moments(self):
        # Their rule for curved walls is not that release's, so the two runs part a little.
        self.expect_the_stored_result("coppice-flow", "moments", share=0.01)

    def test_populations(self):
        self.expect_the_stored_result("coppice-flow", "populations")

    def test_adaptive_levels(self):
        self.expect_the_stored_result("coppice-flow", "levels")

    def test_heat(self):
        self.expect_the_stored_result("coppice-heat", "heat")


if __name__ == "__main__":
    main()
