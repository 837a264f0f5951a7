#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/log.hpp"
#include "coppice/geometry/placement.hpp"
#include "coppice/geometry/triangle_mesh.hpp"

namespace coppice::flow {

/// The bodies in a tunnel, as bare triangles: enough to lay the tunnel out, which their shapes depend on.
class TunnelModel {
 public:
  /// Only what lies within a domain that the scenario gives counts.
  TunnelModel(const detail::Setting& scenario, const Log& log);

  const BoundingBox& bounds() const { return bounds_; }
  double frontalArea(const Point& direction) const;
  /// The width of the gaps and the thin parts that make up a share of the surface, if that is below `widest`.
  double finestDetail(double share, double widest) const;
  /// Of each body.
  std::vector<BoundingBox> boundsAfter(const Placement& turn) const;

 private:
  TriangleMesh mesh_;
  std::vector<std::size_t> ends_;  ///< Of each body's triangles.
  std::optional<BoundingBox> domain_;
  BoundingBox bounds_;
};

}  // namespace coppice::flow
