#include <random>

#include "closures/channels.hpp"
#include "coppice/lbm/physics/lattice_parameters.hpp"

namespace coppice::test {
namespace {

using lbm::Rheology;

constexpr int halfWidth = 16;
constexpr double drive = 1e-5;
constexpr double wallStress = drive * halfWidth;

struct Profile {
  const char* name;
  Rheology rheology;
  std::function<double(double stress)> integral;  ///< Of the shear rate over the stress, from rest.
};

/// With the apparent viscosity 0.1 at the wall, or near it.
std::vector<Profile> profiles() {
  const auto herschelBulkley = [](const char* name, double share, double index) {
    const double yield = share * wallStress;
    const double consistency = (wallStress - yield) / std::pow(wallStress / 0.1, index);
    return Profile{name, Rheology::herschelBulkley(yield, consistency, index), [=](double stress) {
                     const double excess = std::max(stress - yield, 0.0);
                     return std::pow(excess / consistency, 1 / index) * excess * index / (index + 1);
                   }};
  };
  const double yield = 0.2 * wallStress;
  const auto casson = [=](double stress) {
    const auto primitive = [=](double s) { return (s * s / 2 - 4 * std::sqrt(yield * s) * s / 3 + yield * s) / 0.04; };
    return primitive(std::max(stress, yield)) - primitive(yield);
  };
  return {herschelBulkley("thinning", 0, 0.5),
          herschelBulkley("thickening", 0, 1.5),
          herschelBulkley("Bingham", 0.5, 1),
          herschelBulkley("Herschel-Bulkley", 0.3, 0.6),
          {"Casson", Rheology::casson(yield, 0.04), casson}};
}

lbm::FlowProblem channelWith(const Rheology& rheology) {
  lbm::FlowProblem problem = channelOf(halfWidth, drive, 0.1);
  problem.rheology = rheology;
  return problem;
}

/// The same channel between two bodies, whose surfaces lie between the cells' faces and centres.
lbm::FlowProblem betweenBodies(lbm::FlowProblem problem) {
  problem.grid.cells.y += 3;
  problem.grid.origin.y -= 1.3;
  problem.bodies = {hollowOf(Box(BoundingBox{{-9, -halfWidth, -9}, {9, halfWidth, 9}}))};
  return problem;
}

/// The same drive from a pressure at each end.
lbm::FlowProblem betweenPressures(lbm::FlowProblem problem) {
  problem.grid.cells.x = 6;
  problem.periodic[0] = false;
  problem.rampTime = 1000;
  problem.faces[0] = {lbm::FaceType::pressure, {}, 6 * std::exchange(problem.acceleration.x, 0)};
  problem.faces[1] = {lbm::FaceType::pressure};
  return problem;
}

lbm::FlowProblem pipeWith(const Rheology& rheology, double radius) {
  const auto cells = static_cast<std::int64_t>(2 * radius) + 3;
  return {.grid = {.cells = {1, cells, cells}, .origin = {0, -radius - 1.3, -radius - 1.6}},
          .periodic = {true, false, false},
          .precision = lbm::Precision::fp64,
          .acceleration = {2 * wallStress / radius, 0, 0},
          .bodies = {hollowOf(Cylinder({}, radius, 0))},
          .rheology = rheology};
}

using RheologyStudy = Study;

TEST_F(RheologyStudy, ChannelsHaveTheirExactProfiles) {
  for (const Profile& profile : profiles()) {
    const auto exact = [&](const Point& p) {
      return (profile.integral(wallStress) - profile.integral(drive * std::abs(p.y))) / drive;
    };
    for (const lbm::FlowProblem& problem : inBothEngines(channelWith(profile.rheology))) {
      for (const lbm::FlowProblem& walled : {problem, betweenBodies(problem)}) {
        Simulation run(walled);
        EXPECT_LT(largestGap(run.advance(25000), exact), 0.01 * exact({}))
            << profile.name << " on " << engineOf(problem) << " with " << walled.bodies.size() << " bodies";
      }
    }
  }
}

TEST_F(RheologyStudy, NothingFlowsUnderTheYieldStress) {
  const Rheology stiff = Rheology::bingham(2.5 * wallStress, 0.1);
  const double newtonian = wallStress * halfWidth / (2 * 0.1);
  for (const lbm::FlowProblem& duct : {channelWith(stiff), betweenBodies(channelWith(stiff))}) {
    for (const lbm::FlowProblem& problem : inBothEngines(duct)) {
      Simulation run(problem);
      const double creep =
          largestGap(run.advance(problem.usesPopulations() ? 60000 : 20000), [](const Point&) { return 0; });
      EXPECT_LT(creep, (problem.usesPopulations() ? 1e-3 : 1e-6) * newtonian)
          << engineOf(problem) << problem.grid.cells;
      const lbm::FlowTotals totals = run.flow.totals();
      EXPECT_NEAR(totals.unyieldedVolume, totals.mass, 1e-6);
      if (problem.bodies.empty()) continue;
      EXPECT_NEAR(run.flow.loads()[0].force.x / (totals.mass * problem.acceleration.x), 1, 1e-3) << engineOf(problem);
    }
  }
}

/// Left alone, bounce-back lets these creep by 0.8 to 1.5 steps' worth of the acceleration.
TEST_F(RheologyStudy, NorDoesAPipeOrAChannelBetweenPressuresCarryAnyFlow) {
  const Rheology stiff = Rheology::bingham(2.5 * wallStress, 0.1);
  for (const lbm::FlowProblem& duct : {betweenPressures(channelWith(stiff)), pipeWith(stiff, 8)}) {
    for (const lbm::FlowProblem& problem : inBothEngines(duct)) {
      const lbm::FlowTotals totals = Simulation(problem).advance(30000).flow.totals();
      const double mean = totals.meanVelocity.x * product(problem.grid.cells.as<double>()) / totals.mass;
      EXPECT_LT(std::abs(mean), 0.2 * std::max(problem.acceleration.x, drive))
          << engineOf(problem) << problem.grid.cells;
    }
  }
}

TEST_F(RheologyStudy, APipeCarriesBuckinghamsFlow) {
  constexpr double radius = 12;
  constexpr double share = 0.4;
  for (const lbm::FlowProblem& problem : inBothEngines(pipeWith(Rheology::bingham(share * wallStress, 0.1), radius))) {
    Simulation run(problem);
    const double flow = run.advance(4000).flow.totals().meanVelocity.x * product(problem.grid.cells.as<double>());
    const double exact =
        pi * std::pow(radius, 3) * wallStress / (4 * 0.1) * (1 - 4 * share / 3 + std::pow(share, 4) / 3);
    EXPECT_NEAR(flow / exact, 1, 0.015) << engineOf(problem);
  }
}

TEST_F(RheologyStudy, ThePlugBearsItsStressAcrossLevels) {
  const Profile bingham = profiles()[2];
  lbm::FlowProblem given = channelWith(bingham.rheology);
  given.grid.cells.x = 4;
  // The levels meet in the plug on one side, and in the sheared layer on the other.
  given.refinement.regions = {
      {.overlaps = [](const BoundingBox& box) { return box.min.y < -4.5 || box.max.y > 12.5; }}};
  for (const lbm::FlowProblem& problem : inBothEngines(given)) {
    Simulation run(problem, {4, 4, 1});
    ASSERT_EQ(run.forest.levels(), 2);
    // Of u = (Γ(σ_w) − Γ(σ)) / g over the width, with Γ = (σ − σ_y)² / 2ν, which is 0 over half of it.
    const double mean = bingham.integral(wallStress) / drive * (1 - 0.5 / 3);
    EXPECT_NEAR(run.advance(15000).flow.totals().meanVelocity.x / mean, 1, 0.01) << engineOf(problem);
  }
}

TEST_F(RheologyStudy, TheViscosityAndTheShearRateCanBeRead) {
  const Rheology blood = Rheology::carreauYasuda(0.5, 0.03, 5000, 0.4);
  for (const lbm::FlowProblem& problem : inBothEngines(channelWith(blood))) {
    Simulation run(problem);
    const auto viscosity = run.advance(20000).snapshot(lbm::Quantity::viscosity);
    const auto shearRate = run.snapshot(lbm::Quantity::shearRate);
    problem.grid.interval().forEach([&](const Cell& cell) {
      const double exact = 0.03 + 0.47 * std::pow(1 + std::pow(5000 * shearRate(cell), 2), -0.3);
      EXPECT_NEAR(viscosity(cell) / exact, 1, 1e-3);
      EXPECT_NEAR(viscosity(cell) * shearRate(cell), drive * std::abs(problem.grid.center(cell).y), 2e-3 * wallStress);
    });
  }
}

TEST(RateTable, GivesTheRateOfAnyShearRate) {
  std::mt19937 random(16);
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, std::uniform_real_distribution(0.0, 1.0)(random));
  };
  for (int trial = 0; trial < 20; ++trial) {
    const double yield = trial % 2 * between(1e-7, 1e-3);
    const double index = between(0.2, 2);
    const double consistency = between(1e-3, 1) * std::pow(1e-4, 1 - index);
    const lbm::detail::TabulatedRheology table(Rheology::herschelBulkley(yield, consistency, index), {1, 1, 1});
    const lbm::detail::RateTable<double> rates{table.entries.data(), table.yieldStress};
    for (int sample = 0; sample < 50; ++sample) {
      const double rate = between(1e-6, 1e-2);
      const double stored = yield + consistency * std::pow(rate, index) + rate / 6;
      EXPECT_NEAR(3 * stored * rates.rateAt(stored) / rate, 1, 3e-3) << index;
    }
  }
}

}  // namespace
}  // namespace coppice::test
