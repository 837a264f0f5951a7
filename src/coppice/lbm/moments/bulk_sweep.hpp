#pragma once

#include <memory>

#include "coppice/field/detail/pool.hpp"
#include "coppice/lbm/cells/step_parts.hpp"
#include "coppice/lbm/moments/bulk_step.hpp"
#include "coppice/lbm/moments/patches.hpp"

namespace coppice::lbm::detail {

/// Runs the bulk step over a rank's blocks, with the kernel that suits the device.
template <class T>
class BulkSweep {
 public:
  virtual ~BulkSweep() = default;
  virtual void run(const BulkStep<T>& step, StepPart part, const Progress& progress) = 0;
  virtual std::size_t bytes() const = 0;
};

/// Keeps a reference to the pool. If that slides, all its cells count as the border. Otherwise, with
/// `sharesGpu`, a small grid leaves room for other kernels.
template <class Codec>
std::unique_ptr<BulkSweep<typename Codec::Number>> makeBulkSweep(const Pool& pool, const TouchesBorder& touchesBorder,
                                                                 bool sharesGpu);

}  // namespace coppice::lbm::detail
