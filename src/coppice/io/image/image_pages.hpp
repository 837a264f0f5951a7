#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>

#include "coppice/io/image/image_decoder.hpp"

namespace coppice::detail {

/// The images of a PNG, JPEG or TIFF file, which is open only during a call. It remembers where pages start, so that
/// the time to read them all is linear in their number.
class ImagePages {
 public:
  explicit ImagePages(std::filesystem::path file) : file_(std::move(file)) {}

  std::int64_t count() const;
  RasterSize size(std::int64_t page);
  Raster read(std::int64_t page);

 private:
  std::filesystem::path file_;
  PageOffsets offsets_;
};

}  // namespace coppice::detail
