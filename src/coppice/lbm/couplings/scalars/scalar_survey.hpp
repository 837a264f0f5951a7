#pragma once

#include <cstdint>
#include <vector>

#include "coppice/field/forest_field.hpp"
#include "coppice/lbm/couplings/scalars/scalar_cells.hpp"
#include "coppice/lbm/couplings/scalars/scalar_link.hpp"
#include "coppice/lbm/couplings/scalars/scalar_setup.hpp"
#include "coppice/lbm/couplings/scalars/surroundings.hpp"
#include "coppice/lbm/walls/wall_geometry.hpp"

namespace coppice::lbm::detail {

/// What bounds the fluid in a rank's leaves of one level, for one scalar.
struct ScalarSurvey {
  struct OwnedLink {
    ScalarLink link;
    std::int64_t owner = -1;  ///< As in `ScalarSetup::conditionsIn`.
  };
  /// A link to a coarser cell or a conductor's. Its `place` is yet to be set.
  struct Contact {
    std::size_t link;
    LevelCell own, other;
  };

  std::vector<OwnedLink> links;  ///< Those of a cell stand together.
  std::vector<Contact> withCoarser;
  std::vector<Contact> withConductors;
  PrescribedValues values;  ///< In lattice units.
};

/// Also sets the interior of `flags`.
ScalarSurvey surveyScalar(const FlowLevels& flow, int level, WallGeometry& walls, const ScalarSetup& setup,
                          ForestField<CellFlags>& flags);

}  // namespace coppice::lbm::detail
