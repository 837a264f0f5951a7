#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>

namespace coppice::detail {

/// A binary file that is read at any position. Every failure is an InputError that starts with the file's name.
class InputFile {
 public:
  /// Refuses what is missing, empty, or not a regular file.
  explicit InputFile(std::filesystem::path file);

  const std::filesystem::path& path() const { return path_; }
  std::int64_t size() const { return size_; }
  /// For libraries that read by themselves. It stands at the first byte.
  std::FILE* rewound();

  void read(std::int64_t position, std::span<std::byte> bytes);
  template <class T>
  T read(std::int64_t position) {
    T value{};
    read(position, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
  /// The whole file, which the system reads only where it is touched. It outlives this object.
  std::shared_ptr<const std::byte> mapped();
  /// The first bytes, or all if there are fewer.
  std::string start(std::int64_t count);

  /// Of sizes that the file states, which are not negative. Refuses one that overflows.
  std::int64_t product(std::initializer_list<std::int64_t> factors) const;
  /// Refuses a file that ends before `count` bytes from `position`. `what` names them in the message.
  void require(std::int64_t position, std::int64_t count, const std::string& what) const;
  /// Refuses an `index` that is not among the file's `count` frames, pages or the like.
  void requireIndex(std::int64_t index, std::int64_t count, const std::string& noun) const;
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  std::filesystem::path path_;
  std::int64_t size_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, std::fclose};
};

}  // namespace coppice::detail
