#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "coppice/io/files/sample_type.hpp"
#include "coppice/io/image/image_decoder.hpp"
#include "coppice/io/image/tiff_description.hpp"
#include "coppice/io/image/tiff_file.hpp"
#include "coppice/io/image/tiff_stack.hpp"

namespace coppice::detail {
namespace {

/// The most bytes that one byte of the file unpacks to.
double largestRatio(int compression) {
  switch (compression) {
    case COMPRESSION_NONE:
      return 1;
    case COMPRESSION_PACKBITS:
      return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
      return deflateRatio;
    case COMPRESSION_LZW:
    case COMPRESSION_JPEG:
      return 4096;
    default:
      return 32768;  // That of Zstandard.
  }
}

/// A page is cut into chunks, which are strips or tiles. They come by plane, row and column, the last fastest.
class TiffDecoder final : public ImageDecoder {
 public:
  TiffDecoder(InputFile& file, std::int64_t page, PageOffsets& known) : file_(file), tiff_(file, page, known) {
    readPage();
  }

  ImageHeader header() const override {
    return {size_, tiff_.field<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT)};
  }

  std::vector<float> decode() override {
    return decodeWith(size_.channels, [&](const auto& sample, int channel) { return colour(sample, channel); });
  }

  /// From the current page on.
  Cell readStack(const PageVisitor& visit) {
    const auto [promised, isHyperstack] = describeStack(tiff_.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, ""),
                                                        size_.width * size_.height * samplesPerPixel_);
    if (isHyperstack) file_.refuse("the TIFF file is a hyperstack; save one channel and one frame of it");
    Cell size{size_.width, size_.height, 0};
    for (bool more = true; more;) {
      if (size_.width != size.x || size_.height != size.y) {
        file_.refuse(fmt::format("page {} has {} x {} pixels, but the first has {} x {}", size.z + 1, size_.width,
                                 size_.height, size.x, size.y));
      }
      visit(decodeWith(1, [this](const auto& sample, int) { return grey(sample); }));
      ++size.z;
      more = tiff_.nextPage();
      if (more) readPage();
    }
    if (size.z >= promised) return size;
    if (size.z > 1 || compression_ != COMPRESSION_NONE || tiled_ || bits_ % 8 != 0 || samplesPerPixel_ > 1) {
      file_.refuse(fmt::format("the TIFF file is truncated: it promises {} pages and holds {}", promised, size.z));
    }
    readUnlistedPages(promised, visit);
    return {size.x, size.y, promised};
  }

 private:
  /// A voxel's stored value. A mask that was saved in colour has it in each of red, green and blue. Alpha is dropped.
  template <class Sample>
  float grey(const Sample& sample) const {
    if (samplesPerPixel_ > 2 && (model_ != PHOTOMETRIC_RGB || sample(1) != sample(0) || sample(2) != sample(0))) {
      file_.refuse("the TIFF file holds colours, and a volume needs one sample a voxel; save it as grey");
    }
    return sample(0);
  }

  /// Of a stack over 4 GiB, ImageJ and tifffile list only the first page. The others follow its samples.
  void readUnlistedPages(std::int64_t pages, const PageVisitor& visit) {
    const auto start = static_cast<std::int64_t>(TIFFGetStrileOffset(tiff_.get(), 0));
    const std::int64_t pageBytes = rowBytes_ * size_.height;
    file_.require(start, file_.product({pages, pageBytes}), fmt::format("its {} pages", pages));
    const SampleType type{type_.kind, type_.bytes, TIFFIsBigEndian(tiff_.get()) != 0};
    std::vector<float> values(size_.width * size_.height);
    for (std::int64_t page = 1; page < pages; ++page) {
      readSamples(file_, start + page * pageBytes, type, values);
      visit(values);
    }
  }

