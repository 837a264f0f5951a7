#include "coppice/io/arrays/pvp_header.hpp"

#include <fmt/format.h>

#include <array>

namespace coppice::detail {

PvpHeader readPvpHeader(InputFile& file, std::int64_t position) {
  file.require(position, 8, "a .pvp header");
  const auto [bytes, words] = file.read<std::array<std::int32_t, 2>>(position);
  if ((bytes != sizeof(PvpHeader) && bytes != pvpWeightHeaderBytes) || words != bytes / 4) {
    file.refuse(position == 0 ? "this is not a .pvp file"
                              : fmt::format("the file is damaged: no frame starts at byte {}", position));
  }
  file.require(position, bytes, "a .pvp header");
  const auto header = file.read<PvpHeader>(position);
  if (header.fileType < PvpHeader::sparseBinary || header.fileType > PvpHeader::sparseValues) {
    file.refuse(fmt::format("the .pvp file type is {}, and only 2 to 6 are read", header.fileType));
  }
  if (header.holdsWeights() != (bytes == pvpWeightHeaderBytes)) {
    file.refuse(fmt::format("a header of {} bytes does not suit the .pvp file type {}", bytes, header.fileType));
  }
  if (header.width < 1 || header.height < 1 || header.features < 1) {
    file.refuse(
        fmt::format("the layer's size, {} x {} x {}, is not positive", header.width, header.height, header.features));
  }
  return header;
}

}  // namespace coppice::detail
