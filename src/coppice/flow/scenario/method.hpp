#pragma once

#include <optional>
#include <string>

#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/log.hpp"
#include "coppice/flow/scenario/flow_case.hpp"

// The keys of [method] that choose how the flow is computed. Those that choose the time step are in units.hpp.
namespace coppice::flow {

/// A cell Reynolds number. TRT barely damps its odd moments, and gives way sooner at the corners of an inlet.
inline constexpr double largestSafeForTrt = 10;

/// What a key of [method] with the value "auto" came to in the run that a restart continues.
std::optional<std::string> earlierChoice(const detail::Invocation& invocation, const char* key);

/// The collision, lattice, precision, walls and storage.
void readScheme(const detail::Setting& method, bool porous, FlowCase& flowCase);

/// Once the speeds are known, which the default collision depends on.
void settleCollision(const detail::Invocation& invocation, const Attempt& attempt, FlowCase& flowCase);

/// Once the length of the run is known. Until then, the default is taken for fp32.
void choosePrecision(const detail::Setting& method, const Log& log, FlowCase& flowCase);

/// The share by which round-off alone may move a velocity or a force.
double roundOffNoise(const lbm::FlowProblem& problem);

}  // namespace coppice::flow
