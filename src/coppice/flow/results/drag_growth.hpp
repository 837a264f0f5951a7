#pragma once

#include <filesystem>
#include <span>

#include "coppice/comm/communicator.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/lbm/flow_results.hpp"

namespace coppice::flow {

/// A table of the mean drag and lift coefficients of all that lies upstream of each place along a tunnel's bodies. Each
/// rank gives its own samples. Collective.
void writeDragGrowth(const std::filesystem::path& file, const FlowCase& flowCase,
                     std::span<const lbm::SurfaceSample> samples, const Communicator& ranks);

}  // namespace coppice::flow
