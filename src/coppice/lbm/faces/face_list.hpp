#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "coppice/halo/detail/borrowed_ghosts.hpp"
#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/physics/cumulant.hpp"

namespace coppice::lbm::detail {

/// How a ghost cell follows from the cell that it mirrors. Beyond an edge several faces have a say, and each
/// quantity goes to the first that sets it: resting wall, moving wall, velocity, slip, pressure, outflow.
struct FaceRule {
  static constexpr std::int8_t none = -1;

  Vector3<std::int8_t> outside;  ///< The step from the mirrored cell to the ghost.
  std::uint8_t slipAxes = 0;     ///< One bit an axis.
  std::uint8_t firmAxes = 0;     ///< Those whose face sets the normal velocity.
  std::int8_t velocityFace = none;
  std::int8_t densityFace = none;
};

FaceRule ruleBeyond(const FlowProblem& problem, const Direction& outside);
bool setsDensity(const Face& face);
/// The cells of the domain that touch a face.
CellInterval layerBefore(const Grid& grid, int face);

struct FaceCell {
  CellAddress ghost;
  FaceRule rule;
  bool solid = false;  ///< It mirrors a solid cell, and stays at rest.
};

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

/// What a face prescribes, in lattice units and before the ramp.
template <class T>
struct FaceValue {
  Vector3<T> velocity;
  T excessDensity = 0;
  T initialExcessDensity = 0;  ///< Where the ramp starts from.
};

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

Sponge spongeOf(const FlowProblem& problem);

}  // namespace coppice::lbm::detail
