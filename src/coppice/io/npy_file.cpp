#include "coppice/io/npy_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "coppice/core/error.hpp"
#include "coppice/io/arrays/npy_header.hpp"

namespace coppice {
namespace {

/// Counts through an item in Fortran order, and keeps each value's number in C order.
class FortranCounter {
 public:
  explicit FortranCounter(std::span<const std::int64_t> shape) : axes_(shape.size()) {
    std::int64_t stride = 1;
    for (std::size_t i = shape.size(); i-- > 0; stride *= shape[i]) axes_[i] = {shape[i], stride};
  }

  std::int64_t number() const { return number_; }

  void advance() {
    for (Axis& axis : axes_) {
      number_ += axis.stride;
      if (++axis.index < axis.size) return;
      number_ -= axis.size * axis.stride;
      axis.index = 0;
    }
  }

 private:
  struct Axis {
    std::int64_t size = 0;
    std::int64_t stride = 0;
    std::int64_t index = 0;
  };

  std::vector<Axis> axes_;
  std::int64_t number_ = 0;
};

std::int64_t valuesOfItem(const std::filesystem::path& file, const std::vector<std::int64_t>& shape) {
  constexpr std::size_t mostAxes = 32;  // NumPy 1's limit.
  std::int64_t count = 1;
  for (const std::int64_t size : shape) {
    if (size < 1 || __builtin_mul_overflow(count, size, &count) || shape.size() >= mostAxes) {
      throw UsageError(fmt::format("{}: an item cannot have the shape ({})", file.string(), fmt::join(shape, ", ")));
    }
  }
  return count;
}

}  // namespace

NpyReader::NpyReader(const std::filesystem::path& file) : file_(file) {
  detail::NpyHeader header = detail::readNpyHeader(file_);
  shape_ = std::move(header.shape);
  type_ = header.type;
  dataStart_ = header.dataStart;
  fortranOrder_ = header.fortranOrder && shape_.size() > 1;
  for (std::size_t axis = 1; axis < shape_.size(); ++axis) itemValues_ = file_.product({itemValues_, shape_[axis]});
  valueCount_ = file_.product({shape_.empty() ? 1 : shape_[0], itemValues_});
  file_.require(dataStart_, file_.product({valueCount_, type_.bytes}),
                fmt::format("an array of shape ({})", fmt::join(shape_, ", ")));
}

std::vector<float> NpyReader::readItem(std::int64_t item) {
  file_.requireIndex(item, shape_.empty() ? 1 : shape_[0], "item");
  std::vector<float> values(itemValues_);
  read(item * itemValues_, values);
  return values;
}

void NpyReader::read(std::int64_t first, std::span<float> values) {
  if (first < 0 || first > valueCount_ - std::ssize(values)) {
    throw UsageError(fmt::format("{}: the array has {} values, and so no {} from number {}", file_.path().string(),
                                 valueCount_, values.size(), first));
  }
  if (values.empty()) return;
  if (fortranOrder_) {
    readTransposed(first, values);
  } else {
    detail::readSamples(file_, dataStart_ + first * type_.bytes, type_, values);
  }
}

// The file is a row of columns, each of which holds one value of every item. They are visited in the file's order.
void NpyReader::readTransposed(std::int64_t first, std::span<float> values) {
  // Short columns are read many at a time. Of a long one, only the part that is wanted is.
  constexpr std::int64_t shortColumnBytes = 1 << 11;
  constexpr std::int64_t windowBytes = 1 << 16;
  const std::int64_t readAhead = shape_[0] * type_.bytes <= shortColumnBytes ? windowBytes : 0;
  std::vector<std::byte> window;
  std::int64_t windowStart = 0;

  FortranCounter counter{std::span(shape_).subspan(1)};
  for (std::int64_t column = 0; column < itemValues_; ++column, counter.advance()) {
    const auto firstItemFrom = [&](std::int64_t value) {
      return (value - counter.number() + itemValues_ - 1) / itemValues_;
    };
    const std::int64_t endItem = firstItemFrom(first + std::ssize(values));
    for (std::int64_t item = firstItemFrom(first); item < endItem; ++item) {
      const std::int64_t position = dataStart_ + (column * shape_[0] + item) * type_.bytes;
      if (position + type_.bytes > windowStart + std::ssize(window)) {
        windowStart = position;
        window.resize(
            std::min(std::clamp((endItem - item) * type_.bytes, readAhead, windowBytes), file_.size() - position));
        file_.read(position, window);
      }
      detail::convertSamples(type_, &window[position - windowStart],
                             values.subspan(item * itemValues_ + counter.number() - first, 1));
    }
  }
}

NpyWriter::NpyWriter(const std::filesystem::path& file, std::vector<std::int64_t> itemShape,
                     const std::optional<detail::FileMark>& mark)
    : itemShape_(std::move(itemShape)),
      itemValues_(valuesOfItem(file, itemShape_)),
      file_(file, mark),
      valueCount_(mark ? mark->items * itemValues_ : 0) {
  const std::string header = detail::npyHeaderBytes(0, itemShape_);
  if (!mark) file_.append(std::as_bytes(std::span(header)));
}

detail::FileMark NpyWriter::settle() {
  return file_.settle(std::ssize(detail::npyHeaderBytes(0, itemShape_)), valueCount_ / itemValues_);
}

void NpyWriter::append(std::span<const float> values) {
  file_.append(std::as_bytes(values));
  valueCount_ += std::ssize(values);
}

void NpyWriter::finish() {
  if (valueCount_ % itemValues_ != 0) {
    throw UsageError(fmt::format("{}: the last item has only {} of its {} values", file_.path().string(),
                                 valueCount_ % itemValues_, itemValues_));
  }
  const std::string header = detail::npyHeaderBytes(valueCount_ / itemValues_, itemShape_);
  file_.overwrite(0, std::as_bytes(std::span(header)));
  file_.commit();
}

}  // namespace coppice
