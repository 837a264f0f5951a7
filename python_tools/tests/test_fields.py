import shutil
import unittest
from pathlib import Path

import coppice_tools as ct
import numpy as np
import pyvista as pv
from numpy.testing import assert_allclose, assert_array_equal
from support import (
    FORMULA,
    MARKUP,
    SCRATCH,
    channel,
    encoded,
    heated_channel,
    refined_channel,
    rod,
    run,
    viewed_channel,
)


def expect_close(found, expected):
    assert_allclose(found, expected, rtol=0, atol=1e-6 * np.abs(expected).max())


class Series(unittest.TestCase):
    def test_arrays_lie_where_the_scenario_put_them(self):
        scenario = rod() | {"initial": {"temperature": "x + 10 * y + 100 * z"}, "run": {"steps": 0}}
        scenario["domain"] = {"min": [-1, 2, 3], "max": [0, 2.75, 3.5], "spacing": 0.125, "block": [4, 4, 4]}
        results = run(scenario, "linear", overrides={"output.checkpoint": True}, ranks=2)
        z, y, x = np.mgrid[3.0625:3.5:0.125, 2.0625:2.75:0.125, -0.9375:0:0.125]
        expected = x + 10 * y + 100 * z
        for fields in (results.fields(), results.checkpoint()):
            assert_array_equal(fields["temperature"], expected)
            assert_array_equal(fields.array("temperature", y=2.3, x=(-0.8, -0.25)), expected[:, 2, 1:6])
            assert_array_equal(fields.centers(x=(-0.8, -0.25))[0], x[0, 0, 1:6])
            assert_array_equal(fields.mesh()["temperature"], fields.mesh().cell_centers().points @ [1, 10, 100])
            with self.assertRaisesRegex(ValueError, "z = 4 is not within 3 to 3.5"):
                fields.array("temperature", z=4)
            with self.assertRaisesRegex(KeyError, "only: temperature"):
                fields["heat"]

    def test_extracts_hold_their_part_of_the_whole(self):
        results = viewed_channel()
        whole = results.fields()["velocity"]
        assert_array_equal(results.fields(extract="box")["velocity"], whole[2:8, 4:12, 6:14])
        assert_array_equal(results.fields(extract=MARKUP)["velocity"], whole[::3, ::3, ::3])
        assert_array_equal(results.fields(extract="wall")["velocity"].squeeze(), whole[:, 1])
        assert_array_equal(results.fields(extract="floor")["velocity"].squeeze(), whole[1])
        assert_allclose(results.fields(extract=MARKUP).centers()[0], results.fields().centers()[0][::3])
        with self.assertRaisesRegex(KeyError, "no extract .*only: .*box, floor, wall"):
            results.fields(extract="flor")

    def test_levels_give_the_summarys_mean_and_the_leaves_of_vtk(self):
        for dimensions in (2, 3):
            results = refined_channel(dimensions)
            fields, finest = results.fields(), 4 - dimensions
            self.assertEqual(np.unique(fields.array("level", finest)).tolist(), list(range(finest + 1)))
            for level in range(finest + 1):
                velocity = fields.array("velocity", level)
                self.assertEqual(velocity.shape, (*(n << level for n in (12, 16, 56)[-dimensions:]), 3))
                expect_close(velocity.reshape(-1, 3).mean(0, float), results["mean_velocity"])
            x, y = np.meshgrid(*fields.centers(finest)[:2])
            z = 0.61 if dimensions == 3 else fields.mesh().center[2]
            points = pv.PolyData(np.column_stack([x.ravel(), y.ravel(), np.full(x.size, z)]))
            plane = fields.array("pressure", finest, z=z if dimensions == 3 else None)
            assert_array_equal(plane.ravel(), points.sample(fields.mesh().combine())["pressure"])

    def test_a_damaged_piece_is_an_error(self):
        folder = shutil.copytree(heated_channel().folder, SCRATCH / "damaged piece")
        piece = next(folder.glob("fields/*/piece_1_0.vti"))
        piece.write_bytes(piece.read_bytes()[:10000])
        with pv.vtk_verbosity("off"), self.assertRaisesRegex(ct.FileError, "damaged"):
            ct.Results(folder).fields()["temperature"]

    def test_tables_keep_names_and_digits(self):
        results = heated_channel()
        for name in (MARKUP, FORMULA):
            self.assertEqual(results.table()[f"{name}_fx"].iloc[-1], results[f"bodies.{name}.force.0"])
        self.assertEqual(results.table(f"probe_{MARKUP}")["x"].tolist(), [0.5] * 7)
        self.assertAlmostEqual(results.surface().area / (4 * np.pi * (0.12**2 + 0.1**2)), 1, delta=0.1)
        with self.assertRaisesRegex(KeyError, "did you mean .*kinetic_energy"):
            results["kinetic_enrgy"]


