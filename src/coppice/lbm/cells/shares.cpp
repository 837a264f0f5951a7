#include "coppice/lbm/cells/shares.hpp"

#include <algorithm>
#include <array>

#include "coppice/lbm/cells/solid_labels.hpp"

namespace coppice::lbm::detail {
namespace {

/// A cell's volume in a shape is the mean length in it of some parallel lines: exact for a plane across them.
class Chords {
 public:
  Chords(const Shape& shape, const Grid& grid, const Cell& cell, int axis) : shape_(&shape), spacing_(grid.spacing) {
    const bool isFlat = grid.cells.z == 1;
    const int across = isFlat ? 1 - axis : (axis + 1) % 3;
    // Short of the cell's faces, on which a surface may lie.
    along_[axis] = spacing_ * (1 - 1e-9);
    for (int line = 0; line < lines; ++line) {
      Point offset;
      offset[across] = (line + 0.5) / lines - 0.5;
      // A Fibonacci lattice, so that no two lines share a coordinate.
      if (!isFlat) offset[(axis + 2) % 3] = ((line * 8 + 2) % lines + 0.5) / lines - 0.5;
      starts_.at(line) = grid.center(cell) + offset * spacing_ - along_ / 2;
      const std::optional<SurfaceHit> hit = shape.firstHit(starts_.at(line), starts_.at(line) + along_);
      entries_.at(line) = hit ? hit->fraction : 1;
      hits_ += hit ? 1 : 0;
    }
  }

  int hits() const { return hits_; }

  double share() const {
    double sum = 0;
    for (int line = 0; line < lines; ++line) {
      const Point& start = starts_.at(line);
      const double entry = entries_.at(line);
      const std::optional<SurfaceHit> back = entry < 1 ? shape_->firstHit(start + along_, start) : std::nullopt;
      const std::array ends{0.0, entry, back ? std::max(1 - back->fraction, entry) : 1, 1.0};
      for (int piece = 0; piece < 3; ++piece) {
        const double length = ends.at(piece + 1) - ends.at(piece);
        if (length > 1e-12 && isInside(*shape_, start + along_ * (ends.at(piece) + length / 2), spacing_))
          sum += length;
      }
    }
    return sum / lines;
  }

 private:
  static constexpr int lines = 13;

  const Shape* shape_;
  double spacing_;
  Point along_;
  std::array<Point, lines> starts_;
  std::array<double, lines> entries_{};
  int hits_ = 0;
};

}  // namespace

std::vector<double> sharesInside(const Shape* shape, const Grid& grid, const CellInterval& cells) {
  std::vector<double> shares;
  if (shape == nullptr) {
    shares.assign(cells.cellCount(), 1);
    return shares;
  }
  const CellInterval near = cellsTouching(grid, shape->bounds()).intersection(cells);
  if (near.empty()) return shares;
  shares.resize(cells.cellCount());
  std::vector<std::uint16_t> labels(near.cellCount());
  std::vector<std::uint8_t> mayBeCut(near.cellCount());
  shape->voxelize(grid, near, 1, labels);
  shape->markNearSurface(grid, near, mayBeCut);
  near.forEach([&](const Cell& cell) {
    double& share = shares[cells.indexOf(cell)] = labels[near.indexOf(cell)];
    if (mayBeCut[near.indexOf(cell)] == 0) return;
    Chords steepest(*shape, grid, cell, 0);
    for (int axis = 1; axis < (grid.cells.z == 1 ? 2 : 3); ++axis) {
      if (const Chords other(*shape, grid, cell, axis); other.hits() > steepest.hits()) steepest = other;
    }
    if (steepest.hits() > 0) share = steepest.share();
  });
  return shares;
}

}  // namespace coppice::lbm::detail
