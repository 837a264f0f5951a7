#include <algorithm>
#include <iterator>

#include "coppice/core/error.hpp"
#include "coppice/geometry/voxel_shape.hpp"
#include "lbm/problems.hpp"
#include "populations/quick.hpp"
#include "reference/population_comparison.hpp"
#include "support/random.hpp"

namespace coppice::test {
namespace {

using lbm::CollisionModel;
using lbm::FaceType;
using lbm::FlowProblem;
using lbm::Lattice;
using lbm::Quantity;
using lbm::Storage;

lbm::Face randomFace(Random& random) {
  const Point u{random.real(-0.03, 0.03), random.real(-0.03, 0.03), random.real(-0.03, 0.03)};
  const auto wave = [](const Point& p, double t) { return std::cos(0.5 * p.x + 0.3 * p.y - 0.4 * p.z + 0.7 * t); };
  const bool varies = random.coin();
  const Formula<Point> velocity =
      varies ? Formula<Point>([=](const Point& p, double t) { return u * wave(p, t); }, {}) : u;
  const Formula<double> pressure =
      varies ? Formula<double>([=](const Point& p, double t) { return 0.1 * u.x * wave(p, t); }, {}) : 0.1 * u.x;
  const std::array<lbm::Face, 5> kinds{{{},
                                        {FaceType::wall, velocity},
                                        {FaceType::velocity, velocity},
                                        {FaceType::slip},
                                        {FaceType::pressure, {}, pressure}}};
  return kinds[random.integer(0, 4)];
}

FlowProblem randomProblem(Random& random) {
  FlowProblem problem{.grid = {.cells = random.cell(1, 7)},
                      .periodic = random.axes(),
                      .precision = random.coin() ? lbm::Precision::fp32 : lbm::Precision::fp64,
                      .viscosity = random.real(0.005, 0.3),
                      .acceleration = Point{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)} * 1e-3,
                      .smagorinskyConstant = random.coin() ? 0.2 : 0,
                      .walls = lbm::WallScheme::halfway,
                      .collision = static_cast<CollisionModel>(random.integer(1, 3)),
                      .lattice = static_cast<Lattice>(random.integer(0, 2)),
                      .magicNumber = random.real(0.1, 0.3),
                      .storage = random.coin() ? Storage::allCells : Storage::fluidCells};
  problem.grid.cells.x += random.coin() ? 22 : 0;
  if (problem.lattice == Lattice::d2q9) {
    problem.grid.cells.z = 1;
    problem.periodic[2] = true;
    problem.acceleration.z = 0;
  }
  stir(problem);
  for (lbm::Face& face : problem.faces) face = randomFace(random);
  for (int body = random.integer(0, 2); body > 0 && problem.grid.cells.x > 4; --body) {
    const Point corner = random.cell(-1, 3).as<double>();
    problem.bodies.push_back(bodyOf(Box({corner, corner + Point{1, 2, 3} * static_cast<double>(body)})));
  }
  return problem;
}

TEST(Populations, MatchThePlainLoop) {
  for (int seed = 0; seed < (onFibres() ? 12 : 120); ++seed) {
    Random random(seed);
    const FlowProblem problem = randomProblem(random);
    const Cell block = random.cell(1, 5) + Cell{random.coin() ? 24 : 0, 0, 0};
    const auto difference =
        reference::compareWithPlainPopulations(problem, world(), block, device(), random.integer(1, 5));
    const double bound = problem.precision == lbm::Precision::fp32 ? 1e-7 : 1e-14;
    ASSERT_LT(difference.moments, bound) << "seed " << seed;
    ASSERT_LT(difference.loads, 100 * bound) << "seed " << seed;
  }
}

TEST(Populations, MatchThePlainLoopAmongVoxels) {
  for (int seed = 0; seed < (onFibres() ? 3 : 20); ++seed) {
    Random random(seed);
    FlowProblem problem = randomProblem(random);
    VoxelImage image{problem.grid.cells, std::vector<bool>(product(problem.grid.cells)), {1, 1, 1}};
    std::generate(image.solid.begin() + 1, image.solid.end(), [&] { return random.integer(0, 4) == 0; });
    problem.bodies = {bodyOf(VoxelShape(std::move(image)))};
    problem.walls = lbm::WallScheme::interpolated;
    const auto difference = reference::compareWithPlainPopulations(problem, world(), random.cell(2, 5), device(), 4);
    ASSERT_LT(difference.moments, problem.precision == lbm::Precision::fp32 ? 1e-7 : 1e-14) << "seed " << seed;
  }
}

/// A step errs by less than a quantum in each of its two roundings, and no quantum is larger than this.
TEST(Populations, In16BitsMatchThePlainLoopToTheirQuantum) {
  constexpr double quantum = 0x1p-17;
  for (int seed = 0; seed < (onFibres() ? 6 : 40); ++seed) {
    Random random(seed);
    FlowProblem problem = randomProblem(random);
    problem.precision = lbm::Precision::fp16;
    const Cell block = random.cell(1, 5) + Cell{random.coin() ? 24 : 0, 0, 0};
    for (const int steps : {1, 2}) {
      ASSERT_LT(reference::compareWithPlainPopulations(problem, world(), block, device(), steps).moments,
                2 * steps * quantum)
          << "seed " << seed;
    }
  }
}

/// Whole runs without a cut link have a quicker way to their neighbours, and so have whole vectors in a row.
TEST(Populations, MatchThePlainLoopInOpenFluid) {
  for (const Lattice lattice : {Lattice::d2q9, Lattice::d3q19, Lattice::d3q27}) {
    const bool flat = lattice == Lattice::d2q9;
    FlowProblem problem{.grid = {.cells = {48, flat ? 32 : 8, flat ? 1 : 8}},
                        .periodic = {true, true, true},
                        .bodies = {bodyOf(Box(BoundingBox{{40, 1, 0}, {42, 2, 1}}))},
                        .walls = lbm::WallScheme::halfway,
                        .collision = CollisionModel::trt,
                        .lattice = lattice};
    stir(problem);
    for (const std::int64_t row : {8, 16, 48}) {
      const Cell block{row, flat ? 16 : 4, flat ? 1 : 4};
      EXPECT_LT(reference::compareWithPlainPopulations(problem, world(), block, device(), 2).moments, 1e-7) << row;
    }
  }
}

/// All that a run reports.
std::pair<std::string, std::vector<double>> outcomeOf(const FlowProblem& problem, const Cell& block,
                                                      const Communicator& ranks, Device on) {
  Simulation run(problem, block, ranks, on);
  run.flow.velocityChange();
  run.advance(onFibres() ? 3 : 11);
  const lbm::FlowTotals totals = run.flow.totals();
  std::vector<double> numbers{totals.mass, totals.kineticEnergy, totals.dissipation, totals.meanVelocity.x,
                              run.flow.velocityChange()};
  for (const lbm::BodyLoad& load : run.flow.loads())
    numbers.insert(numbers.end(), {load.force.x, load.force.y, load.torque.z});
  for (const Quantity quantity : {Quantity::vorticity, Quantity::pressure, Quantity::solid}) {
    std::ranges::copy(reference::gatherAll(run.forest, run.flow.cellData(quantity)), std::back_inserter(numbers));
  }
  return {run.digest(), numbers};
}

TEST(Populations, ShowNeitherTheDecompositionNorTheStorage) {
  for (int seed = 0; seed < (onFibres() ? 2 : 20); ++seed) {
    Random random(seed);
    FlowProblem problem = randomProblem(random);
    problem.grid.cells.x += 6;
    problem.walls = lbm::WallScheme::interpolated;
    problem.rampTime = 4;
    if (seed % 2 == 1) problem.precision = lbm::Precision::fp16;
    problem.faces[1] = {FaceType::outflow};
    problem.bodies.push_back(bodyOf(Sphere({5.2, 1.1, 0.7}, 1.9)));
    problem.storage = Storage::allCells;
    const auto expected = outcomeOf(problem, problem.grid.cells, Communicator::self(), Device::cpu());
    for (const Storage storage : {Storage::allCells, Storage::fluidCells}) {
      problem.storage = storage;
      const Cell block = random.cell(1, 6) + Cell{seed % 3 == 0 ? 15 : 0, 0, 0};
      EXPECT_EQ(outcomeOf(problem, block, world(), device()), expected) << "seed " << seed;
    }
  }
}

FlowProblem channel(Lattice lattice, double viscosity, std::int64_t length = 1) {
  return {.grid = {.cells = {length, 9, 1}},
          .periodic = {true, false, true},
          .precision = lbm::Precision::fp64,
          .viscosity = viscosity,
          .collision = CollisionModel::trt,
          .lattice = lattice};
}

/// As a share of the largest velocity.
double parabolaError(const Simulation& run, double drive, std::int64_t x = 0) {
  const auto velocity = run.snapshot(Quantity::velocity);
  const double factor = drive / (2 * run.problem.viscosity);
  double error = 0;
  for (int y = 0; y < 9; ++y)
    error = reference::worse(error, std::abs(velocity({x, y, 0}) - factor * (y + 0.5) * (8.5 - y)));
  return error / (factor * 4.5 * 4.5);
}

TEST(Populations, TrtGivesAChannelsParabolaAtAnyViscosity) {
  COPPICE_SKIP_UNLESS_QUICK();
  for (const Lattice lattice : {Lattice::d2q9, Lattice::d3q19, Lattice::d3q27}) {
    for (const double viscosity : {0.03, 1.0 / 6, 1.0}) {
      FlowProblem problem = channel(lattice, viscosity);
      problem.acceleration.x = 1e-3 * viscosity;
      EXPECT_LT(parabolaError(Simulation(problem).advance(8000), problem.acceleration.x), 1e-10) << viscosity;
    }
  }
}

TEST(Populations, APressureDifferenceDrivesTheSameParabola) {
  COPPICE_SKIP_UNLESS_QUICK();
  for (const double viscosity : {0.05, 0.5}) {
    FlowProblem problem = channel(Lattice::d2q9, viscosity, 12);
    problem.periodic[0] = false;
    problem.faces[0] = {FaceType::pressure, {}, 12e-6 * viscosity};
    problem.faces[1] = {FaceType::pressure};
    EXPECT_LT(parabolaError(Simulation(problem).advance(6000), 1e-6 * viscosity, 0), 1e-4) << viscosity;
  }
}

TEST(Populations, PressureFacesGiveTrtOnePermeabilityAtAnyViscosity) {
  COPPICE_SKIP_UNLESS_QUICK();
  const auto permeabilityAt = [](double viscosity, int steps) {
    FlowProblem problem = channel(Lattice::d2q9, viscosity, 8);
    problem.periodic[0] = false;
    problem.faces[0] = {FaceType::pressure, {}, 1e-6 * viscosity * viscosity};
    problem.faces[1] = {FaceType::pressure};
    problem.bodies = {bodyOf(Box(BoundingBox{{0, 2, -1}, {2, 4, 2}})), bodyOf(Box(BoundingBox{{4, 5, -1}, {7, 6, 2}}))};
    return Simulation(problem).advance(steps).flow.totals().meanVelocity.x / viscosity;
  };
  const double usual = permeabilityAt(0.1, 3000);
  EXPECT_NEAR(permeabilityAt(0.5, 3000) / usual, 1, 1e-6);
  EXPECT_NEAR(permeabilityAt(0.002, 60000) / usual, 1, 1e-4);
}

TEST(Populations, AVortexDecaysAtTheSetViscosityAndHasItsVorticity) {
  COPPICE_SKIP_UNLESS_QUICK();
  constexpr double k = 2 * pi / 48;
  for (const CollisionModel collision : {CollisionModel::bgk, CollisionModel::trt, CollisionModel::mrt}) {
    FlowProblem problem{.grid = {.cells = {48, 48, 1}},
                        .periodic = {true, true, true},
                        .viscosity = 0.04,
                        .collision = collision,
                        .lattice = Lattice::d2q9};
    problem.initialVelocity = steadyFormula([](const Point& p) {
      return Point{std::sin(k * p.x) * std::cos(k * p.y), -std::cos(k * p.x) * std::sin(k * p.y), 0} * 0.01;
    });
    problem.initialPressure =
        steadyFormula([](const Point& p) { return 0.25e-4 * (std::cos(2 * k * p.x) + std::cos(2 * k * p.y)); });
    Simulation run(problem, {16, 16, 1});
    const lbm::FlowTotals start = run.flow.totals();
    const lbm::FlowTotals end = run.advance(301).flow.totals();
    const double decay = std::exp(-2 * 0.04 * k * k * 301);
    EXPECT_NEAR(end.kineticEnergy / start.kineticEnergy / (decay * decay), 1, 0.005);
    EXPECT_NEAR(end.dissipation / end.kineticEnergy / (4 * 0.04 * k * k), 1, 0.01);
    EXPECT_NEAR(end.mass / start.mass, 1, 1e-9);
    EXPECT_NEAR(run.snapshot(Quantity::vorticity)({15, 16, 0}, 2) /
                    (0.02 * k * decay * std::sin(15.5 * k) * std::sin(16.5 * k)),
                1, 0.01);
  }
}

TEST(Populations, SoundLeavesThroughAnOutflow) {
  COPPICE_SKIP_UNLESS_QUICK();
  FlowProblem problem{.grid = {.cells = {300, 1, 1}},
                      .periodic = {false, true, true},
                      .viscosity = 0.01,
                      .collision = CollisionModel::mrt,
                      .lattice = Lattice::d2q9};
  const auto pulse = [](const Point& p) { return 1e-4 * std::exp(-std::pow((p.x - 200) / 10, 2)); };
  problem.initialPressure = steadyFormula(pulse);
  problem.initialVelocity = steadyFormula([=](const Point& p) { return Point{std::sqrt(3) * pulse(p), 0, 0}; });
  problem.faces[1] = {FaceType::outflow};
  const auto pressure = Simulation(problem).advance(320).snapshot(Quantity::pressure);
  for (int x = 0; x < 300; ++x) ASSERT_LT(std::abs(pressure({x, 0, 0})), 3e-6) << x;
}

TEST(Populations, ReportTheFirstCellThatDiverges) {
  for (const Storage storage : {Storage::allCells, Storage::fluidCells}) {
    FlowProblem problem{
        .grid = {.cells = {20, 6, 3}}, .collision = CollisionModel::bgk, .lattice = Lattice::d3q19, .storage = storage};
    problem.initialPressure = steadyFormula([](const Point& p) { return p == Point{13.5, 4.5, 1.5} ? NAN : 0.0; });
    const auto divergence = Simulation(problem, {8, 4, 2}).advance(3).flow.divergence();
    ASSERT_TRUE(divergence);
    EXPECT_EQ(divergence->step, 0);
    EXPECT_EQ(divergence->cell, (Cell{13, 4, 1}));
  }
}

TEST(Populations, TakeTheMemoryOfOneCopyOfTheCellsThatTheyStore) {
  COPPICE_SKIP_UNLESS_QUICK();
  FlowProblem problem{.grid = {.cells = {64, 64, 64}},
                      .periodic = {true, true, true},
                      .walls = lbm::WallScheme::halfway,
                      .collision = CollisionModel::trt,
                      .lattice = Lattice::d3q19};
  EXPECT_LT(Simulation(problem, {16, 16, 16}).flow.bytes(), 78 * 64 * 64 * 64);
  FlowProblem halved = problem;
  halved.precision = lbm::Precision::fp16;
  EXPECT_LT(Simulation(halved, {16, 16, 16}).flow.bytes(), 40 * 64 * 64 * 64);

  problem.bodies = {bodyOf(Box(BoundingBox{{-1, -1, 8}, {65, 65, 65}}))};
  const lbm::FlowPlan plan = lbm::planFlow(problem, world(), {64, 64, 64});
  const auto bytes = static_cast<double>(lbm::Flow(problem, plan.forest, device()).bytes());
  EXPECT_EQ(plan.updatedCells, 64 * 64 * 8);
  EXPECT_LT(bytes, 165 * 64 * 64 * 8);
  EXPECT_LT(bytes, plan.bytes);
}

TEST(Populations, RefuseALatticeThatDoesNotSuit) {
  EXPECT_THAT(
      [] { Simulation({.grid = {.cells = {4, 4, 4}}, .collision = CollisionModel::bgk, .lattice = Lattice::d2q9}); },
      throwsWith<UsageError>("D2Q9"));
  EXPECT_THAT([] { Simulation({.grid = {.cells = {4, 4, 4}}, .lattice = Lattice::d3q19}); },
              throwsWith<UsageError>("D3Q19"));
}

}  // namespace
}  // namespace coppice::test
