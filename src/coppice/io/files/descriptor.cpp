#include "coppice/io/files/descriptor.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>

#include "coppice/core/error.hpp"

namespace coppice::detail {

Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (number_ < 0) throw Error(std::strerror(errno));
}

Descriptor::~Descriptor() { close(number_); }

std::filesystem::path Descriptor::alias() const { return "/proc/self/fd/" + std::to_string(number_); }

void Descriptor::write(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(number_, bytes.data(), bytes.size());
    if (count < 0) throw Error(std::strerror(errno));
    bytes = bytes.subspan(count);
  }
}

void Descriptor::startWriting() const { sync_file_range(number_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void Descriptor::synchronize() const {
  // Some file systems have nothing to do for a folder, and say so.
  if (fsync(number_) != 0 && errno != EINVAL) throw Error(std::strerror(errno));
}

bool Descriptor::tryLock() const { return flock(number_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

}  // namespace coppice::detail
