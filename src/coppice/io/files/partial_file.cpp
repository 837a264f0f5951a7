#include "coppice/io/files/partial_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "coppice/core/error.hpp"

namespace coppice::detail {

void PartialFile::Discard::operator()(std::FILE* stream) const {
  std::fclose(stream);
  if (!kept) std::remove(partial.c_str());
}

PartialFile::PartialFile(const std::filesystem::path& file, const std::optional<FileMark>& mark)
    : path_(file), settled_(mark.value_or(FileMark())), stream_(nullptr, Discard{nameFor(file), mark.has_value()}) {
  stream_.reset(std::fopen(stream_.get_deleter().partial.c_str(), mark ? "r+b" : "wb"));
  check(stream_ != nullptr);
  size_ = settled_.bytes;
  if (mark) check(ftruncate(fileno(stream()), size_) == 0 && std::fseek(stream(), 0, SEEK_END) == 0);
}

void PartialFile::append(std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  check(std::fwrite(bytes.data(), 1, bytes.size(), stream()) == bytes.size());
  size_ += std::ssize(bytes);
}

void PartialFile::overwrite(std::int64_t position, std::span<const std::byte> bytes) {
  check(std::fseek(stream(), position, SEEK_SET) == 0 &&
        std::fwrite(bytes.data(), 1, bytes.size(), stream()) == bytes.size() && std::fseek(stream(), 0, SEEK_END) == 0);
}

void PartialFile::commit() {
  check(std::fflush(stream()) == 0);
  const std::filesystem::path& partial = stream_.get_deleter().partial;
  // On a network's file system, a full disk may show only on closing.
  if (std::fclose(stream_.release()) == 0 && std::rename(partial.c_str(), path_.c_str()) == 0) return;
  const int cause = errno;
  if (!stream_.get_deleter().kept) std::remove(partial.c_str());
  errno = cause;
  check(false);
}

FileMark PartialFile::settle(std::int64_t headerBytes, std::int64_t items) {
  check(std::fflush(stream()) == 0 && fsync(fileno(stream())) == 0);
  const std::optional<std::int64_t> checksum =
      checksumOfFile(nameFor(path_), std::max(headerBytes, settled_.bytes), size_, settled_.checksum);
  check(checksum.has_value());
  stream_.get_deleter().kept = true;
  return settled_ = {headerBytes, size_, checksum.value_or(0), items};
}

std::FILE* PartialFile::stream() const {
  if (!stream_) throw UsageError(path_.string() + " is no longer open for writing");
  return stream_.get();
}

void PartialFile::check(bool succeeded) {
  if (succeeded) return;
  const std::string cause = std::generic_category().message(errno);
  stream_.reset();
  throw Error("cannot write " + path_.string() + ": " + cause);
}

}  // namespace coppice::detail
