#pragma once

#include <tiffio.h>

#include <cstdint>
#include <string>

#include "coppice/io/files/input_file.hpp"

namespace coppice::detail {

/// Shows libtiff a file whose header leads straight to any page. `TIFFSetSubDirectory` would visit all pages first.
class TiffStream {
 public:
  /// With an offset of 0, the header stays as it is.
  TiffStream(InputFile& file, std::uint64_t pageOffset);

  /// Null if libtiff refuses the file. The stream must outlive the result, and stay in place.
  TIFF* open();

 private:
  static tmsize_t read(thandle_t handle, void* bytes, tmsize_t count);
  static toff_t seek(thandle_t handle, toff_t offset, int origin);

  const InputFile& file_;
  int descriptor_;
  std::string header_;
  std::uint64_t position_ = 0;
};

}  // namespace coppice::detail
