#pragma once

#include <cstdint>

#include "coppice/device/detail/bits.hpp"
#include "coppice/lbm/cells/cell_address.hpp"

namespace coppice::lbm::detail {

/// One bit for each direction's index.
using DirectionSet = std::uint32_t;

constexpr bool holds(DirectionSet set, int direction) { return (set >> direction & 1U) != 0; }

/// The lowest direction of a set that is not empty.
COPPICE_KERNEL int firstOf(DirectionSet set) { return coppice::detail::lowestBit(set); }

enum class LinkKind : std::uint8_t { body, openingFront, openingBack };

/// A lattice link from a fluid cell that a body or an opening cuts. If it ends in fluid, the link back is cut too.
struct Link {
  float wallFraction = 0.5F;  ///< The part of the link that lies before the cut.
  std::uint16_t body = 0;     ///< The index of the body, or of the opening.
  LinkKind kind = LinkKind::body;
  bool endsInFluid = false;

  constexpr bool isOf(int index) const { return kind == LinkKind::body && body == index; }
};

/// A fluid cell with cut links. It has one link for each of its directions, in their order, from `firstLink` on.
struct LinkedCell {
  CellAddress address;
  DirectionSet directions = 0;
  int firstNormal = -1;  ///< Negative if no shape gave a normal for any of its links.
  std::int64_t firstLink = 0;
};

/// By block, and within one with x running fastest.
constexpr bool precedes(const CellAddress& a, const CellAddress& b) {
  if (a.slot != b.slot) return a.slot < b.slot;
  if (a.cell.z != b.cell.z) return a.cell.z < b.cell.z;
  return a.cell.y != b.cell.y ? a.cell.y < b.cell.y : a.cell.x < b.cell.x;
}

/// How many of the indices below `count` come before the first for which `holdsFor` fails, as it does for all later
/// ones.
template <class HoldsFor>
COPPICE_KERNEL std::int64_t countWhile(std::int64_t count, const HoldsFor& holdsFor) {
  std::int64_t first = 0;
  for (std::int64_t end = count; first < end;) {
    const std::int64_t middle = (first + end) / 2;
    if (holdsFor(middle)) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

/// Finds a cell among the linked ones.
struct LinkedCells {
  const LinkedCell* cells;  ///< In the order of `precedes`.
  std::int64_t count;

  /// Negative for a cell without cut links.
  COPPICE_KERNEL std::int64_t indexOf(const CellAddress& a) const {
    const std::int64_t first = countWhile(count, [&](std::int64_t i) { return precedes(cells[i].address, a); });
    return first == count || precedes(a, cells[first].address) ? -1 : first;
  }
};

/// A fluid cell at which a wall or slip face ends, in an edge of the domain or at a body.
struct SeamCell {
  CellAddress address;
  DirectionSet ghosts = 0;  ///< The neighbours beyond a face to which the link is not cut.
  DirectionSet inside = 0;  ///< The neighbours in the domain, and the cell itself.
  /// The walls, by their normals into the fluid, that send in the cell's deficit of mass. With none, it comes at rest.
  Vector3<std::int8_t> senders;
};

}  // namespace coppice::lbm::detail
