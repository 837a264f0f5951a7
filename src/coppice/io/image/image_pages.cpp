#include "coppice/io/image/image_pages.hpp"

#include <memory>
#include <string>
#include <string_view>

#include "coppice/io/image/orientation.hpp"

namespace coppice::detail {
namespace {

enum class Format : std::uint8_t { png, jpeg, tiff };

Format formatOf(InputFile& file) {
  const std::string start = file.start(4);
  if (start == "\x89PNG") return Format::png;
  if (start.starts_with("\xFF\xD8\xFF")) return Format::jpeg;
  // TIFF and BigTIFF, in either byte order.
  for (const char* mark : {"II*\0", "MM\0*", "II+\0", "MM\0+"}) {
    if (start == std::string_view(mark, 4)) return Format::tiff;
  }
  file.refuse("this is not a PNG, JPEG or TIFF file");
}

std::unique_ptr<ImageDecoder> openImage(InputFile& file, std::int64_t page, PageOffsets& known) {
  const Format format = formatOf(file);
  if (format == Format::tiff) return openTiff(file, page, known);
  file.requireIndex(page, 1, "page");
  return format == Format::png ? openPng(file) : openJpeg(file);
}

}  // namespace

std::int64_t ImagePages::count() const {
  InputFile input(file_);
  return formatOf(input) == Format::tiff ? countTiffPages(input) : 1;
}

RasterSize ImagePages::size(std::int64_t page) {
  InputFile input(file_);
  const ImageHeader header = openImage(input, page, offsets_)->header();
  return uprightSize(header.size, header.orientation);
}

Raster ImagePages::read(std::int64_t page) {
  InputFile input(file_);
  const auto decoder = openImage(input, page, offsets_);
  const ImageHeader header = decoder->header();
  return upright({header.size, decoder->decode()}, header.orientation);
}

}  // namespace coppice::detail
