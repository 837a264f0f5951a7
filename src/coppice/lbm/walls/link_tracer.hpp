#pragma once

#include <optional>
#include <vector>

#include "coppice/lbm/cells/disk.hpp"
#include "coppice/lbm/walls/link_list.hpp"

namespace coppice::lbm::detail {

struct Cut {
  Link link;
  Point normal;  ///< Of a body, into the fluid. Zero on a staircase.
};

/// The way of a link through the domain. At a face it breaks into two halves: the second comes in through the
/// opposite face if that is periodic, and is reflected at a wall. Beyond an open face all goes on as it is before it.
struct LinkPath {
  LinkPath(const FlowProblem& problem, const Cell& cell, int direction);

  Point pointAt(double fraction) const;

  Cell end;  ///< In the domain.
  int back;  ///< The direction of the same path from its end.
  Point from, to;
  Point firstStep, secondStep;  ///< What a whole link would span along each half.
  bool broken;
};

/// Finds where bodies and openings cut the links of a fluid cell. A cut depends on the problem and the link alone.
class LinkTracer {
 public:
  /// For the cells of a box.
  LinkTracer(const FlowProblem& problem, const CellInterval& cells);

  /// Fastest along a row.
  void moveTo(const Cell& cell);

  Cut intoSolid(int direction, int body) const;
  /// Both ends of a link agree on whether it is cut.
  std::optional<Cut> betweenFluid(int direction) const;

 private:
  struct NearBody {
    int index = 0;
    CellInterval reach;
  };

  void keepNear(const std::vector<NearBody>& bodies, const CellInterval& cells, std::vector<NearBody>& kept) const;
  /// `solid` is the body that holds the link's end, or negative.
  std::optional<Cut> trace(const Cell& cell, int direction, int solid) const;
  std::optional<Cut> crossingOf(int opening, const LinkPath& path) const;
  bool isCapOf(const Disk& disk, const LinkPath& path, const Cut& cut) const;

  const FlowProblem& problem_;
  std::vector<Disk> disks_;
  CellInterval row_;
  Cell cell_;
  std::vector<NearBody> nearBox_, nearRow_, nearCell_;
};

}  // namespace coppice::lbm::detail
