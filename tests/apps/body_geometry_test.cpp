#include <array>
#include <cmath>
#include <numbers>
#include <sstream>

#include "../geometry/test_shapes.hpp"
#include "flow_runner.hpp"
#include "support/random.hpp"

// Bodies, walls and levels are where a person would see them.
namespace coppice::test {
namespace {

template <class... Parts>
std::string spelled(const Parts&... parts) {
  std::ostringstream text;
  text.precision(17);
  (text << ... << parts);
  return text.str();
}

std::string listOf(const Point& point) { return spelled('[', point.x, ", ", point.y, ", ", point.z, ']'); }

std::string objOf(const TriangleMesh& mesh) {
  std::string text;
  for (const Point& vertex : mesh.vertices) text += spelled("v ", vertex.x, ' ', vertex.y, ' ', vertex.z, '\n');
  for (const auto& [a, b, c] : mesh.triangles) text += spelled("f ", a + 1, ' ', b + 1, ' ', c + 1, '\n');
  return text;
}

/// Without its two faces across an axis.
TriangleMesh openBox(const BoundingBox& box, std::ptrdiff_t axis) {
  TriangleMesh mesh = boxMesh(box);
  mesh.triangles.erase(mesh.triangles.begin() + 4 * axis, mesh.triangles.begin() + 4 * axis + 4);
  return mesh;
}

class BodyGeometry : public FlowTest {
 protected:
  static constexpr const char* cubeOfFluid = R"(
    domain = { max = [1, 1, 1], spacing = 0.0625, periodic = ["x", "y", "z"] }
    fluid = { viscosity = 0.05, acceleration = [0.02, 0.01, 0.005] }
    method = { time_step = 0.01, precision = "fp64" }
    run = { steps = 12 }
    output = { fields = [] }
  )";
  static constexpr const char* flatTunnel = R"(
    domain = { min = [-2, -1.6], max = [4.4, 1.6], spacing = 0.1 }
    fluid = { viscosity = 0.1 }
    boundary.x_min = { type = "velocity", velocity = [1, 0] }
    boundary.x_max = { type = "outflow" }
    run = { steps = 60 }
    output = { fields = [] }
  )";

  static void expectSameLoads(const AppRun& run, const AppRun& reference, double tolerance) {
    const double force = std::hypot(reference.number("/bodies/b/force/0"), reference.number("/bodies/b/force/1"));
    ASSERT_GT(force, 0);
    EXPECT_NEAR(run.number("/bodies/b/volume"), reference.number("/bodies/b/volume"), 1e-9);
    for (const char* load : {"force/0", "force/1", "force/2", "torque/0", "torque/1", "torque/2"}) {
      const std::string key = std::string("/bodies/b/") + load;
      EXPECT_NEAR(run.number(key), reference.number(key), tolerance * force) << key;
    }
  }

  static double referenceArea(const AppRun& run) {
    const std::string text = run.file("scenario.toml");
    return std::stod(text.substr(text.find('=', text.find("reference_area")) + 1));
  }
};

TEST_F(BodyGeometry, AShiftAlongPeriodicAxesChangesNoResult) {
  Random random(31);
  scratch.write("ring.obj", objOf(torusMesh(0.27, 0.11, 10)));
  scratch.write("pipe.obj", objOf(openBox({{-0.5, -0.3, -0.27}, {0.5, 0.33, 0.3}}, 0)));
  std::string grains;
  for (int i = 0; i < 125; ++i) grains += random.coin() ? '\1' : '\0';
  scratch.write("grains.raw", grains);
  for (int kind = 0; kind < 9; ++kind) {
    const std::string tilt = "\nrotate = " + listOf(random.cell(0, 90).as<double>());
    const std::array<std::string, 9> shapes{
        spelled("sphere = { center = [0, 0, 0], radius = ", random.real(0.15, 0.4), " }"),
        "sphere = { center = [0, 0, 0], radius = 0.6 }",
        "box = { min = [-0.3, -0.2, -0.1], max = [0.3, 0.2, 0.1] }" + tilt,
        "box = { min = [-0.7, -0.11, -0.7], max = [0.7, 0.1, 0.7] }",
        "cylinder = { center = [0, 0, 0], radius = 0.23, axis = 'z' }",
        "mesh = 'ring.obj'" + tilt,
        "mesh = 'pipe.obj'\ninside = 'fluid'",
        "voxels = { file = 'grains.raw', size = [5, 5, 5], solid = [1], spacing = 0.0625 }",
        "cylinder = { center = [0, 0, 0], radius = 0.17, axis = 'x' }\nrotate = [0, 0, 45]"};
    SCOPED_TRACE(shapes.at(kind));
    const Point place = kind == 7 ? Point{0.25, 0.25, 0.25} : Point{0.5, 0.5 + random.real(0, 0.05), 0.5};
    const auto runAt = [&](const Point& at) {
      const std::string spin = kind == 0 ? "\nspin = { axis = 'y', rate = 0.1, center = " + listOf(at) + " }" : "";
      return runToEnd(
          spelled(cubeOfFluid, "[[body]]\nname = 'b'\n", shapes.at(kind), "\ntranslate = ", listOf(at), spin));
    };
    const AppRun reference = runAt(place);
    const AppRun shifted = runAt(place + random.cell(6, 11).as<double>() * 0.0625);
    expectSameLoads(shifted, reference, 1e-5);
    EXPECT_NEAR(shifted.number("/kinetic_energy") / reference.number("/kinetic_energy"), 1, 1e-5);
    EXPECT_NEAR(referenceArea(shifted) / referenceArea(reference), 1, 2e-3);
  }
}