class Checkpoints(unittest.TestCase):
    def test_moments_and_heat_give_the_fields_that_the_solver_wrote(self):
        checkpoint, fields = heated_channel().checkpoint(), heated_channel().fields()
        self.assertEqual((checkpoint.step, checkpoint.time), (11, fields.time))
        self.assertEqual(checkpoint["moments"].shape, (12, 16, 24, 10))
        fluid = fields["solid"] == 0
        for name in ("velocity", "average_velocity"):
            expect_close(checkpoint[name], fields[name])
        for name in ("pressure", "average_pressure", "temperature"):
            expect_close(checkpoint[name][fluid], fields[name][fluid])

    def test_scalars_and_their_averages_do_too(self):
        scenario = channel(2)
        scenario["scalar"] = {"dye": {"diffusivity": 0.01, "initial": "2 + x"}}
        scenario["output"]["fields"] += ["dye", "average_dye"]
        results = run(scenario, "dyed")
        checkpoint, fields = results.checkpoint(), results.fields()
        fluid = fields["solid"] == 0
        for name in ("dye", "average_dye"):
            expect_close(checkpoint[name][fluid], fields[name][fluid])

    def test_the_pressure_has_the_level_of_the_faces(self):
        scenario = channel(2)
        scenario["domain"]["periodic"] = []
        scenario["boundary"] = {
            "x_min": {"type": "pressure", "pressure": "51 + 20 * t"},
            "x_max": {"type": "pressure", "pressure": 50},
        }
        scenario["output"]["fields"] += ["average_pressure"]
        results = run(scenario, "pressed")
        checkpoint, fields = results.checkpoint(), results.fields()
        fluid = fields["solid"] == 0
        for name in ("pressure", "average_pressure"):
            expect_close(checkpoint[name][fluid], fields[name][fluid])

    def test_refined_populations_do_too(self):
        for dimensions in (2, 3):
            results = refined_channel(dimensions)
            checkpoint, fields = results.checkpoint(), results.fields()
            for name, level in (("velocity", 0), ("pressure", 4 - dimensions)):
                fluid = fields.array("solid", level) == 0
                expect_close(checkpoint.array(name, level)[fluid], fields.array(name, level)[fluid])
            found, expected = (state.mesh().combine().integrate_data() for state in (checkpoint, fields))
            expect_close(found["velocity"], expected["velocity"])
            self.assertEqual(checkpoint.mesh().combine().n_cells, results["cells"])

    def test_of_sparse_coding_hold_the_code(self):
        code = np.load(encoded().folder / "code.npy")
        self.assertTrue(code.any())
        assert_array_equal(encoded().checkpoint()["layer2.activity"][:1], code)

    def test_of_the_first_version_open_whole(self):
        files = sorted((Path(__file__).parents[2] / "tests/restart/version-1").glob("*.h5"))
        rows = 0
        for checkpoint in map(ct.Checkpoint, files):
            self.assertTrue(checkpoint[checkpoint.names[0]].any())
            self.assertGreater(checkpoint.mesh().volume, 0)
            rows += sum(len(checkpoint.listed(name)) for name in checkpoint.lists)
        self.assertGreater(rows, 0)

    def test_damage_is_found(self):
        whole = heated_channel().checkpoint()
        data, file = bytearray(whole.file.read_bytes()), SCRATCH / "damaged.h5"
        data[data.index(whole["moments"][1, 1, 1].tobytes())] ^= 1
        for content, cause in ((data, "moments/values is damaged"), (data[:-100], "no whole"), (b"text", "no whole")):
            file.write_bytes(content)
            with self.assertRaisesRegex(ct.FileError, cause):
                ct.Checkpoint(file)["velocity"]
