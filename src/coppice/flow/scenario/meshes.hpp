#pragma once

#include <array>
#include <memory>
#include <optional>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/core/log.hpp"
#include "coppice/geometry/mesh_shape.hpp"
#include "coppice/lbm/flow_problem.hpp"

namespace coppice::flow {

/// What a body's meaning depends on.
struct Surroundings {
  const detail::Domain& domain;
  const std::array<lbm::Face, 6>& faces;
  std::optional<Placement> turn;  ///< It follows each body's own placement.
};

/// Those of a [[body]]'s `mesh` that its `groups` choose.
TriangleMesh readChosenTriangles(const detail::Setting& entry, const Placement& placement);

/// From a [[body]] with a `mesh`. Only a hollow one may be read without surroundings.
std::shared_ptr<const MeshShape> readMeshShape(const detail::Setting& entry, const Placement& placement,
                                               const Surroundings* around, const Log& log);

}  // namespace coppice::flow
