#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkSmartPointer.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLPImageDataReader.h>
#include <vtkXMLUtilities.h>

#include <numbers>

#include "apps/flow_runner.hpp"
#include "apps/scenarios.hpp"
#include "apps/surface_file.hpp"

namespace coppice::test {
namespace {

namespace fs = std::filesystem;
using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

using Results = FlowTest;

TEST_F(Results, LoadInVtkWithTheOriginSpacingAndInletSpeed) {
  const AppRun run = runToEnd(tunnel,
                              set({"run.steps=200", "run.ramp=0.04", "output.every=0.02",
                                   "output.fields=[velocity, pressure, vorticity, q_criterion, solid, rank]"}),
                              2);
  const auto index = vtk::TakeSmartPointer(vtkXMLUtilities::ReadElementFromFile((run.folder / "fields.pvd").c_str()));
  vtkXMLDataElement* const steps = index->FindNestedElementWithName("Collection");
  ASSERT_EQ(steps->GetNumberOfNestedElements(), 4);
  EXPECT_DOUBLE_EQ(std::stod(steps->GetNestedElement(3)->GetAttribute("timestep")), 0.05);
  const vtkNew<vtkXMLPImageDataReader> reader;
  reader->SetFileName((run.folder / steps->GetNestedElement(3)->GetAttribute("file")).c_str());
  reader->Update();
  vtkImageData* const image = reader->GetOutput();
  EXPECT_THAT(std::vector(image->GetOrigin(), image->GetOrigin() + 3), ElementsAre(-0.25, 1, 2));
  EXPECT_THAT(std::vector(image->GetSpacing(), image->GetSpacing() + 3), ::testing::Each(0.01));
  EXPECT_THAT(std::vector(image->GetDimensions(), image->GetDimensions() + 3), ElementsAre(102, 38, 14));

  vtkCellData* const fields = image->GetCellData();
  ASSERT_EQ(fields->GetNumberOfArrays(), 6);
  const CellInterval cells = CellInterval::ofSize({101, 37, 13});
  EXPECT_NEAR(fields->GetArray("velocity")->GetComponent(cells.indexOf({0, 28, 8}), 0), 2, 0.02);
  EXPECT_EQ(fields->GetArray("solid")->GetComponent(cells.indexOf({10, 17, 6}), 0), 1);
  EXPECT_EQ(fields->GetArray("rank")->GetRange()[1], 1);
  EXPECT_EQ(fields->GetArray("vorticity")->GetNumberOfComponents(), 3);
}

TEST_F(Results, ShowTheLoadsOnBothSidesOfASheet) {
  // A sheet at mid-height parts fluid at rest, at 2 Pa, from a Couette flow at 0 Pa with a shear stress of 0.3 Pa.
  scratch.write("sheet.obj", "v -1 0.52 -1\nv 2 0.52 -1\nv 2 0.52 2\nv -1 0.52 2\nf 1 2 3 4\n");
  const AppRun run = runToEnd(R"toml(
domain = { max = [0.25, 1, 0.25], spacing = 0.0625, periodic = ["x", "z"] }
fluid = { viscosity = 0.3, pressure = "y < 0.52 ? 2 : 0" }
boundary.y_max = { type = "wall", velocity = [0.48, 0, 0] }
body = [{ mesh = "sheet.obj" }]
run = { time = 1.5 }
)toml",
                              set({"domain.block=[4, 4, 4]"}), 2);
  const SurfaceFile surface(run);
  std::array<int, 2> counts{};
  for (vtkIdType point = 0; point < surface.size(); ++point) {
    const bool above = surface.place(point).y > 0.52;
    ++counts.at(above ? 1 : 0);
    EXPECT_NEAR(surface.at("pressure", point), above ? 0 : 2, 0.02);
    EXPECT_NEAR(surface.at("wall_shear_stress", point), above ? 0.3 : 0, 0.006);
  }
  EXPECT_GE(counts[0], 16);
  EXPECT_EQ(counts[0], counts[1]);
}

TEST_F(Results, HaveThePromisedForm) {
  const AppRun run = runToEnd(tunnel, set({"run.steps=25"}));
  EXPECT_THAT(run.file("history.csv"),
              StartsWith("step,time,mass,kinetic_energy,dissipation,ball_fx,ball_fy,ball_fz\n"));
  EXPECT_THAT(run.file("probe_line.csv"), StartsWith("time,x,y,z,ux,uy,uz,p\n0,-0.25,1,2,"));
  EXPECT_THAT(run.file("preview.png"), StartsWith("\x89PNG"));
  const Columns history = run.columns("history.csv");
  EXPECT_THAT(history.at("step"), ElementsAre(0, 10, 20, 25));
  EXPECT_EQ(history.at("ball_fx").back(), run.number("/bodies/ball/force/0"));
  EXPECT_EQ(run.columns("probe_line.csv").at("time").size(), 3 * 40);

  EXPECT_EQ(run.text("/status"), "finished");
  EXPECT_EQ(run.text("/device"), device().isGpu() ? "gpu" : "cpu");
  EXPECT_EQ(run.number("/cells"), 101 * 37 * 13);
  EXPECT_EQ(run.number("/steps"), 25);
  EXPECT_THAT(run.number("/time"), DoubleEq(25 * 0.05 * 0.01 / 2));
  EXPECT_NEAR(run.number("/bodies/ball/volume"), (run.number("/cells") - run.number("/fluid_cells")) * 1e-6, 1e-15);
  EXPECT_NEAR(history.at("mass").front(), 1.2 * run.number("/fluid_cells") * 1e-6, 1e-9);
  const double referenceForce = 1.2 * 2 * 2 / 2 * std::numbers::pi * 0.045 * 0.045;
  EXPECT_NEAR(run.number("/bodies/ball/force/0") / run.number("/bodies/ball/drag_coefficient") / referenceForce, 1,
              1e-3);
  EXPECT_NEAR(run.number("/bodies/ball/force/2") / run.number("/bodies/ball/lift_coefficient") / referenceForce, 1,
              1e-3);
  EXPECT_LT(run.number("/bodies/ball/drag/min"), run.number("/bodies/ball/drag/mean"));
  EXPECT_LT(run.number("/bodies/ball/drag/mean"), run.number("/bodies/ball/drag/max"));
  EXPECT_EQ(run.text("/bodies/ball/strouhal"), "null");
  EXPECT_FALSE(run.has("/permeability"));
  for (const char* key : {"/mlups", "/bytes_per_cell", "/setup_seconds"}) EXPECT_GT(run.number(key), 0) << key;
  for (const char* part : {"drag on ball: ", "preview.png\n", "fields.pvd\n"}) EXPECT_THAT(run.output, HasSubstr(part));
}

TEST_F(Results, KeepANameAsTextAndCanBeQuietAndFieldless) {
  const AppRun run =
      runToEnd(tunnel, {"--set", R"(body.ball.name='=a<b>&"c,d')", "--set", "output.fields=[]", "--quiet"});
  EXPECT_THAT(run.file("history.csv"), HasSubstr(R"(,"'=a<b>&""c,d_fx",)"));
  EXPECT_TRUE(run.has(R"(/bodies/=a<b>&"c,d/force)"));
  EXPECT_EQ(runFile(run.folder / "scenario.toml", {"--check"}).status, 0);
  EXPECT_EQ(run.output + run.errors, "");
  EXPECT_FALSE(fs::exists(run.folder / "fields.pvd"));
}

TEST_F(Results, HoldAScenarioThatRepeatsTheRunAndIsNotOverwritten) {
  fs::create_directory(scratch.path() / "pièces détachées");
  scratch.write("pièces détachées/open.obj",
                "v 0 1.1 2\nv 0.1 1.1 2\nv 0 1.2 2\nv 0 1.1 2.1\nf 1 2 4\nf 2 3 4\nf 3 1 4\n");
  const AppRun first =
      runToEnd(tunnel, set({"body.ball.mesh=pièces détachées/open.obj", "run={steps=40}", "fluid.viscosity=1e-5",
                            "boundary.x_min.velocity=['2 + sin(900*t)', 0, 0]"}));
  EXPECT_THAT(first.errors, HasSubstr("is not watertight"));
  const std::string asRun = first.file("scenario.toml");
  const std::string digest = first.text("/digest");
  for (const char* key : {"lattice_velocity = 0.05", "turbulence = \"qr\"", "ramp = ", "reference_area = "}) {
    EXPECT_THAT(asRun, HasSubstr(key));
  }
  EXPECT_EQ(runFile(first.folder / "scenario.toml").text("/digest"), digest);
  EXPECT_EQ(runFile(first.folder / "scenario.toml", {"--output", first.folder, "--set", "run.steps=1"}).status, 0);
  EXPECT_EQ(first.file("scenario.toml"), asRun);
  EXPECT_THAT(first.file("scenario_as_run.toml"), HasSubstr("steps = 1\n"));
}

TEST_F(Results, HoldNoProbeOfAnEarlierRun) {
  const AppRun first = runToEnd(tunnel, {"--output", "out", "--set", "run.steps=1"});
  scratch.write("out/probe_measured.csv", "height,speed\n");
  ASSERT_TRUE(fs::exists(first.folder / "probe_line.csv"));
  runToEnd(tunnel, {"--output", "out", "--set", "run.steps=1", "--set", "probe=[]"});
  EXPECT_FALSE(fs::exists(first.folder / "probe_line.csv"));
  EXPECT_TRUE(fs::exists(first.folder / "probe_measured.csv"));
}

using Defaults = FlowTest;

TEST_F(Defaults, AreShownByCheck) {
  const AppRun run = runToEnd(tunnel, {"--check"});
  EXPECT_THAT(run.output, StartsWith(device().isGpu() ? "device: gpu" : "device: cpu"));
  for (const char* line : {"cells: 48581 ", "memory per rank: ", "time step: 0.00025 s", "Reynolds number: 180 ",
                           "Mach number: 0.0866", "relaxation time: 0.5075\n"}) {
    EXPECT_THAT(run.output, HasSubstr(line));
  }
  EXPECT_THAT(run.output, Not(HasSubstr("Smagorinsky")));
  EXPECT_FALSE(fs::exists(run.folder));
}

TEST_F(Defaults, SuitTheCase) {
  const auto check = [&](const char* scenario, const Arguments& assignments) {
    Arguments arguments = set(assignments);
    arguments.emplace_back("--check");
    const AppRun run = runToEnd(scenario, arguments);
    return run.output + run.errors;
  };
  EXPECT_THAT(check(tunnel, {"fluid.viscosity=1e-5"}), HasSubstr("the QR subgrid model is on"));
  EXPECT_THAT(check(tunnel, {"fluid.viscosity=1"}), HasSubstr("relaxation time: 1\n"));
  EXPECT_THAT(check(channel, {}), HasSubstr("relaxation time: 0.8\n"));
  EXPECT_THAT(check(tunnel, {"method.lattice_velocity=0.2"}), HasSubstr("Mach number of 0.35"));
  // 4 * 101 * sqrt(3) steps.
  EXPECT_THAT(check(tunnel, {"run={steps=60}"}), HasSubstr(R"("run.ramp" is 0.175 s)"));
  // The inlet starts from rest, so it needs no ramp, and reaches 4 m/s long before the last step.
  const std::string rising = check(tunnel, {"run={steps=600}", "boundary.x_min.velocity=['min(4, 400*t)', 0, 0]",
                                            "boundary.y_max.velocity=[0, 0, 0]"});
  EXPECT_THAT(rising, HasSubstr("time step: 0.000125 s"));
  EXPECT_THAT(rising, Not(HasSubstr("ramp")));
}

TEST_F(Defaults, LetEveryExamplePassItsCheck) {
  // The tests may have been moved to another machine, and started in the repository's root.
  const fs::path folder = fs::exists(COPPICE_FLOW_EXAMPLES) ? COPPICE_FLOW_EXAMPLES : fs::absolute("apps/flow");
  int examples = 0;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.extension() != ".toml") continue;
    const AppRun run = runFile(file, {"--check"});
    EXPECT_EQ(run.status, 0) << file;
    EXPECT_EQ(run.errors, "") << file;
    ++examples;
  }
  EXPECT_GE(examples, 7);
}

}  // namespace
}  // namespace coppice::test
