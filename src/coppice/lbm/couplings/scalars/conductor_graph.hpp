#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "coppice/lbm/couplings/scalars/conductor_kernels.hpp"
#include "coppice/lbm/couplings/scalars/routes.hpp"
#include "coppice/lbm/couplings/scalars/scalar_setup.hpp"
#include "coppice/lbm/couplings/scalars/surroundings.hpp"

namespace coppice::lbm::detail {

/// A link from a fluid cell to a node.
struct FluidContact {
  LevelCell node, fluid;
  int side = 0;
  double volumeReached = 0;
};

/// A rank's nodes, and all that each of them gains, in an order that no decomposition shows in.
struct ConductorGraph {
  std::vector<CellAddress> cells;         ///< Of the nodes, level by level.
  std::vector<std::int64_t> levelStarts;  ///< With the end of the last.
  std::vector<int> bodies;                ///< Those that have a node on any rank.
  std::vector<double> capacities;
  std::vector<std::int64_t> termStarts{0};
  std::vector<NodeTerm> terms;  ///< The place of a remote node is one in `remoteNodes`.
  std::vector<LevelCell> remoteNodes;
  std::vector<int> contactNodes;  ///< By the contacts' places, and negative at their other ends.
  PrescribedValues prescribed;
  /// For what each face and body conducts into the nodes, and then for each body's mean.
  std::vector<std::vector<NodeReading>> readings;
  std::vector<std::pair<int, double>> initialValues;  ///< Of the nodes whose bodies have their own.

  /// Negative if another rank holds it.
  int nodeAt(const Forest& forest, const LevelCell& cell) const;
};

/// The contacts' losses are those of a step of `timeStep`. Collective.
ConductorGraph graphOfConductors(const FlowLevels& flow, const ScalarSetup& setup,
                                 const ItemRoutes<FluidContact>& contacts, double timeStep);

}  // namespace coppice::lbm::detail
