#include "coppice/lbm/walls/wall_laws.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "coppice/lbm/physics/wall_friction.hpp"

namespace coppice::lbm::detail {
namespace {

/// u⁺ at the Reynolds number u y / ν.
double speedAt(const WallLaw& distanceAt, double reynolds) {
  double low = 0;
  double high = 100;
  for (int halving = 0; halving < 64; ++halving) {
    const double speed = (low + high) / 2;
    (speed * distanceAt(speed) < reynolds ? low : high) = speed;
  }
  return high;
}

}  // namespace

std::vector<double> tabulate(const WallLaw& distanceAt) {
  std::vector<double> gains(WallLawTable::entries, 1);
  for (int entry = 1; entry < WallLawTable::entries; ++entry) {
    const double speed = speedAt(distanceAt, std::pow(static_cast<double>(entry) / WallLawTable::entriesPerUnit, 8));
    gains[entry] = distanceAt(speed) / speed;
  }
  return gains;
}

FrictionBound<double> frictionBoundOf(const FlowProblem& problem, double viscosity) {
  // The law's u_τ / u changes by a tenth when the speed does by a factor of two.
  constexpr double usualSpeed = 0.06;
  constexpr double highSpeed = 0.1;
  constexpr double height = 0.5;
  FrictionBound<double> bound;
  const auto add = [&](const WallLaw& law, const auto& wall) {
    const double friction = std::max(1 / speedAt(law, usualSpeed * height / viscosity),
                                     roughFrictionAt(height, wall.roughness / problem.grid.spacing));
    bound.factor = std::max(bound.factor, 3 * friction / std::sqrt(eddyFactorOf(1)));
    if (!wall.velocity.isZero()) bound.leastSpeed = highSpeed;
  };
  for (const Body& body : problem.bodies) {
    if (body.wallModel) add(body.wallLaw ? *body.wallLaw : spaldingsLaw, body);
  }
  for (int face = 0; face < 6; ++face) {
    if (problem.modelsFace(face)) add(spaldingsLaw, problem.faces[face]);
  }
  return bound;
}

WallLaws::WallLaws(const FlowProblem& problem) {
  if (std::ranges::none_of(problem.bodies, &Body::wallModel)) return;
  std::map<const WallLaw*, int> known;
  for (const Body& body : problem.bodies) {
    const auto [place, isNew] = known.emplace(body.wallLaw.get(), static_cast<int>(tables.size()));
    if (isNew) std::ranges::copy(tabulate(body.wallLaw ? *body.wallLaw : spaldingsLaw), std::back_inserter(tables));
    starts.push_back(place->second);
  }
}

}  // namespace coppice::lbm::detail
