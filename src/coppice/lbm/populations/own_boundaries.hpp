#pragma once

#include <array>
#include <vector>

#include "coppice/lbm/cells/cover.hpp"
#include "coppice/lbm/flow_results.hpp"
#include "coppice/lbm/physics/units.hpp"
#include "coppice/lbm/populations/own_link_kernels.hpp"
#include "coppice/lbm/populations/population_layout.hpp"
#include "coppice/lbm/walls/wall_table.hpp"
#include "coppice/reduce/detail/sums.hpp"

namespace coppice::lbm::detail {

/// The bodies that have a rule of the user's. The walls leave their links to bounce back.
template <class T>
class OwnBoundaries {
 public:
  OwnBoundaries(const FlowProblem& problem, const PopulationLayout& layout)
      : problem_(problem), device_(layout.device()) {
    for (int body = 0; body < std::ssize(problem.bodies); ++body) {
      if (const auto& own = problem.bodies[body].ownBoundary) {
        OwnBody& added = bodies_.emplace_back(OwnBody{body, static_cast<const LinkRule<T>*>(own->rule.get())});
        added.links = Buffer(device_, linksOf(body, layout, added.addresses));
        added.counted = added.links.count();
      }
    }
  }

  /// Puts the links first that count towards this level's loads.
  void setCover(const Cover& cover) {
    for (OwnBody& body : bodies_) {
      std::vector<OwnLink<T>> links = body.links.download();
      body.counted = 0;
      for (std::size_t i = 0; i < links.size(); ++i) {
        if (!cover.countsWallsAt(body.addresses[i])) continue;
        std::swap(links[i], links[body.counted]);
        std::swap(body.addresses[i], body.addresses[body.counted++]);
      }
      body.links.upload(links);
    }
  }

  void beforeExchange(const PopulationView<T>& view, std::int64_t step) {
    for (OwnBody& body : bodies_) body.rule->run(device_, view, body.links.data(), body.links.count(), step);
  }

  void afterExchange(const PopulationView<T>& view) const {
    for (const OwnBody& body : bodies_)
      forEachItem(device_, body.links.count(), ApplyOwnLinks<T>{view, body.links.data()});
  }

  /// Replaces those of its bodies. Collective.
  void setLoads(const PopulationView<T>& view, Summation& summation, const Communicator& ranks,
                std::vector<BodyLoad>& loads) const {
    const Units units = Units::of(problem_);
    for (const OwnBody& body : bodies_) {
      const OwnLinkLoads<T> terms{view, body.links.data(), loadFrameOf(problem_, body.index)};
      loads[body.index] = units.loadOf(summation.overItems(0, body.counted, terms).valuesOver(ranks));
    }
  }

  std::size_t bytes() const {
    std::size_t sum = 0;
    for (const OwnBody& body : bodies_) sum += body.links.bytes();
    return sum;
  }

 private:
  struct OwnBody {
    int index;
    const LinkRule<T>* rule;
    Buffer<OwnLink<T>> links;
    std::vector<CellAddress> addresses;  ///< Of their cells.
    std::int64_t counted = 0;
  };

  static std::vector<OwnLink<T>> linksOf(int body, const PopulationLayout& layout,
                                         std::vector<CellAddress>& addresses) {
    std::vector<OwnLink<T>> links;
    for (const LinkedCell& cell : layout.links().cells) {
      const Link* link = &layout.links().links[cell.firstLink];
      for (int direction = 0; direction < directionCount; ++direction) {
        if (!holds(cell.directions, direction)) continue;
        if (link->isOf(body) && holds(layout.map().lattice.directions, direction)) {
          links.push_back({layout.find(cell.address), direction, link->wallFraction});
          addresses.push_back(cell.address);
        }
        ++link;
      }
    }
    return links;
  }

  const FlowProblem& problem_;
  Device device_;
  std::vector<OwnBody> bodies_;
};

}  // namespace coppice::lbm::detail
