#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <sstream>

#include "apps/flow_runner.hpp"

namespace coppice::test {
namespace {

using ::testing::HasSubstr;

/// Between plates at y = ±h, under a force per volume. The probe has the centres of the upper half's cells.
std::string slitOf(const std::string& rheology, double h, double force, double density) {
  return fmt::format(R"toml(
    parameters = {{ h = {} }}
    domain = {{ min = [0, "-h"], max = ["h / 2", "h"], cells = [8, 32], periodic = ["x"] }}
    fluid = {{ density = {}, acceleration = [{}, 0], rheology = {{ {} }} }}
    probe = [{{ name = "half", from = ["h / 4", "h / 32"], to = ["h / 4", "h * 31 / 32"], count = 16 }}]
    run = {{ time = 100, steady = 1e-4 }}
    output = {{ fields = [] }})toml",
                     h, density, force / density, rheology);
}

/// The integral of the shear rate from the wall, where the stress is the force times y.
double velocityInSlit(const std::function<double(double)>& rateAt, double y, double h, double force) {
  double sum = 0;
  for (int i = 0; i < 1000; ++i) sum += rateAt(force * std::lerp(y, h, (i + 0.5) / 1000)) * (h - y) / 1000;
  return sum;
}

double carreauYasudaRate(double stress) {
  double low = 0;
  double high = 1e4;
  while (high - low > 1e-9) {
    const double rate = (low + high) / 2;
    (rate * (0.5 + 39.5 * std::pow(1 + std::pow(0.3 * rate, 1.5), -0.6 / 1.5)) < stress ? low : high) = rate;
  }
  return low;
}

class Rheologies : public FlowTest {};

TEST_F(Rheologies, EachModelHasItsProfileInASlit) {
  const auto beyond = [](double stress, double yield) { return std::max(stress - yield, 0.0); };
  const std::vector<std::pair<std::string, std::function<double(double)>>> models{
      {R"(model = "power_law", consistency = 30, index = 0.4)", [](double s) { return std::pow(s / 30, 2.5); }},
      {R"(model = "power_law", consistency = 2, index = 1.7)", [](double s) { return std::pow(s / 2, 1 / 1.7); }},
      {R"(model = "bingham", yield_stress = 35, plastic_viscosity = 4)", [&](double s) { return beyond(s, 35) / 4; }},
      {R"(model = "herschel_bulkley", yield_stress = 20, consistency = 12, index = 0.7)",
       [&](double s) { return std::pow(beyond(s, 20) / 12, 1 / 0.7); }},
      {R"(model = "casson", yield_stress = 9, plastic_viscosity = 3)",
       [&](double s) { return std::pow(beyond(std::sqrt(s), 3), 2) / 3; }},
      {R"(model = "carreau_yasuda", zero_shear_viscosity = 40, infinite_shear_viscosity = 0.5, time_constant = 0.3, index = 0.4, transition = 1.5)",
       carreauYasudaRate}};
  for (const auto& [rheology, rateAt] : models) {
    Arguments variants{"output.surface=false", "method.collision=trt"};
    if (rheology.find("herschel_bulkley") != std::string::npos)
      variants.emplace_back("refine=[{level=1,box={min=[0,0.006],max=[1,1]}}]");
    for (const std::string& further : variants) {
      SCOPED_TRACE(rheology + ", " + further);
      const AppRun run = runToEnd(slitOf(rheology, 0.01, 1e4, 1200), set({further}));
      const Columns probe = run.columns("probe_half.csv");
      const double peak = velocityInSlit(rateAt, 0, 0.01, 1e4);
      for (std::size_t i = 0; i < 16; ++i)
        EXPECT_NEAR(probe.at("ux")[i], velocityInSlit(rateAt, probe.at("y")[i], 0.01, 1e4), 0.01 * peak);
      EXPECT_EQ(run.text("/status"), "steady");
      EXPECT_EQ(run.errors, "");
    }
  }
}

TEST_F(Rheologies, ProfilesMatchTheReferenceTable) {
  const auto table = dataFile("reference/non_newtonian_channel.csv");
  if (!table) GTEST_SKIP() << "COPPICE_TEST_DATA holds no reference values";
  const auto scenarioOf = [](const std::string& name, double value) {
    if (name == "power_law_n")
      return slitOf(fmt::format(R"(model = "power_law", consistency = 1, index = {})", value), 1, 1, 1);
    if (name.ends_with("_yield"))
      return slitOf(fmt::format(R"(model = "{}", yield_stress = {}, plastic_viscosity = 1)",
                                name.substr(0, name.find('_')), value),
                    1, 1, 1);
    return slitOf(
        R"(model = "carreau_yasuda", zero_shear_viscosity = 0.056, infinite_shear_viscosity = 0.00345, time_constant = 3.313, index = 0.3568)",
        0.002, value, 1060);
  };
  const std::string points =
      R"(probe=[{name="half",points=[[0,0],[0,"0.2*h"],[0,"0.4*h"],[0,"0.6*h"],[0,"0.8*h"],[0,"0.9*h"]]}])";
  std::istringstream lines(readFile(*table));
  int rows = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('#') || line.starts_with("case")) continue;
    std::istringstream row(line);
    std::string name;
    std::getline(row, name, '=');
    std::vector<double> numbers;
    for (std::string cell; std::getline(row, cell, ',');) numbers.push_back(std::stod(cell));
    const std::vector<double> u =
        runToEnd(scenarioOf(name, numbers[0]), set({points})).columns("probe_half.csv").at("ux");
    for (std::size_t i = 0; i < u.size(); ++i) EXPECT_NEAR(u[i], numbers.at(i + 1), 0.01 * numbers.at(i + 1)) << line;
    ++rows;
  }
  EXPECT_GT(rows, 0);
}

