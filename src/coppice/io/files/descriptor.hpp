#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

namespace coppice::detail {

/// An open file or folder, for what streams cannot do. A failure throws `Error` with the system's cause.
class Descriptor {
 public:
  /// `flags` are those of open(2).
  Descriptor(const std::filesystem::path& path, int flags);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  /// A short path to the same file, for this process.
  std::filesystem::path alias() const;
  void write(std::span<const std::byte> bytes) const;
  /// Has the disk begin with what this machine has written to the file.
  void startWriting() const;
  /// Waits until the disk holds all of it.
  void synchronize() const;
  /// False if another process holds the lock, which ends with this object. A file system without locks grants it.
  bool tryLock() const;

 private:
  int number_;
};

}  // namespace coppice::detail
