#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <string_view>

#include "coppice/core/text.hpp"
#include "coppice/io/volume/voxel_segmenter.hpp"

namespace coppice::detail {
namespace {

constexpr std::string_view betweenVoxels = " \t\r\n,;\x1a";

std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

/// Calls `take` with each number of a line, and returns the first word that is none.
template <class Take>
std::string_view forEachNumber(std::string_view line, const Take& take) {
  for (std::size_t at = line.find_first_not_of(betweenVoxels); at < line.size() && line[at] != '#';
       at = line.find_first_not_of(betweenVoxels, at)) {
    const std::string_view word = line.substr(at, line.find_first_of(betweenVoxels, at) - at);
    double value = 0;
    const char* const end = std::to_address(word.end());
    const auto [stop, error] = std::from_chars(std::to_address(word.begin()), end, value);
    if (error != std::errc{} || stop != end) return word;
    take(static_cast<float>(value));
    at += word.size();
  }
  return {};
}

/// The same for the whole text, in which lines with words may come before the first number.
template <class Take>
void forEachVoxelOfText(const InputFile& file, std::string_view text, const Take& take) {
  bool started = false;
  for (std::int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    if (!started && !forEachNumber(line, [](float) {}).empty()) continue;
    const std::string_view word = forEachNumber(line, [&](float value) {
      started = true;
      take(value);
    });
    if (word.empty()) continue;
    file.refuse(fmt::format(R"(it is text, and line {} holds "{}", which is no number)", number, word.substr(0, 40)));
  }
}

}  // namespace

bool isTextVolume(InputFile& file) {
  const std::string start = file.start(4096);
  const auto isText = [](char letter) {
    return static_cast<unsigned char>(letter) >= ' ' || betweenVoxels.find(letter) != std::string_view::npos;
  };
  const auto isOfNumber = [](char letter) {
    return (letter >= '0' && letter <= '9') || betweenVoxels.find(letter) != std::string_view::npos;
  };
  return std::ranges::all_of(start, isText) && 2 * std::ranges::count_if(start, isOfNumber) > std::ssize(start) &&
         start.find_first_of(betweenVoxels) != std::string::npos &&
         start.find_first_of("0123456789") != std::string::npos;
}

void readTextVolume(InputFile& file, const Cell& size, VoxelSegmenter& segmenter) {
  const std::shared_ptr<const std::byte> bytes = file.mapped();
  const std::string_view text =
      withoutByteOrderMark({reinterpret_cast<const char*>(bytes.get()), static_cast<std::size_t>(file.size())});
  const std::int64_t voxels = file.product({size.x, size.y, size.z});
  std::int64_t count = 0;
  std::vector<float> values;
  forEachVoxelOfText(file, text, [&](float value) {
    if (count++ < 3) values.push_back(value);
  });
  const std::int64_t surplus = count - voxels;
  bool fits = surplus == 0 || surplus == 3 || (surplus == 2 && size.z == 1);
  for (int axis = 0; fits && axis < surplus; ++axis) fits = values[axis] == static_cast<float>(size[axis]);
  if (!fits) {
    file.refuse(fmt::format("it is text with {} numbers, and {} voxels are {}", count, sizeText(size), voxels));
  }

  values.clear();
  std::int64_t skipped = 0;
  forEachVoxelOfText(file, text, [&](float value) {
    if (skipped++ < surplus) return;
    values.push_back(value);
    if (std::ssize(values) < size.x) return;
    segmenter.add(values);
    values.clear();
  });
}

}  // namespace coppice::detail
