#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "coppice/io/files/input_file.hpp"
#include "coppice/io/raster.hpp"

namespace coppice::detail {

struct ImageHeader {
  RasterSize size;      ///< As stored, but with the 1 or 3 channels that decoding gives.
  int orientation = 1;  ///< As TIFF numbers them, from 1 to 8.
};

/// One image of a file, whose header has been read and checked. The file outlives it.
class ImageDecoder {
 public:
  ImageDecoder() = default;
  ImageDecoder(const ImageDecoder&) = delete;
  ImageDecoder& operator=(const ImageDecoder&) = delete;
  virtual ~ImageDecoder() = default;

  virtual ImageHeader header() const = 0;
  /// In the stored orientation. It may be called once. The floats are allocated only when all has been unpacked.
  virtual std::vector<float> decode() = 0;
};

/// Where the first pages of a TIFF file start. Each page's header leads to the next.
using PageOffsets = std::vector<std::uint64_t>;

std::unique_ptr<ImageDecoder> openPng(InputFile& file);
std::unique_ptr<ImageDecoder> openJpeg(InputFile& file);
std::unique_ptr<ImageDecoder> openTiff(InputFile& file, std::int64_t page, PageOffsets& known);
std::int64_t countTiffPages(InputFile& file);

/// The most bytes that one byte of a deflate stream unpacks to.
inline constexpr double deflateRatio = 1032;

/// Refuses too many pixels, and a file shorter than the `leastBytes` that its format could pack them into.
void checkImageSize(const InputFile& file, const RasterSize& size, double leastBytes);

}  // namespace coppice::detail
