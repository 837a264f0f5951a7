#include "coppice/render/shown_values.hpp"

#include <cstring>
#include <vector>

namespace coppice::detail {

CellData componentOf(const CellData& field, int component) {
  const auto read = [field, component](int block, const CellInterval& cells, std::span<std::byte> values) {
    std::vector<std::byte> all(values.size() * field.components);
    field.read(block, cells, all);
    const std::size_t bytes = field.cellBytes() / field.components;
    for (std::size_t at = 0; at < values.size(); at += bytes) {
      std::memcpy(&values[at], &all[at * field.components + component * bytes], bytes);
    }
  };
  return {.name = field.name, .type = field.type, .read = read, .absent = field.absent, .region = field.region};
}

}  // namespace coppice::detail
