#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "coppice/io/files/input_file.hpp"
#include "coppice/io/files/partial_file.hpp"
#include "coppice/io/files/sample_type.hpp"

// NumPy's files of one array. An item is a slice along the first axis. Nothing here is collective.
namespace coppice {

/// Reads real numbers, integers and booleans as floats, unscaled, and in C order whatever the file's.
class NpyReader {
 public:
  /// Checks that the file holds all that it promises. Throws InputError with its name and the cause.
  explicit NpyReader(const std::filesystem::path& file);

  /// Empty for a scalar, which counts as one item.
  const std::vector<std::int64_t>& shape() const { return shape_; }
  std::int64_t valueCount() const { return valueCount_; }

  std::vector<float> readItem(std::int64_t item);
  /// Fills `values` with a run of the array's values, from the one numbered `first`.
  void read(std::int64_t first, std::span<float> values);

 private:
  void readTransposed(std::int64_t first, std::span<float> values);

  detail::InputFile file_;
  std::vector<std::int64_t> shape_;
  std::int64_t valueCount_ = 0;
  std::int64_t itemValues_ = 1;
  std::int64_t dataStart_ = 0;
  detail::SampleType type_;
  bool fortranOrder_ = false;
};

/// Writes an array of float32. It gets its name in `finish`: until then, and without it, an earlier file stays as it
/// is.
class NpyWriter {
 public:
  /// The array has one more axis, in front, which grows. With a mark from `settle`, it goes on from there.
  NpyWriter(const std::filesystem::path& file, std::vector<std::int64_t> itemShape,
            const std::optional<detail::FileMark>& mark = std::nullopt);

  /// Any number of values. At `finish` they must add up to whole items.
  void append(std::span<const float> values);
  void finish();
  /// For a checkpoint, between two items. The file so far stays on the disk even without `finish`.
  detail::FileMark settle();

 private:
  std::vector<std::int64_t> itemShape_;
  std::int64_t itemValues_;
  detail::PartialFile file_;
  std::int64_t valueCount_ = 0;
};

}  // namespace coppice
