#pragma once

#include <cstdint>
#include <vector>

#include "coppice/halo/detail/mailbox.hpp"
#include "coppice/lbm/faces/face_list.hpp"
#include "coppice/lbm/populations/population_border_kernels.hpp"
#include "coppice/lbm/populations/population_layout.hpp"

// What comes back along a border link, unless it bounces, has gone out of some cell: of the neighbour on another rank,
// or of the cell whose mirror image lies beyond a slip or pressure face. Only those populations travel.
namespace coppice::lbm::detail {

/// A fluid cell before a pressure face or an outflow.
struct OpenCell {
  CellIndex cell = 0;
  int face = 0;
  CellAddress address;
};

/// Routes pass through one mailbox: first what goes to other ranks, then what stays here, then what arrives.
struct RoutePlan {
  std::vector<OpenCell> openCells;  ///< By face, and then by cell.
  std::vector<RouteStart> starts;   ///< For the first two parts of the mailbox.
  std::vector<RouteEnd> ends;       ///< For the last two.
  std::int64_t leaving = 0;
  std::vector<Mailbox::Run> sends;
  std::vector<Mailbox::Run> receives;
};

/// TRT's pressure faces take the mirror image with the opposite sign, which adds no energy, and is exact for creeping
/// flow. Inertia makes it brake an inflow, so above a cell Reynolds number of 1 they copy the cell as all others do,
/// until that would feed the odd moments, which TRT barely damps.
inline bool negatesImage(const FlowProblem& problem, int face) {
  const double cellReynolds = problem.expectedSpeed * problem.grid.spacing / problem.viscosity;
  return problem.collision == CollisionModel::trt && problem.faces[face].type == FaceType::pressure &&
         (cellReynolds < 1 || cellReynolds > 7);
}

/// Collective.
RoutePlan planRoutes(const FlowProblem& problem, const PopulationLayout& layout);

}  // namespace coppice::lbm::detail
