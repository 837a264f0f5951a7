#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

#include "coppice/io/files/file_mark.hpp"

namespace coppice::detail {

/// Grows beside `file` and takes its name in `commit`, so that a reader finds the old content or the new and never a
/// part. Without that it goes with the object. A failure throws `Error` with the file and the cause, and is final.
class PartialFile {
 public:
  /// With a mark, it goes on with a partial file that reaches it, and drops what follows.
  explicit PartialFile(const std::filesystem::path& file, const std::optional<FileMark>& mark = std::nullopt);

  static std::filesystem::path nameFor(std::filesystem::path file) { return file += ".partial"; }

  const std::filesystem::path& path() const { return path_; }
  std::int64_t size() const { return size_; }

  void append(std::span<const std::byte> bytes);
  /// Replaces bytes that were appended.
  void overwrite(std::int64_t position, std::span<const std::byte> bytes);
  void commit();
  /// Waits until the disk holds all bytes, of which only the header's may change later. From now on the partial file
  /// outlasts the object and a failure, as a checkpoint relies on it.
  FileMark settle(std::int64_t headerBytes, std::int64_t items);

 private:
  struct Discard {
    std::filesystem::path partial;
    bool kept = false;
    void operator()(std::FILE* stream) const;
  };

  std::FILE* stream() const;
  void check(bool succeeded);

  std::filesystem::path path_;
  std::int64_t size_ = 0;
  FileMark settled_;
  std::unique_ptr<std::FILE, Discard> stream_;
};

/// A number, or a record without padding, as a file holds it.
template <class T>
std::span<const std::byte> bytesOf(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

}  // namespace coppice::detail