  /// `valueOf(sample, channel)` makes a channel's value from a pixel's samples.
  template <class ValueOf>
  std::vector<float> decodeWith(int channels, const ValueOf& valueOf) {
    std::vector<std::unique_ptr<std::byte[]>> chunks;
    for (std::uint32_t chunk = 0; chunk < chunkCount_; ++chunk) {
      const std::int64_t top = chunk / chunksAcross_ % chunksDown_ * chunkHeight_;
      const std::int64_t bytes = rowBytes_ * (tiled_ ? chunkHeight_ : std::min(chunkHeight_, size_.height - top));
      chunks.push_back(std::make_unique_for_overwrite<std::byte[]>(bytes));
      const auto read = tiled_ ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
      tiff_.check(read(tiff_.get(), chunk, chunks.back().get(), bytes) == bytes);
    }
    std::vector<float> values(size_.width * size_.height * channels);
    std::vector<float> samples(std::min(chunkWidth_, size_.width) * samplesPerPixel_);
    for (std::int64_t y = 0; y < size_.height; ++y) {
      for (std::int64_t left = 0; left < size_.width; left += chunkWidth_) {
        const std::int64_t pixels = std::min(chunkWidth_, size_.width - left);
        const std::int64_t planeSamples = pixels * samplesPerPixel_ / planes_;
        for (int plane = 0; plane < planes_; ++plane) {
          const auto& chunk = chunks[(plane * chunksDown_ + y / chunkHeight_) * chunksAcross_ + left / chunkWidth_];
          unpack(&chunk[y % chunkHeight_ * rowBytes_], std::span(samples).subspan(plane * planeSamples, planeSamples));
        }
        for (std::int64_t x = 0; x < pixels; ++x) {
          const auto sample = [&](int i) { return samples[planes_ > 1 ? i * pixels + x : x * samplesPerPixel_ + i]; };
          float* const pixel = &values[(y * size_.width + left + x) * channels];
          for (int channel = 0; channel < channels; ++channel) pixel[channel] = valueOf(sample, channel);
        }
      }
    }
    return values;
  }

  void readPage() {
    readSampleType();
    readColourModel();
    readChunkLayout();
  }

  void readSampleType() {
    using Kind = SampleType::Kind;
    bits_ = tiff_.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const int format = tiff_.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    const bool wholeWords = bits_ == 8 || bits_ == 16 || bits_ == 32 || bits_ == 64;
    const auto levels = static_cast<float>(std::ldexp(1.0, bits_) - 1);
    if (format == SAMPLEFORMAT_IEEEFP && wholeWords && bits_ > 8) {
      type_ = {Kind::real, bits_ / 8};
    } else if (format == SAMPLEFORMAT_INT && wholeWords) {
      type_ = {Kind::signedInteger, bits_ / 8};
      lowest_ = -std::ldexp(1.0F, bits_ - 1);
      range_ = levels;
    } else if ((format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) && (wholeWords || bits_ < 16)) {
      type_ = {Kind::unsignedInteger, bits_ / 8};
      range_ = levels;
    } else {
      file_.refuse(fmt::format("TIFF samples of format {} and {} bits are not read", format, bits_));
    }
  }

  void readColourModel() {
    compression_ = tiff_.field<std::uint16_t>(TIFFTAG_COMPRESSION);
    if (TIFFIsCODECConfigured(compression_) == 0) {
      file_.refuse(fmt::format("libtiff cannot unpack the TIFF compression {}", compression_));
    }
    samplesPerPixel_ = tiff_.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    planes_ = tiff_.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? samplesPerPixel_ : 1;
    model_ = tiff_.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC,
                                        samplesPerPixel_ < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (model_ == PHOTOMETRIC_YCBCR && compression_ == COMPRESSION_JPEG && planes_ == 1) {
      tiff_.check(TIFFSetField(tiff_.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) != 0);
      model_ = PHOTOMETRIC_RGB;
    }
    const bool grey = model_ == PHOTOMETRIC_MINISBLACK || model_ == PHOTOMETRIC_MINISWHITE;
    if (!grey && model_ != PHOTOMETRIC_PALETTE && model_ != PHOTOMETRIC_RGB && model_ != PHOTOMETRIC_SEPARATED) {
      file_.refuse(fmt::format("the TIFF colour model {} is not read; save the image as grey or RGB", model_));
    }
    size_.channels = grey ? 1 : 3;
    const int needed = model_ == PHOTOMETRIC_SEPARATED ? 4 : model_ == PHOTOMETRIC_RGB ? 3 : 1;
    // One more is taken for alpha. Several would be data, which must not be dropped in silence.
    if (samplesPerPixel_ != needed && samplesPerPixel_ != needed + 1) {
      file_.refuse(fmt::format("the TIFF file has {} samples a pixel for {} colours; save other channels as .npy",
                               samplesPerPixel_, needed));
    }
    if (model_ == PHOTOMETRIC_PALETTE) readPalette();
  }

  void readPalette() {
    tiff_.check(type_.kind == SampleType::Kind::unsignedInteger && bits_ <= 16 &&
                TIFFGetField(tiff_.get(), TIFFTAG_COLORMAP, &palette_[0], &palette_[1], &palette_[2]) != 0);
    // Some programs write 8 bits where the format asks for 16.
    const auto isNarrow = [&](const std::uint16_t* levels) {
      return *std::max_element(levels, levels + (1 << bits_)) < 256;
    };
    range_ = std::ranges::all_of(palette_, isNarrow) ? 255 : 65535;
  }

