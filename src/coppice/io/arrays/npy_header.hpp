#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "coppice/io/files/input_file.hpp"
#include "coppice/io/files/sample_type.hpp"

namespace coppice::detail {

struct NpyHeader {
  SampleType type;
  bool fortranOrder = false;
  std::vector<std::int64_t> shape;  ///< None is negative.
  std::int64_t dataStart = 0;       ///< In bytes.
};

NpyHeader readNpyHeader(InputFile& file);

/// The header of a float32 array in C order. Its length does not depend on `items`, so it can be replaced in place.
std::string npyHeaderBytes(std::int64_t items, const std::vector<std::int64_t>& itemShape);

}  // namespace coppice::detail
