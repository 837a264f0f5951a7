#pragma once

#include <cstdint>
#include <string>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/app/scenario/value.hpp"

// How every app says when and where a run has diverged.
namespace coppice::detail {

/// "at step 7 (t = 0.7 s) in cell (1, 2), at (0.15, 0.25) m"
std::string divergenceText(const Domain& domain, std::int64_t step, double time, const Cell& cell);

/// The summary's "divergence".
Value divergenceSummary(const Domain& domain, std::int64_t step, const Cell& cell);

}  // namespace coppice::detail