  void readChunkLayout() {
    size_.width = tiff_.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
    size_.height = tiff_.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    if (tiff_.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) file_.refuse("a TIFF volume is not read; save it as pages");
    tiled_ = TIFFIsTiled(tiff_.get()) != 0;
    chunkWidth_ = tiled_ ? tiff_.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : size_.width;
    chunkHeight_ = tiff_.field<std::uint32_t>(tiled_ ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    tiff_.check(chunkWidth_ > 0 && chunkHeight_ > 0);
    chunksAcross_ = (size_.width + chunkWidth_ - 1) / chunkWidth_;
    chunksDown_ = (size_.height + chunkHeight_ - 1) / chunkHeight_;
    rowBytes_ = (chunkWidth_ * samplesPerPixel_ / planes_ * bits_ + 7) / 8;
    const auto rows = static_cast<double>(tiled_ ? chunksDown_ * chunkHeight_ : size_.height);
    checkImageSize(file_, size_,
                   rows * static_cast<double>(planes_ * chunksAcross_ * rowBytes_) / largestRatio(compression_));

    chunkCount_ = tiled_ ? TIFFNumberOfTiles(tiff_.get()) : TIFFNumberOfStrips(tiff_.get());
    tiff_.check(chunkCount_ == planes_ * chunksDown_ * chunksAcross_);
    const auto fileBytes = static_cast<std::uint64_t>(file_.size());
    for (std::uint32_t chunk = 0; chunk < chunkCount_; ++chunk) {
      const std::uint64_t bytes = TIFFGetStrileByteCount(tiff_.get(), chunk);
      tiff_.check(bytes > 0 && bytes <= fileBytes && TIFFGetStrileOffset(tiff_.get(), chunk) <= fileBytes - bytes);
    }
  }

  /// libtiff gives whole words in the host's order, and other samples packed from the highest bit.
  void unpack(const std::byte* row, std::span<float> samples) const {
    if (bits_ % 8 == 0) return convertSamples(type_, row, samples);
    std::size_t bit = 0;
    for (float& sample : samples) {
      int value = 0;
      for (int i = 0; i < bits_; ++i, ++bit)
        value = 2 * value + (std::to_integer<int>(row[bit / 8] >> (7 - bit % 8)) & 1);
      sample = static_cast<float>(value);
    }
  }

  template <class Sample>
  float colour(const Sample& sample, int channel) const {
    const auto share = [&](int i) { return (sample(i) - lowest_) / range_; };
    switch (model_) {
      case PHOTOMETRIC_MINISWHITE:
        return 1 - share(0);
      case PHOTOMETRIC_PALETTE:
        return static_cast<float>(palette_[channel][static_cast<int>(sample(0))]) / range_;
      case PHOTOMETRIC_SEPARATED:
        return (1 - share(channel)) * (1 - share(3));
      default:
        return share(channel);
    }
  }

  InputFile& file_;
  TiffFile tiff_;
  RasterSize size_;

  SampleType type_;
  int bits_ = 0;
  float lowest_ = 0;  ///< The sample that stands for 0.
  float range_ = 1;   ///< From there to the sample, or the palette's level, that stands for 1.

  std::uint16_t compression_ = 0;
  int model_ = 0;
  int samplesPerPixel_ = 0;
  int planes_ = 0;
  std::array<std::uint16_t*, 3> palette_{};  ///< libtiff owns them.

  bool tiled_ = false;
  std::int64_t chunkWidth_ = 0;
  std::int64_t chunkHeight_ = 0;
  std::int64_t chunksAcross_ = 0;
  std::int64_t chunksDown_ = 0;
  std::int64_t rowBytes_ = 0;  ///< In one chunk.
  std::uint32_t chunkCount_ = 0;
};

}  // namespace

std::unique_ptr<ImageDecoder> openTiff(InputFile& file, std::int64_t page, PageOffsets& known) {
  return std::make_unique<TiffDecoder>(file, page, known);
}

Cell readTiffStack(InputFile& file, const PageVisitor& visit) {
  PageOffsets known;
  return TiffDecoder(file, 0, known).readStack(visit);
}

std::int64_t countTiffPages(InputFile& file) {
  PageOffsets known;
  TiffFile tiff(file, 0, known);
  std::int64_t pages = 1;
  while (tiff.nextPage()) ++pages;
  return pages;
}

}  // namespace coppice::detail
