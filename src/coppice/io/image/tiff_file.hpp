#pragma once

#include <tiffio.h>

#include <memory>
#include <string>

#include "coppice/io/files/input_file.hpp"
#include "coppice/io/image/image_decoder.hpp"
#include "coppice/io/image/tiff_stream.hpp"

namespace coppice::detail {

/// A TIFF file that stands at one of its pages, and turns libtiff's complaints into refusals.
/// While it lives, it takes all of libtiff's messages on its thread, which may have only one.
class TiffFile {
 public:
  /// Goes to a page from the nearest one that `known` holds, and adds those that it passes.
  TiffFile(InputFile& file, std::int64_t page, PageOffsets& known);

  TIFF* get() const { return tiff_.get(); }
  /// Skips thumbnails and masks. False after the last page.
  bool nextPage();

  /// The value of a tag, or its default, or else `absent`. `T` is the type that libtiff gives it.
  template <class T>
  T field(std::uint32_t tag, T absent = 0) const {
    TIFFGetFieldDefaulted(get(), tag, &absent);
    return absent;
  }

  /// Refuses the file unless a call `succeeded` and libtiff has reported no loss of data.
  void check(bool succeeded) const;

 private:
  struct Listener {
    Listener();
    ~Listener();
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;

    std::string complaint;  ///< The first.
  };

  bool isPage() const;

  const InputFile& file_;
  Listener listener_;
  TiffStream stream_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_;
};

}  // namespace coppice::detail
