#include "coppice/lbm/walls/wall_laws.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "coppice/lbm/physics/wall_friction.hpp"

namespace coppice::lbm::detail {

std::vector<double> tabulate(const WallLaw& distanceAt) {
  std::vector<double> gains(WallLawTable::entries, 1);
  for (int entry = 1; entry < WallLawTable::entries; ++entry) {
    const double reynolds = std::pow(static_cast<double>(entry) / WallLawTable::entriesPerUnit, 8);
    double low = 0;
    double high = 100;
    for (int halving = 0; halving < 64; ++halving) {
      const double speed = (low + high) / 2;
      (speed * distanceAt(speed) < reynolds ? low : high) = speed;
    }
    gains[entry] = distanceAt(high) / high;
  }
  return gains;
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