TEST_F(BodyGeometry, ASheetStillBlocksTheFlowInAPeriodicFace) {
  scratch.write("plate.obj",
                objOf({{{0, 0.3, 0.3}, {0, 0.7, 0.3}, {0, 0.7, 0.7}, {0, 0.3, 0.7}}, {{0, 1, 2}, {0, 2, 3}}}));
  const std::string plate = spelled(cubeOfFluid, "[[body]]\nname = 'b'\nmesh = 'plate.obj'\n");
  const AppRun reference = runToEnd(plate + "translate = [0.5, 0, 0]");
  expectSameLoads(runToEnd(plate), reference, 2e-3);
  expectSameLoads(runToEnd(plate + "translate = [1, 0, 0]"), reference, 2e-3);
}

TEST_F(BodyGeometry, ListedImagesOfABodyEachKeepTheirPart) {
  const std::string sphere = "[[body]]\nsphere = { radius = 0.3, center = ";
  const AppRun halves = runToEnd(spelled(cubeOfFluid, sphere, "[0.5, 0, 0.5] }\n", sphere, "[0.5, 1, 0.5] }"));
  const AppRun whole = runToEnd(spelled(cubeOfFluid, sphere, "[0.5, 0, 0.5] }"));
  EXPECT_EQ(2 * halves.number("/bodies/body2/volume"), whole.number("/bodies/body1/volume"));
}

TEST_F(BodyGeometry, AWrappedMeshIsTheSameInAnyBlocks) {
  scratch.write("ring.obj", objOf(torusMesh(0.27, 0.11, 10)));
  expectSameInAnyBlocks(spelled(cubeOfFluid, "[[body]]\nmesh = 'ring.obj'\ntranslate = [0.1, 0.93, 0.02]"), {},
                        {"[5, 16, 7]", "[8, 4, 16]"});
}

TEST_F(BodyGeometry, ATiltedCylinderWrapsWhole) {
  const std::string fibre = spelled(cubeOfFluid, R"([[body]]
    name = "b"
    cylinder = { center = [0, 0, 0], radius = 0.2, axis = "x" }
    rotate = [0, 0, 45]
    translate = [0.1, 0.3, 0.9])");
  const double volume = std::numbers::pi * 0.04 * std::numbers::sqrt2;
  for (const char* periodic : {"domain.periodic=['x','y','z']", "domain.periodic=['x','z']"}) {
    const AppRun run = runToEnd(fibre, set({periodic, "domain.spacing=0.025", "run.steps=1"}));
    EXPECT_NEAR(run.number("/bodies/b/volume"), volume, 0.02 * volume) << periodic;
  }
}

TEST_F(BodyGeometry, WallsStayWhereTheyWerePut) {
  const AppRun run = runToEnd(R"(
    domain = { max = [0.46, 0.92], spacing = 0.036, periodic = ["x"] }
    fluid = { viscosity = 0.1, acceleration = [0.001, 0] }
    run = { time = 12 }
    output = { fields = [] }
  )");
  EXPECT_NEAR(run.number("/mass"), 0.46 * 0.92, 1e-5);
  EXPECT_NEAR(run.number("/mean_velocity/0") / (0.001 * 0.92 * 0.92 / 1.2), 1, 0.01);
}

TEST_F(BodyGeometry, WindBlowsThroughADuctThatIsMeasuredByItsOutline) {
  scratch.write("duct.obj", objOf(openBox({{0.7, 0.5, 0.55}, {1.3, 1.2, 1.05}}, 1)));
  const AppRun run = runToEnd(R"(
    domain = { max = [2, 2, 1.6], spacing = 0.1 }
    fluid = { viscosity = 0.01, velocity = [0, 1, 0] }
    boundary.y_min = { type = "velocity", velocity = [0, 1, 0] }
    boundary.y_max = { type = "outflow" }
    body = [{ name = "b", mesh = "duct.obj" }]
    probe = [{ name = "p", points = [[1, 0.9, 0.8]] }]
    run = { steps = 100 }
    output = { fields = [] }
  )");
  EXPECT_EQ(run.number("/bodies/b/volume"), 0);
  EXPECT_GT(run.columns("probe_p.csv").at("uy").back(), 0.8);
  EXPECT_NEAR(referenceArea(run), 0.6 * 0.5, 1e-9);
}

