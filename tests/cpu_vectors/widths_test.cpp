#include <array>

#include "coppice/device/detail/cpu_choices.hpp"
#include "coppice/lbm/moments/row_kernel.hpp"
#include "coppice/lbm/populations/wide_population_vectors.hpp"
#include "lbm/problems.hpp"
#include "support/random.hpp"

// This file takes the place of the library's choices and of its AVX-512 kernels, so that the code for 64-byte vectors
// runs on any processor.
namespace coppice {
namespace {

bool wide = false;
bool pastCaches = false;

}  // namespace

bool detail::usesAvx512() { return wide; }
bool detail::writesPastCaches(std::size_t /*bytes*/) { return pastCaches; }

namespace lbm::detail {

template RowRunner<float> rowRunner<FixedCodec, wideVectorBytes>();
template RowRunner<float> rowRunner<PlainCodec<float>, wideVectorBytes>();
template RowRunner<double> rowRunner<PlainCodec<double>, wideVectorBytes>();
COPPICE_INSTANTIATE_WIDE_STEPS(D3Q19, PlainPopulations<float>);
COPPICE_INSTANTIATE_WIDE_STEPS(D2Q9, FixedPopulations);
COPPICE_INSTANTIATE_WIDE_STEPS(D2Q9, PlainPopulations<double>);

}  // namespace lbm::detail

namespace test {
namespace {

using lbm::FaceType;
using lbm::Precision;

TEST(RowSweep, GivesTheSameBitsWithAnyVectorsAndStores) {
  lbm::FlowProblem problem{.grid = {.cells = {277, 35, 3}},
                           .periodic = {false, false, true},
                           .viscosity = 1e-3,
                           .acceleration = {0, 1e-5, 0},
                           .smagorinskyConstant = 0.1,
                           .outflowViscosity = 0.02};
  problem.faces[0] = {FaceType::velocity, Point{0.05, 0, 0}};
  problem.faces[1] = {FaceType::outflow};
  stir(problem);
  for (const Precision precision : {Precision::fp16, Precision::fp32, Precision::fp64}) {
    problem.precision = precision;
    wide = pastCaches = false;
    const std::string expected = Simulation(problem, {8, 8, 3}).advance(3).digest();
    // Several patches a block; and rows whose padding ends within a wide vector.
    for (const Cell& blockCells : {problem.grid.cells, Cell{20, 17, 2}}) {
      for (const int choice : {1, 2, 3}) {
        wide = (choice & 1) != 0;
        pastCaches = (choice & 2) != 0;
        EXPECT_EQ(Simulation(problem, blockCells).advance(3).digest(), expected) << blockCells << ", choice " << choice;
      }
    }
  }
}

TEST(Populations, GiveTheSameBitsWithAnyVectors) {
  Random random(19);
  for (int trial = 0; trial < 60; ++trial) {
    const Precision precision = std::array{Precision::fp16, Precision::fp32, Precision::fp64}[trial % 3];
    const bool flat = precision != Precision::fp32;
    const Cell cells{trial % 2 == 0 ? 16 * random.integer(1, 10) : random.integer(17, 160), random.integer(4, 40),
                     flat ? 1 : random.integer(3, 5)};
    lbm::FlowProblem problem{.grid = {.cells = cells},
                             .periodic = {random.integer(0, 2) > 0, random.integer(0, 1) > 0, true},
                             .viscosity = 0.02,
                             .collision = lbm::CollisionModel::trt,
                             .lattice = flat ? lbm::Lattice::d2q9 : lbm::Lattice::d3q19};
    // At the ends of rows, and between them.
    for (int bodies = random.integer(0, 3); bodies > 0; --bodies) {
      const Point centre =
          Cell{8 * random.integer(0, static_cast<int>(cells.x) / 8), random.integer(0, 4), 1}.as<double>();
      problem.bodies.push_back(bodyOf(Sphere(centre, 0.1 * random.integer(10, 25))));
    }
    problem.precision = precision;
    stir(problem);
    // Rows of two cells are never taken as a whole vector.
    wide = false;
    const std::string expected = Simulation(problem, {2, 8, cells.z}).advance(4).digest();
    for (const Cell& blockCells :
         {cells, Cell{16 * random.integer(1, 4), random.integer(3, 12), 3}, Cell{random.integer(3, 40), 9, 5}}) {
      for (const bool widely : {false, true}) {
        wide = widely;
        EXPECT_EQ(Simulation(problem, blockCells).advance(4).digest(), expected)
            << "trial " << trial << ": " << cells << " in blocks of " << blockCells << (wide ? ", wide" : "");
      }
    }
  }
}

}  // namespace
}  // namespace test
}  // namespace coppice
