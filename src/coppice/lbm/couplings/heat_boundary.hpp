#pragma once

#include <cstdint>
#include <vector>

#include "coppice/field/forest_field.hpp"
#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/walls/link_list.hpp"

namespace coppice::lbm::detail {

/// A cell's sides are numbered as the domain's faces are. Bit `side` says that the side is open to a fluid neighbour.
/// It is as wide as a float, so that the CPU's vectors hold as many of either.
using OpenSides = std::int32_t;
inline constexpr OpenSides fluidBit = 1 << 6;

/// A side of a fluid cell through which heat or fluid crosses the fluid's bounds. Insulated walls have none.
struct HeatLink {
  enum class Passage : std::uint8_t {
    closed,
    driven,  ///< The velocity is prescribed.
    free     ///< The pressure is.
  };
  enum class Given : std::uint8_t { nothing, temperature, flux };

  CellAddress cell;
  int side = 0;
  Passage passage = Passage::closed;
  Given given = Given::nothing;
  /// With a temperature, one over the distance to the wall in cells. With a flux, the area of wall that it stands for.
  double weight = 0;
  std::int64_t value = 0;  ///< Its place among the prescribed values.
};

/// Where and what a rank's faces, bodies and openings prescribe for the temperature.
class HeatBoundary {
 public:
  /// Sets the interior of `sides`. Temperatures are taken as their excess over `base`.
  HeatBoundary(const FlowProblem& problem, double base, ForestField<OpenSides>& sides);

  /// Those of a cell stand together.
  const std::vector<HeatLink>& links() const { return links_; }
  /// Where each cell's links start, and where the last one's end.
  std::vector<std::int64_t> cellStarts() const;
  /// The indices of the links of each face, and then of each body.
  const std::vector<std::vector<std::int64_t>>& linksByOwner() const { return linksByOwner_; }

  bool variesInTime() const { return !changing_.empty(); }
  /// In lattice units.
  const std::vector<double>& valuesAt(double time);

 private:
  /// A formula, and its conversion to lattice units.
  struct Source {
    Formula<double> formula;
    HeatLink::Given given = HeatLink::Given::nothing;
    double base = 0;
    double unit = 1;
    std::int64_t sharedValue = -1;  ///< Of all its links, if it is uniform in space.

    double operator()(const Point& position, double time) const { return (formula(position, time) - base) / unit; }
  };
  struct ChangingValue {
    std::int64_t value;
    std::size_t source;
    Point position;
  };

  void addFaceLink(const FlowProblem& problem, HeatLink link, const Point& center);
  void addCutLink(const FlowProblem& problem, HeatLink link, const Point& center, const Link& cut, const Point& normal);
  void add(HeatLink link, std::size_t owner, const Point& position);

  std::vector<Source> sources_;  ///< Of the faces, the bodies and the openings.
  std::vector<HeatLink> links_;
  std::vector<std::vector<std::int64_t>> linksByOwner_;
  std::vector<double> values_;
  std::vector<ChangingValue> changing_;
};

}  // namespace coppice::lbm::detail
