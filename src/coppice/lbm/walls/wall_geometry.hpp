#pragma once

#include <optional>
#include <span>

#include "coppice/lbm/walls/link_list.hpp"

namespace coppice::lbm::detail {

/// The one owner of a level's solid cells and cut links on a rank. The engine and its couplings make their own lists
/// from these, and the host's copies can then be dropped.
class WallGeometry {
 public:
  /// Keeps a reference to `problem`. The flags of the solid cells lie on `device`.
  WallGeometry(const FlowProblem& problem, Forest forest, Device device)
      : problem_(&problem), forest_(std::move(forest)), device_(device) {}

  /// Traces the problem's bodies and openings as they are now.
  void update() {
    solid_.emplace(forest_, device_, FieldOptions{.pitched = false});
    links_ = findLinks(*problem_, *solid_);
  }

  // Each updates the geometry if it has been dropped.
  const LinkList& links() {
    if (!links_) update();
    return links_.value();
  }
  /// 1 in a body, and 0 in the fluid. A copy of the handle keeps the flags.
  const ForestField<std::uint8_t>& solid() {
    if (!solid_) update();
    return solid_.value();
  }

  void drop() {
    solid_.reset();
    links_.reset();
  }

 private:
  const FlowProblem* problem_;
  Forest forest_;
  Device device_;
  std::optional<ForestField<std::uint8_t>> solid_;
  std::optional<LinkList> links_;
};

}  // namespace coppice::lbm::detail
