#include "coppice/io/image/tiff_description.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

namespace coppice::detail {
namespace {

/// The number after `label`, or else 1.
std::int64_t countAfter(std::string_view text, std::string_view label) {
  std::int64_t count = 1;
  if (const std::size_t at = text.find(label); at != std::string_view::npos) {
    std::from_chars(std::to_address(text.begin() + at + label.size()), std::to_address(text.end()), count);
  }
  return count;
}

/// Programs label the one axis of a plain stack as they please. tifffile calls it channels.
bool hasSeveralAxes(std::int64_t channels, std::int64_t slices, std::int64_t frames) {
  constexpr std::int64_t mostColours = 4;
  const auto axes = std::ranges::count_if(std::initializer_list<std::int64_t>{channels, slices, frames},
                                          [](std::int64_t count) { return count > 1; });
  return axes > 1 || (channels > 1 && channels <= mostColours);
}

/// From tifffile's `{"shape": [12, 20, 24]}`.
std::int64_t pagesOfShape(std::string_view shape, std::int64_t pageSamples) {
  double samples = 1;
  for (std::size_t at = 0; at != std::string_view::npos; at = shape.find(',', at + 1)) {
    const std::size_t digit = shape.find_first_of("0123456789", at);
    if (digit != std::string_view::npos) samples *= static_cast<double>(countAfter(shape.substr(digit), ""));
  }
  return std::llround(std::clamp(samples / static_cast<double>(pageSamples), 1.0, 1e15));
}

}  // namespace

StackDescription describeStack(std::string_view description, std::int64_t pageSamples) {
  const auto count = [&](std::string_view label) { return countAfter(description, label); };
  if (description.starts_with("ImageJ=")) {
    return {count("\nimages="), hasSeveralAxes(count("\nchannels="), count("\nslices="), count("\nframes="))};
  }
  if (description.find("<OME") != std::string_view::npos) {
    // Its pages may lie in several files, and its channels may be a pixel's samples.
    const std::int64_t channels = count(" SizeC=\"") / std::max<std::int64_t>(1, count(" SamplesPerPixel=\""));
    return {1, hasSeveralAxes(channels, count(" SizeZ=\""), count(" SizeT=\""))};
  }
  // Other programs copy this description to single slices, so it counts only where it says that pages are unlisted.
  const std::size_t shape = description.find(R"("shape":)");
  if (shape == std::string_view::npos || description.find(R"("truncated": true)") == std::string_view::npos) return {};
  return {pagesOfShape(description.substr(shape, description.find(']', shape) - shape), pageSamples)};
}

}  // namespace coppice::detail
