#pragma once

#include <array>

#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/physics/viscosity_model.hpp"
#include "coppice/lbm/physics/wall_friction.hpp"
#include "coppice/lbm/walls/links.hpp"

namespace coppice::lbm::detail {

/// A linked cell that is more than a resting, halfway wall of one body.
struct WallCell {
  int firstLink = 0;
  int body = -1;          ///< The nearest, or negative if only openings cut its links.
  Vector3<float> normal;  ///< Of that body, into the fluid.
  float distance = 0.5F;  ///< From that body.
  bool shutIn = false;    ///< Between two bodies, or with most of its links cut.
};

/// What the wall model knows of a `WallCell`.
struct ModelledCell {
  Vector3<float> sample;  ///< From the cell to a point further off the wall.
  float rise = 0;         ///< The height that this gains. It is 0 if another wall is in the way.
  float height = 0;       ///< At which the law is read. It is 0 if the cell's nearest body has no model.
  float roughFriction = 0;
  float mixingLength = 0;
  float upperShare = 1;  ///< In a developed layer: the gradient up to the sample, over the cell's own shear rate.
  /// In a corner, the directions along the wall in which it cannot slip. Their lengths are the sines of the bends.
  std::array<Vector3<float>, 2> obstacles{};
  /// Times the wall's velocity: the volume that the cell passes on along the staircase, through its cut links.
  Vector3<float> passage;
  Vector3<float> shearPassage;  ///< Likewise, times the shear rate.
  /// Its links only graze the edge of a sheet. Any that blocked the stream would feel a thousand times the friction.
  bool isPastEdge = false;
};

/// Whether trilinear interpolation at a point among a cell's neighbours would take one that lies behind a wall.
template <class T>
COPPICE_KERNEL bool readsAcrossWall(DirectionSet cut, const Vector3<T>& point) {
  for (int corner = 1; corner < 8; ++corner) {
    Direction step;
    for (int axis = 0; axis < 3; ++axis) {
      if ((corner >> axis & 1) != 0 && point[axis] != 0) step[axis] = point[axis] > 0 ? 1 : -1;
    }
    if (holds(cut, directionIndex(step))) return true;
  }
  return false;
}

/// Which rule a body's links follow.
enum class WallRule : std::uint8_t {
  noSlip,
  duct,  ///< No slip, around a laminar flow whose profile spans many cells.
  modelled,
  own  ///< They are left alone, for the user's.
};

template <class T>
struct WallView {
  const int* entries;  ///< For each linked cell: its index in `cells`, or -1 less the body of a plain one.
  const WallCell* cells;
  const Link* links;
  const Vector3<T>* velocities;  ///< For each link. Those of bodies are before the ramp. Null if all rests.
  const WallRule* rules;         ///< For each body.
  const T* laws;                 ///< The tables of `WallLawTable`.
  const int* lawStarts;          ///< For each body with a model: where its table starts.
  const ModelledCell* models;    ///< For each of `cells`. Null if no body has a model.
  T* leaks;  ///< For each of `cells`: the sums of its leaks and of their magnitudes. Null if no wall slides or slips.
  Vector3<T>* slips;  ///< For each of `cells`: the velocity of a wall with a model, its own included.
  bool central;       ///< Whether to interpolate by the central rule.
  bool passesMass;    ///< Whether a duct's cells may gain or lose mass by interpolation.
  T ramp;
  T refund;  ///< The share of its leak's magnitude that each cell gains, to make up for the net leak of all.
  ViscosityModel<T> viscosity;

  COPPICE_KERNEL bool isModelled(int entry) const {
    return models != nullptr && entry >= 0 && models[entry].height > 0;
  }
  COPPICE_KERNEL Vector3<T> velocityOf(int link) const {
    if (velocities == nullptr) return {};
    return velocities[link] * (links[link].kind == LinkKind::body ? ramp : T(1));
  }
  COPPICE_KERNEL WallRule ruleOf(const Link& link) const {
    return link.kind == LinkKind::body ? rules[link.body] : WallRule::noSlip;
  }
};

template <class T>
COPPICE_KERNEL Vector3<T> alongSurface(const Vector3<T>& vector, const Vector3<T>& normal) {
  return vector - normal * dot(vector, normal);
}

}  // namespace coppice::lbm::detail
