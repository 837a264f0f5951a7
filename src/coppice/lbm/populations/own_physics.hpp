#pragma once

#include <memory>
#include <type_traits>

#include "coppice/lbm/populations/population_bulk.hpp"
#include "coppice/lbm/wall_link.hpp"

// How a user's kernels, which their own source builds, reach the library's engine.
namespace coppice::lbm::detail {

template <class T>
inline constexpr Precision precisionOf = std::is_same_v<T, float> ? Precision::fp32 : Precision::fp64;

/// That of the arithmetic, whatever is stored.
constexpr Precision computedIn(Precision precision) {
  return precision == Precision::fp16 ? Precision::fp32 : precision;
}

class OwnCollision {
 public:
  Lattice lattice;
  Precision precision;
  std::shared_ptr<const void> bulk;  ///< A `PopulationBulk` of that precision.
};

class OwnBoundary {
 public:
  Precision precision;
  std::shared_ptr<const void> rule;  ///< A `LinkRule` of that precision.
};

struct CellByCell {
  template <class Kernel>
  static void run(const Kernel& kernel, CellIndex first, CellIndex end) {
    for (CellIndex cell = first; cell < end; ++cell) kernel.update(cell);
  }
};

template <class T>
struct OwnLink {
  CellIndex cell = 0;
  int direction = 0;
  T wallFraction = 0;
  T change = 0;  ///< What the rule gave in the last step, less what went out.
};

template <class T>
class LinkRule {
 public:
  virtual ~LinkRule() = default;
  /// Sets each link's `change`, while all outgoing populations can be read.
  virtual void run(Device device, const PopulationView<T>& view, OwnLink<T>* links, std::int64_t count,
                   std::int64_t step) const = 0;
};

template <class T, class Rule>
struct AskRule {
  PopulationView<T> view;
  OwnLink<T>* links;
  std::int64_t step;
  Rule rule;

  COPPICE_KERNEL void operator()(std::int64_t i) const {
    OwnLink<T>& own = links[i];
    const PopulationMap& map = view.map;
    WallLink<T> link{directionAt(own.direction),
                     static_cast<T>(map.lattice.weights[own.direction]),
                     view.outgoing(own.cell, own.direction),
                     own.wallFraction,
                     map.global(map.addressOf(own.cell)),
                     0,
                     Vector3<T>(),
                     step};
    view.sumOutgoing(own.cell, link.excessDensity, link.velocity);
    own.change = rule(link) - link.outgoing;
  }
};

template <class T, class Rule>
class OwnLinkRule final : public LinkRule<T> {
 public:
  explicit OwnLinkRule(const Rule& rule) : rule_(rule) {}

  void run(Device device, const PopulationView<T>& view, OwnLink<T>* links, std::int64_t count,
           std::int64_t step) const override {
    forEachItem(device, count, AskRule<T, Rule>{view, links, step, rule_});
  }

 private:
  Rule rule_;
};

}  // namespace coppice::lbm::detail
