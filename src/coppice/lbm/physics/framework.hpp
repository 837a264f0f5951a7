#pragma once

namespace coppice::detail {}

namespace coppice::lbm::detail {

// The framework's internals, which this namespace would otherwise hide.
using namespace coppice::detail;

}  // namespace coppice::lbm::detail
