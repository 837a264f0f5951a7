#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "coppice/core/error.hpp"
#include "coppice/io/arrays/pvp_header.hpp"
#include "coppice/io/pvp_file.hpp"

namespace coppice {
namespace {

using detail::bytesOf;
using detail::InputFile;
using detail::PvpHeader;
using detail::PvpPatchHeader;

/// The part of a patch that lies inside the postsynaptic layer. It follows from the geometry, so readers skip it.
struct PatchExtent {
  std::uint16_t width;
  std::uint16_t height;
  std::uint32_t offset;
};

using ByteLevels = std::array<float, 256>;

ByteLevels levelsOf(const std::array<float, 2>& range) {
  ByteLevels levels{};
  const double lowest = range[0];
  for (int i = 0; i < 256; ++i) levels[i] = static_cast<float>(lowest + (range[1] - lowest) * i / 255);
  return levels;
}

bool isRange(const std::array<float, 2>& range) {
  return std::isfinite(range[0]) && std::isfinite(range[1]) && range[0] <= range[1];
}

/// Older files state a layer's size in place of the kernels along x and y. Those are then taken to be equally many.
RasterSize kernelGrid(const PvpHeader& header, std::int32_t patchCount) {
  if (patchCount % header.features != 0) return {1, 1, patchCount};
  const std::int64_t kernels = patchCount / header.features;
  if (kernels == std::int64_t{header.width} * header.height) return {header.width, header.height, header.features};
  const std::int64_t side = std::llround(std::sqrt(kernels));
  return side * side == kernels ? RasterSize{side, side, header.features} : RasterSize{kernels, 1, header.features};
}

PvpWeightShape shapeOf(const InputFile& file, const PvpHeader& header, const PvpPatchHeader& patches) {
  if (std::min({patches.width, patches.height, patches.features, patches.patchCount, header.bands}) < 1) {
    file.refuse(fmt::format("the sizes are not all positive: {} arbors of {} patches of {} x {} x {}", header.bands,
                            patches.patchCount, patches.width, patches.height, patches.features));
  }
  PvpWeightShape shape{{patches.width, patches.height, patches.features}, patches.patchCount, header.bands};
  shape.shared = header.fileType == PvpHeader::sharedWeights;
  if (shape.shared) {
    shape.patchGrid = kernelGrid(header, patches.patchCount);
    return shape;
  }
  // Older files swap the sizes with and without the halo.
  const RasterSize grid{std::max(header.width, header.extendedWidth), std::max(header.height, header.extendedHeight),
                        header.features};
  if (std::min(header.extendedWidth, header.extendedHeight) < 1 ||
      file.product({grid.width, grid.height, grid.channels}) != shape.patchCount) {
    file.refuse(fmt::format("{} patches do not suit a layer of {} x {} x {}, or {} x {} with its halo",
                            shape.patchCount, header.width, header.height, header.features, header.extendedWidth,
                            header.extendedHeight));
  }
  shape.patchGrid = grid;
  shape.haloCells = {std::abs(header.width - header.extendedWidth), std::abs(header.height - header.extendedHeight)};
  return shape;
}

/// A frame that lies whole in its file, before its values are read.
struct StoredFrame {
  PvpWeights weights;
  std::int64_t firstPatch = 0;  ///< In bytes, as are the others.
  std::int64_t patchBytes = 0;
  std::int64_t end = 0;
};

StoredFrame frameAt(InputFile& file, std::int64_t position) {
  const PvpHeader header = detail::readPvpHeader(file, position);
  if (!header.holdsWeights()) file.refuse("the file holds activities, not weights");
  const auto patches = file.read<PvpPatchHeader>(position + std::int64_t{sizeof(PvpHeader)});
  const PvpWeightShape shape = shapeOf(file, header, patches);
  StoredFrame frame{{shape, {}, header.time}, position + detail::pvpWeightHeaderBytes};
  if (header.dataType == PvpHeader::byteData && header.dataBytes == 1) {
    frame.weights.byteRange = {patches.lowestWeight, patches.highestWeight};
    if (!isRange(*frame.weights.byteRange)) {
      file.refuse(fmt::format("byte weights cannot range from {} to {}", patches.lowestWeight, patches.highestWeight));
    }
  } else if (header.dataType != PvpHeader::floatData || header.dataBytes != 4) {
    file.refuse(
        fmt::format("weights are bytes or float32, not of type {} and {} bytes", header.dataType, header.dataBytes));
  }
  frame.patchBytes = std::int64_t{sizeof(PatchExtent)} +
                     file.product({patches.width, patches.height, patches.features, header.dataBytes});
  const std::int64_t bytes = file.product({shape.arbors, shape.patchCount, frame.patchBytes});
  file.require(frame.firstPatch, bytes,
               fmt::format("{} patches of {} x {} x {}", shape.arbors * shape.patchCount, patches.width, patches.height,
                           patches.features));
  frame.end = frame.firstPatch + bytes;
  return frame;
}

std::vector<StoredFrame> findFrames(InputFile& file) {
  std::vector<StoredFrame> frames{frameAt(file, 0)};
  while (frames.back().end < file.size()) {
    frames.push_back(frameAt(file, frames.back().end));
    if (frames.back().weights.shape != frames.front().weights.shape) {
      file.refuse(fmt::format("frame {} has other sizes than frame 0", frames.size() - 1));
    }
  }
  return frames;
}

PvpWeights readFrame(InputFile& file, const StoredFrame& frame) {
  using Kind = detail::SampleType::Kind;
  PvpWeights weights = frame.weights;
  weights.values.resize(weights.shape.valueCount());
  const auto type =
      weights.byteRange ? detail::SampleType{Kind::unsignedInteger, 1} : detail::SampleType{Kind::real, 4};
  const std::int64_t patchValues = weights.shape.patch.valueCount();
  for (std::int64_t patch = 0; patch < weights.shape.arbors * weights.shape.patchCount; ++patch) {
    detail::readSamples(file, frame.firstPatch + patch * frame.patchBytes + std::int64_t{sizeof(PatchExtent)}, type,
                        std::span(weights.values).subspan(patch * patchValues, patchValues));
  }
  if (weights.byteRange) {
    const ByteLevels levels = levelsOf(*weights.byteRange);
    for (float& value : weights.values) value = levels[static_cast<int>(value)];
  }
  return weights;
}

/// The shape as the file will state it.
PvpWeightShape writableShape(const std::filesystem::path& file, const PvpWeights& weights) {
  const auto countOf = [](const RasterSize& size) {
    const bool positive = size.width > 0 && size.height > 0 && size.channels > 0;
    return positive ? static_cast<double>(size.width) * static_cast<double>(size.height) * size.channels : 0;
  };
  PvpWeightShape shape = weights.shape;
  if (std::max(shape.patch.width, shape.patch.height) > std::numeric_limits<std::uint16_t>::max() ||
      shape.patchCount > std::numeric_limits<std::int32_t>::max()) {
    throw InputError(file.string() + ": a .pvp file holds under 2^31 patches, of under 2^16 cells a side");
  }
  const auto patches = static_cast<double>(shape.patchCount);
  if (shape.arbors < 1 || weights.values.empty() ||
      shape.arbors * patches * countOf(shape.patch) != static_cast<double>(weights.values.size())) {
    throw UsageError(fmt::format("{}: {} weights are not {} arbors of {} patches of {} x {} x {}", file.string(),
                                 weights.values.size(), shape.arbors, shape.patchCount, shape.patch.width,
                                 shape.patch.height, shape.patch.channels));
  }
  if (shape.patchGrid == RasterSize{}) shape.patchGrid = {1, 1, static_cast<int>(shape.patchCount)};
  const auto [haloX, haloY] = shape.haloCells;
  if (countOf(shape.patchGrid) != patches || std::min(haloX, haloY) < 0 || haloX >= shape.patchGrid.width ||
      haloY >= shape.patchGrid.height || (shape.shared && haloX + haloY != 0)) {
    throw UsageError(fmt::format("{}: the grid or its halo does not suit {} patches", file.string(), shape.patchCount));
  }
  if (weights.byteRange && !isRange(*weights.byteRange)) {
    throw UsageError(file.string() + ": the range of byte weights must be finite and ascend");
  }
  return shape;
}

void appendHeaders(detail::PartialFile& file, const PvpWeightShape& shape, const PvpWeights& weights) {
  const auto field = [](std::int64_t value) { return static_cast<std::int32_t>(value); };
  PvpHeader header;
  header.headerBytes = detail::pvpWeightHeaderBytes;
  header.headerWords = header.headerBytes / 4;
  header.fileType = shape.shared ? PvpHeader::sharedWeights : PvpHeader::nonSharedWeights;
  header.extendedWidth = field(shape.patchGrid.width);
  header.extendedHeight = field(shape.patchGrid.height);
  header.width = header.extendedWidth - field(shape.haloCells[0]);
  header.height = header.extendedHeight - field(shape.haloCells[1]);
  header.features = shape.patchGrid.channels;
  header.records = header.bands = shape.arbors;
  header.time = weights.time;
  if (weights.byteRange) {
    header.dataType = PvpHeader::byteData;
    header.dataBytes = 1;
  }
  const auto [lowest, highest] = std::ranges::minmax(weights.values);
  const auto range = weights.byteRange.value_or(std::array{lowest, highest});
  file.append(bytesOf(header));
  file.append(bytesOf(PvpPatchHeader{field(shape.patch.width), field(shape.patch.height), shape.patch.channels,
                                     range[0], range[1], field(shape.patchCount)}));
}

/// Rounds down by a search among the levels, as a division could drop a weight that lies on one to the one below.
std::vector<std::uint8_t> toBytes(const std::vector<float>& values, const ByteLevels& levels) {
  std::vector<std::uint8_t> bytes(values.size());
  std::ranges::transform(values, bytes.begin(), [&](float value) {
    return static_cast<std::uint8_t>(std::upper_bound(levels.begin() + 1, levels.end(), value) - levels.begin() - 1);
  });
  return bytes;
}

void appendPatches(detail::PartialFile& file, const PvpWeightShape& shape, std::span<const std::byte> weights) {
  const PatchExtent whole{static_cast<std::uint16_t>(shape.patch.width), static_cast<std::uint16_t>(shape.patch.height),
                          0};
  const std::size_t patchBytes = weights.size() / (shape.arbors * shape.patchCount);
  for (; !weights.empty(); weights = weights.subspan(patchBytes)) {
    file.append(bytesOf(whole));
    file.append(weights.first(patchBytes));
  }
}

}  // namespace

bool holdsPvpWeights(const std::filesystem::path& file) {
  InputFile input(file);
  return detail::readPvpHeader(input, 0).holdsWeights();
}

PvpWeightSummary pvpWeightSummary(const std::filesystem::path& file) {
  InputFile input(file);
  const std::vector<StoredFrame> frames = findFrames(input);
  return {frames.front().weights.shape, std::ssize(frames)};
}

PvpWeights readPvpWeights(const std::filesystem::path& file, std::int64_t frame) {
  InputFile input(file);
  const std::vector<StoredFrame> frames = findFrames(input);
  if (frame < 0 && frame >= -std::ssize(frames)) frame += std::ssize(frames);
  input.requireIndex(frame, std::ssize(frames), "frame");
  return readFrame(input, frames[frame]);
}

std::vector<PvpWeights> readAllPvpWeights(const std::filesystem::path& file) {
  InputFile input(file);
  std::vector<PvpWeights> all;
  for (const StoredFrame& frame : findFrames(input)) all.push_back(readFrame(input, frame));
  return all;
}

void writePvpWeights(const std::filesystem::path& file, std::span<const PvpWeights> frames) {
  if (frames.empty()) throw UsageError(file.string() + ": a file of weights needs a frame");
  const PvpWeightShape shape = writableShape(file, frames.front());
  detail::PartialFile output(file);
  for (const PvpWeights& weights : frames) {
    if (writableShape(file, weights) != shape) throw UsageError(file.string() + ": the frames differ in shape");
    appendHeaders(output, shape, weights);
    if (weights.byteRange) {
      const std::vector<std::uint8_t> bytes = toBytes(weights.values, levelsOf(*weights.byteRange));
      appendPatches(output, shape, std::as_bytes(std::span(bytes)));
    } else {
      appendPatches(output, shape, std::as_bytes(std::span(weights.values)));
    }
  }
  output.commit();
}

void writePvpWeights(const std::filesystem::path& file, const PvpWeights& weights) {
  writePvpWeights(file, std::span(&weights, 1));
}

}  // namespace coppice
