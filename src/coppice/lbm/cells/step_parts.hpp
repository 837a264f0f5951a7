#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "coppice/device/detail/buffer.hpp"
#include "coppice/device/detail/read_only.hpp"
#include "coppice/lbm/physics/framework.hpp"

namespace coppice::lbm::detail {

/// A step first does the work that its messages depend on, and the rest while they travel.
enum class StepPart : std::uint8_t { border, inner };

/// Keeps messages moving. Every thread of a sweep on the CPU calls it now and then.
using Progress = std::function<void()>;

/// Some indices, for a kernel to go through.
struct Items {
  const std::uint32_t* listed = nullptr;  ///< Null for all from 0 on.
  std::int64_t count = 0;

  COPPICE_KERNEL std::int64_t operator[](std::int64_t i) const { return listed == nullptr ? i : readOnly(listed + i); }
};

/// The indices from 0 on, shared out between the parts of a step. With none at the border, it takes no memory.
class SplitItems {
 public:
  using IsBorder = std::function<bool(std::uint32_t)>;

  SplitItems() = default;
  SplitItems(Device device, std::size_t count, const IsBorder& isBorder);
  /// Each part keeps this order of the indices, if there is a border.
  SplitItems(Device device, std::vector<std::uint32_t> order, const IsBorder& isBorder);

  Items operator[](StepPart part) const {
    if (part == StepPart::border) return {listed_.data(), borderCount_};
    return {listed_.data() + borderCount_, count_ - borderCount_};
  }
  std::size_t bytes() const { return listed_.bytes(); }

 private:
  std::int64_t count_ = 0;
  std::int64_t borderCount_ = 0;
  Buffer<std::uint32_t> listed_;
};

}  // namespace coppice::lbm::detail