TEST_F(Rheologies, NothingFlowsBelowTheYieldStress) {
  for (const char* rheology : {R"(model = "bingham", yield_stress = 103, plastic_viscosity = 4)",
                               R"(model = "casson", yield_stress = 150, plastic_viscosity = 4)"}) {
    for (const char* collision : {"method.collision=auto", "method.collision=trt"}) {
      const AppRun run = runToEnd(slitOf(rheology, 0.01, 1e4, 1200), set({collision}));
      constexpr double newtonian = 1e4 * 0.01 * 0.01 / (2 * 4);
      EXPECT_NEAR(run.number("/mean_velocity/0"), 0, 1e-4 * newtonian) << rheology << collision;
      EXPECT_NEAR(run.number("/unyielded_share"), 1, 1e-6);
      EXPECT_EQ(run.text("/status"), "steady");
    }
  }
}

TEST_F(Rheologies, AFedDuctNeedsThePowerLawsPressure) {
  const AppRun run = runToEnd(R"toml(
    domain = { min = [0, -1], max = [6, 1], cells = [72, 24] }
    fluid = { rheology = { model = "power_law", consistency = 1, index = 1.5 } }
    boundary = { x_min = { type = "velocity", velocity = [0.375, 0] }, x_max = { type = "pressure" } }
    probe = [{ name = "axis", points = [[3, 0], [4, 0]] }]
    run = { time = 50, steady = 1e-4 })toml");
  const std::vector<double> p = run.columns("probe_axis.csv").at("p");
  EXPECT_NEAR(p[0] - p[1], 1, 0.01);
}

TEST_F(Rheologies, TheFluidsViscosityIsThePlasticOneOrIsSaidToBeUnused) {
  const std::string given = slitOf(R"(model = "bingham", yield_stress = 35, plastic_viscosity = 4)", 0.01, 1e4, 1024);
  const std::string digest = runToEnd(given, set({"run={steps=50}"})).text("/digest");
  const AppRun taken = runToEnd(slitOf(R"(model = "bingham", yield_stress = 35)", 0.01, 1e4, 1024),
                                set({"run={steps=50}", "fluid.viscosity=0.00390625"}));
  const AppRun unused = runToEnd(given, set({"run={steps=50}", "fluid.viscosity=7"}));
  EXPECT_EQ(taken.text("/digest"), digest);
  EXPECT_EQ(unused.text("/digest"), digest);
  EXPECT_THAT(unused.output, HasSubstr(R"("fluid.viscosity" is not used)"));
}

TEST_F(Rheologies, DarcysTermDoesNotDropAYieldStressUnasked) {
  const std::string slit = slitOf(R"(model = "bingham", yield_stress = 0.3, plastic_viscosity = 1)", 1, 1, 1);
  const std::string lining = "zone=[{box={min=[-9,0.5],max=[9,9]},permeability=1e-2}]";
  expectRefusal(run(slit, set({lining})), {"method.reference_viscosity", "yield stress"});
  EXPECT_EQ(run(slit, set({lining, "method.reference_viscosity=2", "run={steps=2}"})).status, 0);
}

TEST_F(Rheologies, BadInputNamesItsKey) {
  for (const auto& [rheology, key] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"(model = "bingam", yield_stress = 1)", "model"},
           {"yield_stress = 1", "model"},
           {R"(model = "bingham", yield_stress = 1)", "plastic_viscosity"},
           {R"(model = "bingham", yield_stress = -1, plastic_viscosity = 1)", "yield_stress"},
           {R"(model = "power_law", consistency = 1, index = 0)", "index"},
           {R"(model = "power_law", consistency = 1, index = 1, yield_stress = 2)", "yield_stress"},
           {R"(model = "power_law", consistancy = 1, index = 1)", "consistancy"}}) {
    expectRefusal(run(slitOf(rheology, 1, 1, 1)), {std::string("fluid.rheology.") + key});
  }
}

}  // namespace
}  // namespace coppice::test
