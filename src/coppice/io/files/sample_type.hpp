#pragma once

#include <cstdint>
#include <span>

#include "coppice/io/files/input_file.hpp"

namespace coppice::detail {

/// How a file stores a number.
struct SampleType {
  enum class Kind : std::uint8_t { unsignedInteger, signedInteger, real };

  Kind kind = Kind::real;
  int bytes = 4;  ///< 1, 2, 4 or 8, and not 1 for a real number.
  bool bigEndian = false;
};

/// Converts as many samples as `values` holds, unscaled. They need no alignment.
void convertSamples(const SampleType& type, const std::byte* samples, std::span<float> values);
/// The same for samples in a file.
void readSamples(InputFile& file, std::int64_t position, const SampleType& type, std::span<float> values);

}  // namespace coppice::detail
