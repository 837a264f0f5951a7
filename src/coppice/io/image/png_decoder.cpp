#include <png.h>

#include <csetjmp>

#include "coppice/io/files/sample_type.hpp"
#include "coppice/io/image/image_decoder.hpp"
#include "coppice/io/image/orientation.hpp"

namespace coppice::detail {
namespace {

class PngDecoder final : public ImageDecoder {
 public:
  explicit PngDecoder(InputFile& file) : file_(file), stream_(file.rewound()) {
    state_.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &complaint_, fail, [](png_structp, const char*) {});
    state_.info = png_create_info_struct(state_.png);
    if (state_.info == nullptr) throw std::bad_alloc();
    guarded([&] {
      png_init_io(state_.png, stream_);
      png_set_user_limits(state_.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
      png_read_info(state_.png, state_.info);
    });
    const bool colour = (png_get_color_type(state_.png, state_.info) & PNG_COLOR_MASK_COLOR) != 0;
    header_.size = {png_get_image_width(state_.png, state_.info), png_get_image_height(state_.png, state_.info),
                    colour ? 3 : 1};
    checkImageSize(file, header_.size, rowBytes() * static_cast<double>(header_.size.height) / deflateRatio);
    png_uint_32 length = 0;
    png_bytep exif = nullptr;
    png_get_eXIf_1(state_.png, state_.info, &length, &exif);
    header_.orientation = exifOrientation({exif, length});
  }

  ImageHeader header() const override { return header_; }

  std::vector<float> decode() override {
    int passes = 0;
    guarded([&] {
      png_set_expand(state_.png);
      png_set_strip_alpha(state_.png);
      passes = png_set_interlace_handling(state_.png);
      png_read_update_info(state_.png, state_.info);
    });
    const std::int64_t height = header_.size.height;
    const auto samples = std::make_unique_for_overwrite<std::byte[]>(height * rowBytes());
    guarded([&] {
      for (std::int64_t row = 0; row < passes * height; ++row) {
        png_read_row(state_.png, reinterpret_cast<png_bytep>(&samples[row % height * rowBytes()]), nullptr);
      }
      png_read_end(state_.png, nullptr);
    });
    const int bits = png_get_bit_depth(state_.png, state_.info);
    std::vector<float> values(header_.size.valueCount());
    convertSamples({SampleType::Kind::unsignedInteger, bits / 8, true}, samples.get(), values);
    for (float& value : values) value /= static_cast<float>((1 << bits) - 1);
    return values;
  }

 private:
  struct State {
    png_structp png = nullptr;
    png_infop info = nullptr;
    ~State() { png_destroy_read_struct(&png, &info, nullptr); }
  };

  static void fail(png_structp png, const char* message) {
    *static_cast<std::string*>(png_get_error_ptr(png)) = message;
    png_longjmp(png, 1);
  }

  /// libpng leaves `calls` by a jump, so they may own nothing.
  template <class Calls>
  void guarded(const Calls& calls) {
    if (setjmp(png_jmpbuf(state_.png)) != 0) {
      file_.refuse(std::feof(stream_) != 0 ? "the PNG file is truncated" : "the PNG file is damaged: " + complaint_);
    }
    calls();
  }

  std::int64_t rowBytes() const { return static_cast<std::int64_t>(png_get_rowbytes(state_.png, state_.info)); }

  InputFile& file_;
  std::FILE* stream_;
  std::string complaint_;
  State state_;
  ImageHeader header_;
};

}  // namespace

std::unique_ptr<ImageDecoder> openPng(InputFile& file) { return std::make_unique<PngDecoder>(file); }

}  // namespace coppice::detail
