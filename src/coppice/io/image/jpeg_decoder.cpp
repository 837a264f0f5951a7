#include <cstdio>  // jpeglib.h needs it first.

#include <jpeglib.h>

#include <jerror.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstring>

#include "coppice/io/image/image_decoder.hpp"
#include "coppice/io/image/orientation.hpp"

namespace coppice::detail {
namespace {

class JpegDecoder final : public ImageDecoder {
 public:
  explicit JpegDecoder(InputFile& file) : file_(file) {
    jpeg_.err = jpeg_std_error(&errors_);
    errors_.error_exit = fail;
    errors_.emit_message = notice;
    jpeg_.client_data = this;
    guarded([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_stdio_src(&jpeg_, file.rewound());
      jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xFFFF);
      jpeg_read_header(&jpeg_, TRUE);
    });
    if (jpeg_.out_color_space == JCS_UNKNOWN) file.refuse("the JPEG file is not grey, RGB or CMYK");
    header_.size = {jpeg_.image_width, jpeg_.image_height, jpeg_.num_components == 1 ? 1 : 3};
    // Huffman codes spend at least a bit on each block.
    double blocks = 0;
    for (const jpeg_component_info& component : std::span(jpeg_.comp_info, jpeg_.num_components)) {
      blocks += static_cast<double>(component.width_in_blocks) * component.height_in_blocks;
    }
    checkImageSize(file, header_.size, blocks / 8);
    for (jpeg_saved_marker_ptr marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      constexpr std::size_t labelBytes = 6;
      if (marker->data_length < labelBytes || std::memcmp(marker->data, "Exif", 4) != 0) continue;
      header_.orientation = exifOrientation({marker->data + labelBytes, marker->data_length - labelBytes});
      break;
    }
  }

  ImageHeader header() const override { return header_; }

  std::vector<float> decode() override {
    const std::int64_t rowBytes = header_.size.width * jpeg_.num_components;
    const auto samples = std::make_unique_for_overwrite<JSAMPLE[]>(header_.size.height * rowBytes);
    decoding_ = true;
    guarded([&] {
      jpeg_start_decompress(&jpeg_);
      while (jpeg_.output_scanline < jpeg_.output_height) {
        JSAMPROW row = &samples[jpeg_.output_scanline * rowBytes];
        jpeg_read_scanlines(&jpeg_, &row, 1);
      }
      jpeg_finish_decompress(&jpeg_);
    });
    std::vector<float> values(header_.size.valueCount());
    const auto share = [&](std::size_t sample) { return static_cast<float>(samples[sample]) / 255; };
    // A CMYK file holds the light that each ink lets through.
    const bool inks = jpeg_.out_color_space == JCS_CMYK;
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = inks ? share(i / 3 * 4 + i % 3) * share(i / 3 * 4 + 3) : share(i);
    }
    return values;
  }

 private:
  struct State : jpeg_decompress_struct {
    ~State() { jpeg_destroy_decompress(this); }
  };

  static void fail(j_common_ptr jpeg) { std::longjmp(static_cast<JpegDecoder*>(jpeg->client_data)->escape_, 1); }

  /// libjpeg only warns of missing or damaged data, and makes up the pixels. Some cameras' odd headers are harmless.
  static void notice(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    const bool decoding = static_cast<JpegDecoder*>(jpeg->client_data)->decoding_;
    const bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL ||
                          (code == JWRN_EXTRANEOUS_DATA && !decoding);
    if (level < 0 && !harmless) fail(jpeg);
  }

  /// libjpeg leaves `calls` by a jump, so they may own nothing.
  template <class Calls>
  void guarded(const Calls& calls) {
    if (setjmp(escape_) != 0) refuse();
    calls();
  }

  [[noreturn]] void refuse() {
    if (errors_.msg_code == JWRN_JPEG_EOF) file_.refuse("the JPEG file is truncated");
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg_), message.data());
    file_.refuse(std::string("the JPEG file is damaged, or of a kind that is not read: ") + message.data());
  }

  InputFile& file_;
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  bool decoding_ = false;
  State jpeg_{};
  ImageHeader header_;
};

}  // namespace

std::unique_ptr<ImageDecoder> openJpeg(InputFile& file) { return std::make_unique<JpegDecoder>(file); }

}  // namespace coppice::detail
