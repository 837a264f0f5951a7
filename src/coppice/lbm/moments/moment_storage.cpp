#include "coppice/lbm/moments/moment_storage.hpp"
#include "coppice/lbm/engine/state_bytes.hpp"

namespace coppice::lbm::detail {

MomentStorage::MomentStorage(const FlowProblem& problem, const Forest& forest, Device device)
    : isFixed_(problem.precision == Precision::fp16) {
  const auto wordBytes = static_cast<std::size_t>(2 * storedNumberBytes(problem.precision));
  const FieldOptions options{.components = wordCount, .alignment = wordBytes * rowGranule(problem.precision)};
  const int slack = slackOf(problem, forest);
  pool_ = std::make_shared<Pool>(Tiling(forest), device, wordBytes, options, slack);
  if (slack == 0) next_ = std::make_unique<Pool>(Tiling(forest), device, wordBytes, options);
}

void MomentStorage::advance() {
  if (next_) {
    pool_->swapData(*next_);
  } else {
    pool_->slide();
  }
}

}  // namespace coppice::lbm::detail
