#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "coppice/geometry/triangle_mesh.hpp"

// The parsers throw InputError without the file's name.
namespace coppice::detail {

/// A mesh whose polygons are fans of triangles, as a face may come before its vertices.
struct ParsedMesh {
  struct Fan {
    std::size_t begin;  ///< In the mesh's triangles.
    std::size_t count;
  };

  TriangleMesh mesh;
  std::vector<Fan> fans;

  void addFace(std::span<const std::int32_t> corners) {
    if (corners.size() > 3) fans.push_back({mesh.triangles.size(), corners.size() - 2});
    for (std::size_t i = 2; i < corners.size(); ++i) mesh.triangles.push_back({corners[0], corners[i - 1], corners[i]});
  }
};

/// From the first bytes, of which there must be enough.
template <class Number>
Number binaryNumber(std::string_view bytes, std::endian order = std::endian::little) {
  std::array<char, sizeof(Number)> stored{};
  std::copy_n(bytes.begin(), stored.size(), stored.begin());
  if (order != std::endian::native) std::ranges::reverse(stored);
  return std::bit_cast<Number>(stored);
}

ParsedMesh parseStl(std::string_view bytes);
ParsedMesh parseObj(std::string_view bytes);
ParsedMesh parsePly(std::string_view bytes);

}  // namespace coppice::detail
