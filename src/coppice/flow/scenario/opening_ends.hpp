#pragma once

#include <string>
#include <vector>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/app/scenario/setting.hpp"
#include "coppice/flow/case/references.hpp"
#include "coppice/geometry/vessel_end.hpp"

// Which of a vessel's ends the [[opening]] entries with no disk stand for.
namespace coppice::flow {

/// The ends of all vessels that lie in the domain, largest first. Users number them from 1.
std::vector<VesselEnd> vesselEndsOf(const std::vector<BodyReference>& bodies, const Grid& grid);

/// For each entry, the indices of its ends: none for one with a disk. Fills in the default of "end".
std::vector<std::vector<std::size_t>> assignEnds(const std::vector<detail::Setting>& entries,
                                                 const std::vector<VesselEnd>& ends, const detail::Domain& domain);

/// Such as "end 2 at (0.2, 0.09, 0.03), 0.0113 m wide".
std::string endText(const std::vector<VesselEnd>& ends, std::size_t index, const detail::Domain& domain);

}  // namespace coppice::flow
