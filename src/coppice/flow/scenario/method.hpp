#pragma once

#include <optional>
#include <string>
#include "coppice/app/platform/invocation.hpp"
#include "coppice/flow/case/flow_case.hpp"

// The keys of [method] that choose how the flow is computed. Those that choose the time step are in time_step.hpp.
namespace coppice::flow {

/// A cell Reynolds number. TRT barely damps its odd moments, and gives way sooner at the corners of an inlet.
inline constexpr double largestSafeForTrt = 10;

/// What a key of [method] with the value "auto" came to in the run that a restart continues.
std::optional<std::string> earlierChoice(const detail::Invocation& invocation, const char* key);

struct Scheme {
  lbm::CollisionModel collision = lbm::CollisionModel::cumulant;
  lbm::Lattice lattice = lbm::Lattice::d3q27;
  bool isCollisionOpen = false;  ///< The scenario leaves it to the flow's speed.
  bool reducedPressure = true;
  lbm::Precision precision = lbm::Precision::fp32;  ///< Until `choosePrecision`, unless it is given.
  lbm::WallScheme walls = lbm::WallScheme::interpolated;
  double magicNumber = 3.0 / 16;
  lbm::Storage storage = lbm::Storage::automatic;
};

Scheme readScheme(const detail::Setting& method, int dimensions, bool porous);

lbm::FlowProblem withScheme(lbm::FlowProblem problem, const Scheme& scheme);

/// TRT's, if the collision was left open and the flow's speeds suit that.
std::optional<Scheme> gentlerScheme(const detail::Invocation& invocation, const Attempt& attempt,
                                    const FlowSetup& setup, const Units& units);

lbm::Precision choosePrecision(const detail::Setting& method, const ScheduledFlow& flow, const Log& log);

}  // namespace coppice::flow
