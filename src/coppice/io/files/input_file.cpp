#include "coppice/io/files/input_file.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "coppice/core/error.hpp"

namespace coppice::detail {

InputFile::InputFile(std::filesystem::path file) : path_(std::move(file)) {
  std::error_code problem;
  if (std::filesystem::is_directory(path_, problem)) refuse("this is a folder, not a file");
  size_ = static_cast<std::int64_t>(std::filesystem::file_size(path_, problem));
  if (problem) refuse("cannot read the file: " + problem.message());
  if (size_ == 0) refuse("the file is empty");
  stream_.reset(std::fopen(path_.c_str(), "rb"));
  if (!stream_) refuse("cannot read the file: " + std::generic_category().message(errno));
}

std::FILE* InputFile::rewound() {
  std::rewind(stream_.get());
  return stream_.get();
}

void InputFile::read(std::int64_t position, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pread(fileno(stream_.get()), bytes.data(), bytes.size(), position);
    if (count < 0) refuse("cannot read the file: " + std::generic_category().message(errno));
    if (count == 0) refuse("the file is truncated");
    position += count;
    bytes = bytes.subspan(count);
  }
}

std::shared_ptr<const std::byte> InputFile::mapped() {
  void* const start = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, fileno(stream_.get()), 0);
  if (start == MAP_FAILED) refuse("cannot map the file: " + std::generic_category().message(errno));
  return {static_cast<std::byte*>(start), [size = size_](std::byte* bytes) { munmap(bytes, size); }};
}

std::string InputFile::start(std::int64_t count) {
  std::string bytes(std::min(count, size_), '\0');
  read(0, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

std::int64_t InputFile::product(std::initializer_list<std::int64_t> factors) const {
  // Below this, a few such products can be added.
  constexpr std::int64_t largest = std::int64_t{1} << 60;
  std::int64_t result = 1;
  for (const std::int64_t factor : factors) {
    if (__builtin_mul_overflow(result, factor, &result) || result > largest) refuse("the sizes in the header overflow");
  }
  return result;
}

void InputFile::require(std::int64_t position, std::int64_t count, const std::string& what) const {
  if (count <= size_ - position) return;
  refuse(fmt::format("the file is truncated: it has {} bytes, and needs {} for {}", size_, position + count, what));
}

void InputFile::requireIndex(std::int64_t index, std::int64_t count, const std::string& noun) const {
  if (index >= 0 && index < count) return;
  refuse(fmt::format("there is no {} {}: the file has {}, numbered from 0", noun, index, count));
}

void InputFile::refuse(const std::string& cause) const { throw InputError(path_.string() + ": " + cause); }

}  // namespace coppice::detail
