#pragma once

#include <cstdint>
#include <string_view>

namespace coppice::detail {

/// What the description of a TIFF file's first page says of its stack, as ImageJ, tifffile and OME word it.
struct StackDescription {
  std::int64_t pages = 1;
  /// The pages run along more than one axis, such as z and time, or are the few channels of one picture.
  bool isHyperstack = false;
};

/// `pageSamples` counts the samples of all of a page's pixels.
StackDescription describeStack(std::string_view description, std::int64_t pageSamples);

}  // namespace coppice::detail
