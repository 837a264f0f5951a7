#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "coppice/halo/detail/borrowed_ghosts.hpp"
#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/faces/face_rule.hpp"
#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/physics/sponge.hpp"

namespace coppice::lbm::detail {

FaceRule ruleBeyond(const FlowProblem& problem, const Direction& outside);
bool setsDensity(const Face& face);
/// The cells of the domain that touch a face.
CellInterval layerBefore(const Grid& grid, int face);

/// Calls `visit(address, cell)` for those of a rank.
template <class Visit>
void forEachCellBefore(const Grid& grid, const Forest& forest, int face, const Visit& visit) {
  for (const int local : forest.localBlocks()) {
    const CellInterval block = forest.interval(forest.localId(local));
    layerBefore(grid, face).intersection(block).forEach([&](const Cell& cell) {
      visit(CellAddress{slotOf(local), (cell - block.min).as<int>()}, cell);
    });
  }
}

/// The ghost cells of a rank that lie beyond the domain's faces.
struct FaceList {
  /// One ghost region of a block. Its cells stand together in the list, with x running fastest.
  struct Region {
    int block = 0;
    CellInterval ghosts;  ///< In global indices.
    FaceRule rule;
    bool isAtEdge = false;  ///< Or at a corner of the block.
    std::int64_t first = 0;
  };

  std::vector<FaceCell> cells;
  std::vector<Region> regions;
  /// The regions at the list's start whose values change in space and in time.
  std::size_t changingRegions = 0;
};

FaceList listFaceCells(const FlowProblem& problem, const Forest& forest, const BorrowedGhosts& ghosts);

template <class T>
FaceValue<T> roundedValue(const FaceValue<double>& value) {
  return {value.velocity.as<T>(), static_cast<T>(value.excessDensity), static_cast<T>(value.initialExcessDensity)};
}

/// How a face's value varies.
Dependence dependenceOf(const FlowProblem& problem, int face);

/// At the point of `face` that is nearest to the centre of `cell`. Each thread needs its own copy of `problem`.
FaceValue<double> faceValueAt(const FlowProblem& problem, int face, const Cell& cell, double time);

/// The share of the way to their values that faces have come: half a cosine wave.
double rampAt(const FlowProblem& problem, double time);

/// What the datum has risen by since the start, as a density. The faces that set the pressure take it off theirs.
double levelRiseAt(const FlowProblem& problem, double time);

/// The share by which an outflow's running mean follows the velocity in a step, and that mean's name in the state.
double outflowMeanRate(const FlowProblem& problem, int face);
std::string outflowMeanName(int face);

template <class T>
T firstMeanOf(const FlowProblem& problem) {
  return static_cast<T>(startsBlank(problem) ? lostMean : unstartedMean);
}

/// The mean lattice speed at which the inflow prescribed at a time, before the ramp, leaves the open faces.
double expectedOutflowSpeed(const FlowProblem& problem, double time);
/// Whether an outflow face needs that speed anew in each step.
bool expectedOutflowVaries(const FlowProblem& problem);

/// The mean of −∇p / ρ between opposite faces that set the pressure, on the lattice.
Point pressureDriveAt(const FlowProblem& problem, double time);

Sponge spongeOf(const FlowProblem& problem);

}  // namespace coppice::lbm::detail
