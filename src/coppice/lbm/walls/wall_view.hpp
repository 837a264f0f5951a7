#pragma once

#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/physics/viscosity_model.hpp"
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
  T* leaks;  ///< For each of `cells`: the sums of its leaks and of their magnitudes. Null if no wall slides or slips.
  Vector3<T>* slips;  ///< For each of `cells`: the velocity of a wall with a model. Null if none has.
  bool central;       ///< Whether to interpolate by the central rule.
  bool passesMass;    ///< Whether a duct's cells may gain or lose mass by interpolation.
  T ramp;
  T refund;  ///< The share of its leak's magnitude that each cell gains, to make up for the net leak of all.
  ViscosityModel<T> viscosity;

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
