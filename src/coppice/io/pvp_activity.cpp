#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "coppice/core/error.hpp"
#include "coppice/io/arrays/pvp_header.hpp"
#include "coppice/io/pvp_file.hpp"

namespace coppice {
namespace {

using detail::bytesOf;
using detail::PvpHeader;

constexpr std::int64_t timeBytes = sizeof(double);
constexpr std::int64_t sparsePrefixBytes = timeBytes + sizeof(std::int32_t);
constexpr std::int64_t largestField = std::numeric_limits<std::int32_t>::max();

struct SparseEntry {
  std::uint32_t index;
  float value;
};

[[noreturn]] void refuseDataType(const detail::InputFile& file, const PvpHeader& header) {
  file.refuse(fmt::format("data of type {} and {} bytes does not suit the .pvp file type {}", header.dataType,
                          header.dataBytes, header.fileType));
}

detail::SampleType denseTypeOf(const detail::InputFile& file, const PvpHeader& header) {
  using Kind = detail::SampleType::Kind;
  if (header.dataType == PvpHeader::floatData && header.dataBytes == 4) return {Kind::real, 4};
  if (header.dataType == PvpHeader::integerData && header.dataBytes == 4) return {Kind::signedInteger, 4};
  if (header.dataType == PvpHeader::byteData && header.dataBytes == 1) return {Kind::unsignedInteger, 1};
  refuseDataType(file, header);
}

int entryBytesOf(const detail::InputFile& file, const PvpHeader& header) {
  if (header.fileType == PvpHeader::sparseBinary) return sizeof(SparseEntry::index);
  const bool known = header.dataType == PvpHeader::floatData || header.dataType == PvpHeader::sparseData;
  if (!known || header.dataBytes != sizeof(SparseEntry)) refuseDataType(file, header);
  return sizeof(SparseEntry);
}

std::vector<std::int64_t> findSparseFrames(detail::InputFile& file, std::int64_t frames, int entryBytes) {
  std::vector<std::int64_t> starts{sizeof(PvpHeader)};
  file.require(starts[0], frames * sparsePrefixBytes, fmt::format("{} frames", frames));
  for (std::int64_t frame = 0; frame < frames; ++frame) {
    const std::int64_t entries = file.read<std::int32_t>(starts.back() + timeBytes);
    if (entries < 0) file.refuse(fmt::format("frame {} has a negative number of entries, {}", frame, entries));
    const std::int64_t bytes = sparsePrefixBytes + entries * entryBytes;
    file.require(starts.back(), bytes, fmt::format("the {} entries of frame {}", entries, frame));
    starts.push_back(starts.back() + bytes);
  }
  return starts;
}

RasterSize writableSize(const std::filesystem::path& file, const RasterSize& size, PvpStorage storage) {
  const auto subject =
      fmt::format("{}: a frame of {} x {} x {}", file.string(), size.width, size.height, size.channels);
  if (size.width < 1 || size.height < 1 || size.channels < 1) throw UsageError(subject + " holds no values");
  const double values = static_cast<double>(size.width) * static_cast<double>(size.height) * size.channels;
  if (storage == PvpStorage::sparse && values > 0x1p32) {
    throw InputError(subject + " has over 2^32 values, which the indices of a sparse .pvp file cannot number");
  }
  if (std::max(size.width, size.height) > largestField || values > 0x1p58) {
    throw InputError(subject + " is too large for a .pvp file");
  }
  return size;
}

PvpHeader headerOf(const RasterSize& size, PvpStorage storage, std::int64_t frames) {
  PvpHeader header;
  header.width = header.extendedWidth = static_cast<std::int32_t>(size.width);
  header.height = header.extendedHeight = static_cast<std::int32_t>(size.height);
  header.features = size.channels;
  header.bands = static_cast<std::int32_t>(frames);
  if (storage == PvpStorage::sparse) {
    header.fileType = PvpHeader::sparseValues;
    header.dataBytes = sizeof(SparseEntry);
    header.dataType = PvpHeader::sparseData;
  } else if (size.valueCount() <= largestField) {
    header.recordSize = static_cast<std::int32_t>(size.valueCount());
  }
  return header;
}

}  // namespace

PvpReader::PvpReader(const std::filesystem::path& file) : file_(file) {
  const PvpHeader header = detail::readPvpHeader(file_, 0);
  if (header.holdsWeights()) file_.refuse("the file holds weights, not activities");
  if (header.bands < 0) file_.refuse(fmt::format("the number of frames, {}, is negative", header.bands));
  size_ = {header.width, header.height, header.features};
  frameCount_ = header.bands;
  const std::int64_t values = file_.product({size_.width, size_.height, size_.channels});
  if (header.fileType == PvpHeader::dense) {
    denseType_ = denseTypeOf(file_, header);
    file_.require(sizeof(PvpHeader), file_.product({frameCount_, timeBytes + values * denseType_.bytes}),
                  fmt::format("{} frames of {} x {} x {}", frameCount_, size_.width, size_.height, size_.channels));
  } else {
    entryBytes_ = entryBytesOf(file_, header);
    sparseStarts_ = findSparseFrames(file_, frameCount_, entryBytes_);
  }
}

std::int64_t PvpReader::startOf(std::int64_t frame) const {
  file_.requireIndex(frame, frameCount_, "frame");
  if (isSparse()) return sparseStarts_[frame];
  return std::int64_t{sizeof(PvpHeader)} + frame * (timeBytes + size_.valueCount() * denseType_.bytes);
}

template <class Visit>
void PvpReader::forEachEntry(std::int64_t frame, const Visit& visit) {
  std::int64_t position = startOf(frame) + sparsePrefixBytes;
  const std::int64_t end = sparseStarts_[frame + 1];
  const bool hasValues = entryBytes_ == sizeof(SparseEntry);
  std::array<std::uint32_t, std::size_t{1} << 14> buffer;
  while (position < end) {
    const auto words = std::span(buffer).first(std::min<std::size_t>(buffer.size(), (end - position) / 4));
    file_.read(position, std::as_writable_bytes(words));
    position += static_cast<std::int64_t>(words.size_bytes());
    for (std::size_t i = 0; i < words.size(); i += hasValues ? 2 : 1) {
      const std::int64_t index = words[i];
      if (index >= size_.valueCount()) {
        file_.refuse(fmt::format("frame {} has the index {}, but only {} values", frame, index, size_.valueCount()));
      }
      visit(index, hasValues ? std::bit_cast<float>(words[i + 1]) : 1.0F);
    }
  }
}

double PvpReader::time(std::int64_t frame) { return file_.read<double>(startOf(frame)); }

Raster PvpReader::read(std::int64_t frame) {
  // What can be wrong shows before the frame is allocated.
  file_.requireIndex(frame, frameCount_, "frame");
  if (isSparse()) forEachEntry(frame, [](std::int64_t, float) {});
  Raster raster{size_, std::vector<float>(size_.valueCount())};
  read(frame, 0, raster.values);
  return raster;
}

void PvpReader::read(std::int64_t frame, std::int64_t first, std::span<float> values) {
  const std::int64_t count = std::ssize(values);
  if (first < 0 || first > size_.valueCount() - count) {
    throw UsageError(fmt::format("{}: a frame has {} values, and so no {} from number {}", file_.path().string(),
                                 size_.valueCount(), count, first));
  }
  if (!isSparse()) {
    detail::readSamples(file_, startOf(frame) + timeBytes + first * denseType_.bytes, denseType_, values);
    return;
  }
  std::ranges::fill(values, 0.0F);
  forEachEntry(frame, [&](std::int64_t index, float value) {
    if (index >= first && index < first + count) values[index - first] = value;
  });
}

PvpWriter::PvpWriter(const std::filesystem::path& file, const RasterSize& size, PvpStorage storage,
                     const std::optional<detail::FileMark>& mark)
    : size_(writableSize(file, size, storage)),
      storage_(storage),
      file_(file, mark),
      frameCount_(mark ? mark->items : 0) {
  if (!mark) file_.append(bytesOf(headerOf(size_, storage_, 0)));
}

detail::FileMark PvpWriter::settle() { return file_.settle(sizeof(PvpHeader), frameCount_); }

void PvpWriter::append(double time, std::span<const float> values) {
  if (std::ssize(values) > size_.valueCount() - filled_) {
    throw UsageError(fmt::format("{}: the frame has room for {} more values, not {}", file_.path().string(),
                                 size_.valueCount() - filled_, values.size()));
  }
  if (values.empty()) return;
  const bool sparse = storage_ == PvpStorage::sparse;
  if (filled_ == 0) {
    if (frameCount_ == largestField) throw InputError(file_.path().string() + ": a .pvp file holds under 2^31 frames");
    file_.append(bytesOf(time));
    countPosition_ = file_.size();
    if (sparse) file_.append(bytesOf(std::int32_t{0}));
  }
  if (sparse) {
    appendEntries(values);
  } else {
    file_.append(std::as_bytes(values));
  }
  filled_ += std::ssize(values);
  if (filled_ < size_.valueCount()) return;
  if (entries_ > largestField) {
    throw InputError(file_.path().string() + ": a frame of a sparse .pvp file holds under 2^31 values that are not 0");
  }
  if (sparse) file_.overwrite(countPosition_, bytesOf(static_cast<std::int32_t>(entries_)));
  filled_ = entries_ = 0;
  ++frameCount_;
}

void PvpWriter::appendEntries(std::span<const float> values) {
  std::array<SparseEntry, std::size_t{1} << 13> buffer;
  for (std::size_t next = 0; next < values.size();) {
    std::size_t count = 0;
    for (; next < values.size() && count < buffer.size(); ++next) {
      if (values[next] != 0) buffer[count++] = {static_cast<std::uint32_t>(filled_ + next), values[next]};
    }
    file_.append(std::as_bytes(std::span(buffer).first(count)));
    entries_ += static_cast<std::int64_t>(count);
  }
}

void PvpWriter::finish() {
  if (filled_ != 0) {
    throw UsageError(fmt::format("{}: the last frame has only {} of its {} values", file_.path().string(), filled_,
                                 size_.valueCount()));
  }
  file_.overwrite(0, bytesOf(headerOf(size_, storage_, frameCount_)));
  file_.commit();
}

}  // namespace coppice
