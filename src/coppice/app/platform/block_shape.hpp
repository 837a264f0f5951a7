#pragma once

#include "coppice/app/platform/invocation.hpp"
#include "coppice/app/scenario/domain.hpp"

namespace coppice::detail {

/// The scenario's block shape, or else `fallback`, unless it makes more blocks than a forest holds. Not collective.
Cell chooseBlockCells(const Invocation& invocation, const Domain& domain, const Cell& fallback);

}  // namespace coppice::detail
