#include "coppice/io/stored/stored_field.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include "coppice/io/arrays/npy_header.hpp"
#include "coppice/io/npy_file.hpp"

namespace coppice::detail {

double FieldPiece::at(const Cell& cell, int component) const {
  const std::byte* const sample =
      data.get() + (dot(cell - cells.min, strides) + component * componentStride) * type.bytes;
  if (type.kind == SampleType::Kind::real && type.bytes == 8) {
    std::array<std::byte, 8> bytes{};
    std::memcpy(bytes.data(), sample, bytes.size());
    if (type.bigEndian) std::ranges::reverse(bytes);
    return std::bit_cast<double>(bytes);
  }
  float value = 0;
  convertSamples(type, sample, {&value, 1});
  return value;
}

bool FieldPiece::isZeroAt(const Cell& cell, int components) const {
  for (int component = 0; component < components; ++component) {
    if (at(cell, component) != 0) return false;
  }
  return true;
}

FieldPiece packedPiece(int level, const CellInterval& cells, int components, std::shared_ptr<const std::byte> data,
                       const SampleType& type) {
  const Cell size = cells.size();
  return {level, cells, std::move(data), type, Cell{1, size.x, size.x * size.y} * std::int64_t{components}};
}

BoundingBox StoredField::bounds() const {
  BoundingBox box;
  for (int axis = 0; axis < 3; ++axis) {
    box.min[axis] = origin[axis] + static_cast<double>(cells.min[axis]) * spacing[axis];
    box.max[axis] = origin[axis] + static_cast<double>(cells.max[axis] + 1) * spacing[axis];
  }
  return box;
}

void StoredField::span(const BoundingBox& box) {
  for (int axis = 0; axis < 3; ++axis) {
    spacing[axis] = (box.max[axis] - box.min[axis]) / static_cast<double>(cells.size()[axis]);
    origin[axis] = box.min[axis] - static_cast<double>(cells.min[axis]) * spacing[axis];
  }
}

std::vector<std::int64_t> npyShape(const std::filesystem::path& file) { return NpyReader(file).shape(); }

StoredField mapNpyField(const std::filesystem::path& file, bool isVector) {
  std::vector<std::int64_t> shape = npyShape(file);
  if (!isVector && shape.size() < 4) shape.push_back(1);
  if (shape.size() == 3) shape.insert(shape.begin(), 1);
  constexpr std::int64_t mostComponents = 1 << 16;
  if (shape.size() != 4 || std::ranges::count(shape, 0) > 0 || shape[3] > mostComponents) return {};
  InputFile input(file);
  const NpyHeader header = readNpyHeader(input);
  const std::shared_ptr<const std::byte> whole = input.mapped();
  StoredField field{.cells = CellInterval::ofSize({shape[2], shape[1], shape[0]}),
                    .components = static_cast<int>(shape[3]),
                    .files = {file}};
  FieldPiece& piece = field.pieces.emplace_back(
      packedPiece(0, field.cells, field.components, {whole, whole.get() + header.dataStart}, header.type));
  if (header.fortranOrder) {
    piece.strides = {shape[0] * shape[1], shape[0], 1};
    piece.componentStride = field.cells.cellCount();
  }
  return field;
}

}  // namespace coppice::detail
