#include "coppice/io/image/tiff_stream.hpp"

#include <unistd.h>

#include <cstdio>

namespace coppice::detail {

TiffStream::TiffStream(InputFile& file, std::uint64_t pageOffset) : file_(file), descriptor_(fileno(file.rewound())) {
  if (pageOffset == 0) return;
  // The offset is the header's second half: 4 bytes, or 8 in BigTIFF.
  const std::int64_t bytes = file.start(4).find('+') == std::string::npos ? 4 : 8;
  header_ = file.start(bytes);
  const bool littleEndian = header_.starts_with('I');
  for (std::int64_t i = 0; i < bytes; ++i)
    header_ += static_cast<char>(pageOffset >> 8 * (littleEndian ? i : bytes - 1 - i));
}

TIFF* TiffStream::open() {
  const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t handle) -> toff_t { return static_cast<TiffStream*>(handle)->file_.size(); };
  // "m": a mapped file would count as memory in use.
  return TIFFClientOpen(file_.path().c_str(), "rm", this, read, write, seek, close, size, nullptr, nullptr);
}

tmsize_t TiffStream::read(thandle_t handle, void* bytes, tmsize_t count) {
  TiffStream& stream = *static_cast<TiffStream*>(handle);
  char* const target = static_cast<char*>(bytes);
  tmsize_t done = 0;
  while (done < count) {
    const ssize_t some =
        pread(stream.descriptor_, target + done, count - done, static_cast<off_t>(stream.position_ + done));
    if (some <= 0) break;
    done += some;
  }
  if (stream.position_ < stream.header_.size()) stream.header_.copy(target, done, stream.position_);
  stream.position_ += done;
  return done;
}

toff_t TiffStream::seek(thandle_t handle, toff_t offset, int origin) {
  TiffStream& stream = *static_cast<TiffStream*>(handle);
  if (origin == SEEK_CUR) offset += stream.position_;
  if (origin == SEEK_END) offset += stream.file_.size();
  return stream.position_ = offset;
}

}  // namespace coppice::detail