TEST_F(BodyGeometry, ASlopeOnAMapIsGroundAsItIsAtTheOrigin) {
  const auto runAt = [&](const Point& corner) {
    TriangleMesh slope{{{0, 0, 0.31}, {2.1, 0, 0.31}, {2.1, 1.2, 0.91}, {0, 1.2, 0.91}}, {{0, 1, 2}, {0, 2, 3}}};
    for (Point& vertex : slope.vertices) vertex += corner;
    scratch.write("slope.obj", objOf(slope));
    return runToEnd(spelled("domain = { min = ", listOf(corner), ", max = ", listOf(corner + Point{2.1, 1.2, 1.5}),
                            R"(, spacing = 0.1 }
      fluid = { viscosity = 0.1 }
      boundary.x_min = { type = "velocity", velocity = [1, 0, 0] }
      boundary.x_max = { type = "outflow" }
      body = [{ name = "b", mesh = "slope.obj" }]
      run = { steps = 20 })"));
  };
  const AppRun reference = runAt({});
  EXPECT_NEAR(reference.number("/bodies/b/volume"), 2.1 * 1.2 * 0.61, 0.03);
  expectSameLoads(runAt({691234.3, 5334567.7, 512.3}), reference, 1e-4);
}

TEST_F(BodyGeometry, AFlatRunTakesASectionWithinAnExtrusion) {
  const std::string body = spelled(flatTunnel, "[[body]]\nname = 'b'\n");
  const AppRun box = runToEnd(body + "box = { min = [-0.22, -0.21], max = [0.33, 0.17] }");
  for (const auto& [from, to] : {std::pair{0.0, 2.0}, {-0.003, 0.0}, {5.0, 6.0}}) {
    const BoundingBox bar{{-0.22, -0.21, from}, {0.33, 0.17, to}};
    scratch.write("bar.obj", objOf(from == 0 ? openBox(bar, 2) : boxMesh(bar)));
    const AppRun run = runToEnd(body + "mesh = 'bar.obj'");
    expectSameLoads(run, box, 1e-4);
    EXPECT_NEAR(referenceArea(run), 0.38, 1e-9);
  }
}

TEST_F(BodyGeometry, NoLevelCutsABodyUnlessItMay) {
  const std::string post =
      spelled(flatTunnel, "body = [{ name = 'b', cylinder = { center = [0, 0], radius = 0.3 } }]\n");
  for (const std::string entry : {"box = { min = [-1, 0.1], max = [1, 1] }", "where = 'y - 0.2'"}) {
    const std::string scenario = spelled(post, "refine = [{ level = 2, ", entry, " }]");
    const AppRun kept = runToEnd(scenario, set({"domain.block=[8,8]"}));
    EXPECT_THAT(kept.errors + kept.output, ::testing::Not(::testing::HasSubstr("crosses the border")));
    const AppRun cut = runToEnd(scenario, set({"domain.block=[8,8]", "body.b.across_levels=true"}));
    EXPECT_THAT(cut.errors + cut.output, ::testing::HasSubstr("crosses the border"));
  }
}

TEST_F(BodyGeometry, ASampleIsMirroredUnlessItIsPeriodic) {
  const auto writeChannel = [&](double waves) {
    std::string image;
    CellInterval::ofSize({32, 24, 1}).forEach([&](const Cell& voxel) {
      const Point at = voxel.as<double>();
      image += std::abs(at.y - 12 - 4 * std::cos(waves * std::numbers::pi * at.x / 16)) > 5 ? '\1' : '\0';
    });
    scratch.write("channel.raw", image);
  };
  const std::string scenario = R"(
    domain = { periodic = ["x"] }
    fluid = { viscosity = 0.1, acceleration = [1e-5, 0] }
    body = [{ name = "b", voxels = { file = "channel.raw", size = [32, 24], solid = [1], spacing = 0.5 } }]
    run = { steps = 20 }
    output = { fields = [] }
  )";
  writeChannel(0.5);
  const AppRun asked = runToEnd(scenario, set({"body.b.voxels.mirror=['x']"}));
  EXPECT_EQ(runToEnd(scenario).text("/digest"), asked.text("/digest"));
  EXPECT_EQ(runToEnd(scenario, set({"domain.max=[16,12]", "domain.cells=[32,24]"})).text("/digest"),
            asked.text("/digest"));
  const double plainCells = runToEnd(scenario, set({"body.b.voxels.mirror=[]"})).number("/cells");
  EXPECT_EQ(2 * plainCells, asked.number("/cells"));
  writeChannel(1);
  EXPECT_EQ(runToEnd(scenario).number("/cells"), plainCells);
}

TEST_F(BodyGeometry, ASmallSphereTakesLittleOfTheSurfaceFile) {
  std::string scenario = cubeOfFluid;
  CellInterval::ofSize({4, 4, 4}).forEach([&](const Cell& cell) {
    scenario +=
        "[[body]]\nsphere = { radius = 0.06, center = " + listOf(cell.as<double>() / 4.0 + Point{0.1, 0.1, 0.1}) +
        " }\n";
  });
  EXPECT_LT(runToEnd(scenario, set({"output.surface=true"})).file("surface.vtp").size(), 64 * 10'000);
}

}  // namespace
}  // namespace coppice::test
