#include "coppice/io/voxel_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include "coppice/core/arithmetic.hpp"
#include "coppice/core/detail/lower_case.hpp"
#include "coppice/core/error.hpp"
#include "coppice/core/text.hpp"
#include "coppice/io/files/sample_type.hpp"
#include "coppice/io/image/tiff_stack.hpp"
#include "coppice/io/volume/voxel_segmenter.hpp"

namespace coppice {
namespace {

using detail::InputFile;
using detail::SampleType;
using detail::SolidValues;
using detail::VoxelSegmenter;
using Kind = SampleType::Kind;

constexpr std::int64_t valuesAtOnce = 1 << 16;

constexpr std::array<std::pair<std::string_view, SampleType>, 8> rawTypes{{
    {"uint8", {Kind::unsignedInteger, 1}},
    {"int8", {Kind::signedInteger, 1}},
    {"uint16", {Kind::unsignedInteger, 2}},
    {"int16", {Kind::signedInteger, 2}},
    {"uint32", {Kind::unsignedInteger, 4}},
    {"int32", {Kind::signedInteger, 4}},
    {"float32", {Kind::real, 4}},
    {"float64", {Kind::real, 8}},
}};

bool isFolder(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

/// Of the types with so many bytes, or of all for 0.
std::string typeNames(std::int64_t bytes) {
  std::vector<std::string_view> names;
  for (const auto& [name, type] : rawTypes) {
    if (bytes == 0 || type.bytes == bytes) names.push_back(name);
  }
  return fmt::format("{}", fmt::join(names, bytes == 0 ? ", " : " or "));
}

std::string guessCause(InputFile& file, const Cell& size, int valueBytes) {
  const std::string start = file.start(4);
  if (start.starts_with("\x1f\x8b") || start == "PK\3\4") return "it seems to be compressed, so unpack it";
  const std::int64_t length = file.size();
  const std::int64_t voxels = product(size);
  const std::int64_t edge = std::llround(std::cbrt(static_cast<double>(length) / valueBytes));
  const std::int64_t layerBytes = size.x * size.y * valueBytes;
  std::vector<std::string> fits;
  if (length % voxels == 0 && !typeNames(length / voxels).empty()) {
    fits.push_back("the type " + typeNames(length / voxels));
  }
  if (edge * edge * edge * valueBytes == length) {
    fits.push_back("the size " + detail::sizeText({edge, edge, edge}));
  } else if (length % layerBytes == 0) {
    fits.push_back("the size " + detail::sizeText({size.x, size.y, length / layerBytes}));
  }
  if (!fits.empty()) return fmt::format("that fits {}", fmt::join(fits, ", or "));
  if (length < voxels * valueBytes) return "it is truncated, or the size is wrong";
  return fmt::format("it has a header of {} bytes, or the size is wrong", length - voxels * valueBytes);
}

Cell rawSizeOf(const InputFile& file, const VoxelFileOptions& options) {
  if (!options.size) file.refuse("a raw volume needs a size; only .tif, .tiff and .vti files state their own");
  const Cell size = *options.size;
  if (std::min({size.x, size.y, size.z}) <= 0) file.refuse("the size must be positive, not " + detail::sizeText(size));
  return size;
}

/// Text takes more than a byte a voxel.
bool holdsText(InputFile& file, const Cell& size) {
  return file.size() != file.product({size.x, size.y, size.z}) && detail::isTextVolume(file);
}

/// Refuses a binary file that does not fit the options.
SampleType rawTypeOf(InputFile& file, const VoxelFileOptions& options) {
  const Cell size = rawSizeOf(file, options);
  const auto* const named = std::ranges::find(rawTypes, options.type, [](const auto& entry) { return entry.first; });
  if (named == rawTypes.end()) {
    file.refuse(fmt::format("the type must be one of {}, not \"{}\"", typeNames(0), options.type));
  }
  const SampleType& type = named->second;
  const std::int64_t bytes = file.product({size.x, size.y, size.z, type.bytes});
  if (bytes != file.size()) {
    file.refuse(fmt::format("{} voxels of {} take {} bytes, but the file has {}; {}", detail::sizeText(size),
                            options.type, bytes, file.size(), guessCause(file, size, type.bytes)));
  }
  return type;
}

Cell readRaw(InputFile& file, const VoxelFileOptions& options, VoxelSegmenter& segmenter) {
  const Cell size = rawSizeOf(file, options);
  if (holdsText(file, size)) {
    detail::readTextVolume(file, size, segmenter);
    return size;
  }
  const SampleType type = rawTypeOf(file, options);
  std::vector<float> values;
  for (std::int64_t done = 0; done < product(size); done += valuesAtOnce) {
    values.resize(std::min(valuesAtOnce, product(size) - done));
    detail::readSamples(file, done * type.bytes, type, values);
    segmenter.add(values);
  }
  return size;
}

std::function<bool(std::int64_t)> lookUpIn(InputFile& file, const SampleType& type, const SolidValues& solid) {
  const auto isSolid = [type, solid](const std::byte* sample) {
    float value = 0;
    detail::convertSamples(type, sample, std::span(&value, 1));
    return solid(value);
  };
  if (type.bytes > 1) {
    return
        [isSolid, bytes = type.bytes, data = file.mapped()](std::int64_t i) { return isSolid(data.get() + i * bytes); };
  }
  std::array<bool, 256> table{};
  for (std::size_t value = 0; value < table.size(); ++value) {
    const auto sample = static_cast<std::byte>(value);
    table[value] = isSolid(&sample);
  }
  return [table, data = file.mapped()](std::int64_t i) { return table[std::to_integer<std::size_t>(data.get()[i])]; };
}

/// From a sample of rows all over the file.
bool seemsGrey(InputFile& file, const SampleType& type, const SolidValues& solid) {
  constexpr std::int64_t parts = 64;
  const std::int64_t voxels = file.size() / type.bytes;
  const std::int64_t length = detail::divideRoundingUp(voxels, parts);
  VoxelSegmenter segmenter(solid);
  for (std::int64_t start = 0; start < voxels; start += length) {
    std::vector<float> values(std::min({length, voxels - start, valuesAtOnce / 4}));
    detail::readSamples(file, start * type.bytes, type, values);
    segmenter.add(values);
  }
  return segmenter.seemsGrey();
}

/// By turns from all over the image, so that a thick layer of fluid at its start does not have to be read.
bool hasSolid(const VoxelImage& image) {
  constexpr std::int64_t parts = 64;
  const std::int64_t voxels = product(image.size);
  const std::int64_t length = detail::divideRoundingUp(voxels, parts);
  for (std::int64_t first = 0; first < length; first += valuesAtOnce) {
    for (std::int64_t start = first; start < voxels; start += length) {
      for (std::int64_t i = start; i < std::min(voxels, start + std::min(length, valuesAtOnce)); ++i) {
        if (image.lookUp(i)) return true;
      }
    }
  }
  return false;
}

}  // namespace

bool isRawVoxelFile(const std::filesystem::path& file) {
  return !detail::isTiffName(file) && detail::extensionOf(file) != ".vti" && !isFolder(file);
}

VoxelImage readVoxels(const std::filesystem::path& file, const VoxelFileOptions& options) {
  VoxelSegmenter segmenter(SolidValues(file, options));
  const auto addPage = [&](std::span<const float> page) { segmenter.add(page); };
  VoxelImage image;
  if (isFolder(file)) {
    image.size = detail::readSliceFolder(file, addPage, options.note);
  } else if (InputFile input(file); isRawVoxelFile(file)) {
    image.size = readRaw(input, options, segmenter);
  } else if (detail::isTiffName(file)) {
    image.size = detail::readTiffStack(input, addPage);
  } else {
    image = detail::readVti(input, options.array, segmenter);
  }
  if (options.size && *options.size != image.size) {
    throw InputError(fmt::format("{}: the file holds {} voxels, not {}", file.string(), detail::sizeText(image.size),
                                 detail::sizeText(*options.size)));
  }
  image.solid = segmenter.finish(file);
  return image;
}

VoxelImage mapVoxels(const std::filesystem::path& file, const VoxelFileOptions& options) {
  if (!isRawVoxelFile(file)) return readVoxels(file, options);
  InputFile input(file);
  const Cell size = rawSizeOf(input, options);
  if (holdsText(input, size)) return readVoxels(file, options);
  const SampleType type = rawTypeOf(input, options);
  const SolidValues solid(file, options);
  const VoxelImage image{.size = size, .lookUp = lookUpIn(input, type, solid)};
  // The reader refuses a file without solids and a grey scan, and lists the values that they hold.
  return hasSolid(image) && !seemsGrey(input, type, solid) ? image : readVoxels(file, options);
}

}  // namespace coppice
