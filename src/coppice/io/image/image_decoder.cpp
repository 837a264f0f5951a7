#include "coppice/io/image/image_decoder.hpp"

#include <fmt/format.h>

#include "coppice/io/image_file.hpp"

namespace coppice::detail {

void checkImageSize(const InputFile& file, const RasterSize& size, double leastBytes) {
  const std::string pixels = fmt::format("{} x {} pixels", size.width, size.height);
  if (size.width < 1 || size.height < 1) file.refuse("the image is empty: it has " + pixels);
  if (size.width > largestImagePixels / size.height) {
    file.refuse(fmt::format("the image has {}, more than the limit of {}", pixels, largestImagePixels));
  }
  if (leastBytes > static_cast<double>(file.size())) {
    file.refuse(fmt::format("the file is truncated or damaged: its {} bytes cannot hold {}", file.size(), pixels));
  }
}

}  // namespace coppice::detail
