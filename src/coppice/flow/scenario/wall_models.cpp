#include "coppice/flow/scenario/wall_models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coppice/core/detail/lower_case.hpp"
#include "coppice/core/magnitude.hpp"
#include "coppice/flow/estimates/inlets.hpp"
#include "coppice/flow/estimates/narrows.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/geometry/detail/boxes.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

std::string choiceOf(const Setting& wall) {
  return wall["wall_model"].exists() ? wall["wall_model"].choice({"auto", "none", "log"}) : "auto";
}

/// Whether the first cell's centre lies beyond the viscous sublayer.
bool missesSublayer(const ScheduledFlow& flow, double friction, double spacing) {
  return flow.units.referenceVelocity * std::sqrt(friction / 2) * spacing / 2 > 4 * flow.problem.viscosity;
}

/// A layer that is laminar separates early, and would not with the model. The friction is that of the 1/7 power law.
bool needsModelInStream(const ScheduledFlow& flow, double length, double spacing) {
  constexpr double transition = 3e5;
  const double reynolds = flow.units.referenceVelocity * length / flow.problem.viscosity;
  return reynolds > transition && missesSublayer(flow, 0.027 * std::pow(reynolds, -1.0 / 7), spacing);
}

/// A pulse delays the transition. The friction is that of Blasius.
bool needsModelInDuct(const ScheduledFlow& flow, double width, double spacing) {
  const bool pulses = std::ranges::any_of(inletsOf(flow), [](const Inlet& inlet) { return inlet.flow.variesInTime(); });
  const double reynolds = flow.units.referenceVelocity * width / flow.problem.viscosity;
  return reynolds > (pulses ? 1e4 : 4000) && missesSublayer(flow, 0.079 * std::pow(reynolds, -0.25), spacing);
}

/// Of the longest body that stands in the stream, which counts for all: the wheels of a car lie in its turbulence.
double lengthOfObstacles(const ScheduledFlow& flow) {
  double longest = 0;
  for (const BodyReference& body : flow.bodies) {
    if (body.isHollow || body.isVoxels()) continue;
    longest = std::max(longest, lengthAlong(detail::intersection(body.bounds, body.tile), flow.wind.direction));
  }
  return longest;
}

/// A checkpoint from before the key had none.
bool choose(const Setting& wall, bool isAsked, bool isNeeded) {
  const Setting key = wall["wall_model"];
  const char* const chosen = isAsked || isNeeded ? "log" : "none";
  if (key.exists() && choiceOf(wall) == "auto") key.replace(chosen);
  key.orElse(chosen, isAsked ? "log" : "none");
  return choiceOf(wall) == "log";
}

/// Where the inflow beside a rough ground is slower than above, it stands for a boundary layer that is to hold.
Point sustainedVelocityOn(const ScheduledFlow& flow, int ground) {
  const Setting key = flow.faceEntries.at(ground).value()["sustain"];
  const lbm::FlowProblem& problem = flow.problem;
  for (int face = 0; face < 6 && problem.faces.at(ground).roughness > 0; ++face) {
    const lbm::Face& inlet = problem.faces.at(face);
    if (inlet.type != lbm::FaceType::velocity || face / 2 == ground / 2 || inlet.velocity.variesInTime()) continue;
    const auto atHeight = [&](double cells) {
      BoundingBox line = faceRegion(flow.domain, face);
      const double offset = (ground % 2 == 0 ? cells : -cells) * problem.grid.spacing;
      line.min[ground / 2] = line.max[ground / 2] = faceRegion(flow.domain, ground).min[ground / 2] + offset;
      return meanOver(pointsIn(line, flow.domain), inlet.velocity, 0);
    };
    if (magnitude(atHeight(0.5)) >= 0.95 * magnitude(atHeight(5.5))) continue;
    return key.orElse(true).flag() ? atHeight(0.5) : Point{};
  }
  if (key.exists() && key.flag())
    key.refuse(R"(needs a "roughness", and beside this face a steady inflow that grows with the distance from it)");
  return {};
}

}  // namespace

bool asksForWallModel(const Setting& wall) { return choiceOf(wall) == "log" || readRoughness(wall) > 0; }

double readRoughness(const Setting& wall) {
  const Setting key = wall["roughness"];
  const double roughness = key.exists() ? key.nonNegative() : 0;
  if (roughness > 0 && choiceOf(wall) == "none") key.refuse(R"(has no effect with wall_model = "none")");
  return roughness;
}

lbm::FlowProblem withWallModels(const ScheduledFlow& flow, const Log& log) {
  lbm::FlowProblem problem = flow.problem;
  const bool mayModel = problem.smagorinskyConstant > 0 && !problem.usesPopulations() && !problem.rheology;
  const std::optional<double> duct = ductWidth(flow);
  const double obstacles = lengthOfObstacles(flow);
  const double fine = flow.resolvingSpacing();
  for (std::size_t index = 0; index < problem.bodies.size(); ++index) {
    const BodyReference& body = flow.bodies[index];
    const double length = lengthAlong(detail::intersection(body.bounds, body.tile), flow.wind.direction);
    const bool linesDuct = body.isHollow || length > 0.99 * lengthAlong(body.tile, flow.wind.direction);
    const bool isNeeded =
        linesDuct && duct ? needsModelInDuct(flow, *duct, fine) : needsModelInStream(flow, obstacles, fine);
    bool& isModelled = problem.bodies[index].wallModel;
    isModelled = choose(body.entry, isModelled, mayModel && !body.isVoxels() && isNeeded);
  }
  const double coarse = problem.grid.spacing;
  const bool isNeeded = duct && obstacles == 0 ? needsModelInDuct(flow, *duct, coarse)
                                               : needsModelInStream(flow, flow.domain.longestSide(), coarse);
  for (int index = 0; index < 6; ++index) {
    lbm::Face& face = problem.faces.at(index);
    const std::optional<Setting>& entry = flow.faceEntries.at(index);
    if (!entry || detail::lowerCase((*entry)["type"].text()) != "wall") continue;
    face.wallModel = choose(*entry, face.wallModel, mayModel && isNeeded);
    if (face.wallModel && problem.usesPopulations())
      (*entry)["wall_model"].refuse(R"(= "log" on a face needs method.collision = "cumulant")");
    face.sustainedVelocity = sustainedVelocityOn(flow, index);
  }
  if (problem.hasWallModel() && !flow.problem.hasWallModel())
    log.info("note: the grid cannot resolve the turbulent boundary layers, so the wall model is on");
  return problem;
}

}  // namespace coppice::flow
