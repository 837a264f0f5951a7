#include "coppice/io/mesh/mesh_bytes.hpp"

#include <zlib.h>

#include <cerrno>
#include <memory>
#include <system_error>
#include <vector>

#include "coppice/core/error.hpp"
#include "coppice/core/text.hpp"

namespace coppice::detail {
namespace {

void checkStream(gzFile stream) {
  int status = Z_OK;
  gzerror(stream, &status);
  if (status == Z_ERRNO) throw InputError("cannot read the file: " + std::generic_category().message(errno));
  if (status == Z_BUF_ERROR) throw InputError("the gzip data is truncated");
  if (status != Z_OK) throw InputError("the gzip data is damaged");
}

}  // namespace

std::string readMeshBytes(const std::filesystem::path& file, std::size_t limit) {
  const auto tooLarge = [&](const std::string& what) {
    return InputError(what + " more than the limit of " + bytesText(static_cast<double>(limit)) +
                      "; export a coarser mesh, or a binary one");
  };
  std::error_code problem;
  std::uintmax_t size = std::filesystem::file_size(file, problem);
  if (problem) throw InputError("cannot read the file: " + problem.message());
  if (size > limit) throw tooLarge("the file holds");

  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rb"), gzclose);
  if (!stream) throw InputError("cannot read the file: " + std::generic_category().message(errno));
  constexpr unsigned bufferBytes = 1U << 18;
  gzbuffer(stream.get(), bufferBytes);
  if (gzdirect(stream.get()) == 0) {
    // A first pass only counts, so a small file that unpacks without end takes no memory.
    std::vector<char> piece(bufferBytes);
    size = 0;
    for (int count = 0; (count = gzread(stream.get(), piece.data(), bufferBytes)) > 0;) {
      size += count;
      if (size > limit) throw tooLarge("the file unpacks to");
    }
    checkStream(stream.get());
    gzrewind(stream.get());
  }
  std::string bytes(size, '\0');
  bytes.resize(gzfread(bytes.data(), 1, bytes.size(), stream.get()));
  checkStream(stream.get());
  if (bytes.empty()) throw InputError("the file is empty");
  return bytes;
}

}  // namespace coppice::detail
