#include "coppice/lbm/cells/step_parts.hpp"

#include <algorithm>
#include <numeric>

namespace coppice::lbm::detail {
namespace {

std::vector<std::uint32_t> indicesBelow(std::size_t count) {
  std::vector<std::uint32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

SplitItems::SplitItems(Device device, std::size_t count, const IsBorder& isBorder)
    : SplitItems(device, indicesBelow(count), isBorder) {}

SplitItems::SplitItems(Device device, std::vector<std::uint32_t> order, const IsBorder& isBorder)
    : count_(std::ssize(order)), borderCount_(std::ranges::stable_partition(order, isBorder).begin() - order.begin()) {
  if (borderCount_ > 0) listed_ = Buffer(device, order);
}

}  // namespace coppice::lbm::detail
