#pragma once

#include <memory>

#include "coppice/field/detail/pool.hpp"
#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/moments/flow_view.hpp"

namespace coppice::lbm::detail {

/// The moments of a rank's blocks, and room for those of the next step: a second pool, or the slack of the first.
class MomentStorage {
 public:
  MomentStorage(const FlowProblem& problem, const Forest& forest, Device device);

  const std::shared_ptr<Pool>& pool() const { return pool_; }
  bool isFixed() const { return isFixed_; }

  /// `step` counts the steps that have led to the state.
  template <class T>
  MomentField<T> present(std::int64_t step) const {
    return fieldAt<T>(pool_->data(), step);
  }
  template <class T>
  MomentField<T> next(std::int64_t step) {
    return fieldAt<T>(next_ ? next_->data() : pool_->slid(), step);
  }
  /// Makes the next moments the present ones.
  void advance();

  std::size_t bytes() const { return pool_->bytes() + (next_ ? next_->bytes() : 0); }

 private:
  template <class T>
  MomentField<T> fieldAt(std::byte* data, std::int64_t step) const {
    const FieldShape& shape = pool_->slotShape();
    return {data,
            Cell{shape.xStride(), shape.yStride(), shape.zStride()}.as<int>(),
            static_cast<int>(shape.fStride()),
            shape.allocatedElements(),
            pool_->blocks().entries().data(),
            isFixed_,
            isFixed_ ? Dither(step) : Dither()};  // Arguments that stay the same need no update in a graph.
  }

  std::shared_ptr<Pool> pool_;
  std::unique_ptr<Pool> next_;
  bool isFixed_;
};

}  // namespace coppice::lbm::detail
