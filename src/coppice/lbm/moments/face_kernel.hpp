#pragma once

#include <array>
#include "coppice/lbm/faces/face_rule.hpp"
#include "coppice/lbm/moments/creep.hpp"
#include "coppice/lbm/physics/wall_friction.hpp"

// A domain face is a layer of ghost cells, each the mirror image of the cell before it, with that cell's
// non-equilibrium stress. Unlike bounce-back along links, this stays stable as the viscosity goes to zero.
namespace coppice::lbm::detail {

/// A cell's state on its way to becoming its mirror image.
template <class T>
class MirrorImage {
 public:
  COPPICE_KERNEL MirrorImage(const Moments<T>& s, const Vector3<T>& acceleration) : s_(s), acceleration_(acceleration) {
    addEquilibrium(T(-1));
  }

  COPPICE_KERNEL T excessDensity() const { return s_[0]; }
  COPPICE_KERNEL Vector3<T> velocity() const { return Vector3<T>{s_[1], s_[2], s_[3]} / density(); }

  /// A plain reflection in the plane normal to an axis.
  COPPICE_KERNEL void reflect(int axis) {
    reverse(axis, 0);
    s_[secondMoment(axis, (axis + 1) % 3)] *= -1;
    s_[secondMoment(axis, (axis + 2) % 3)] *= -1;
  }

  /// Makes the mean of the image's and the cell's velocity `onFace`.
  COPPICE_KERNEL void reverse(int axis, T onFace) {
    s_[1 + axis] = density() * (2 * onFace - acceleration_[axis]) - s_[1 + axis];
  }

  /// Stands in for the hydrostatic pressure with which a face resists the body force. The velocities after the
  /// collision are then exact mirror images, so that no mass leaks through.
  COPPICE_KERNEL void resistForce(int axis) { s_[1 + axis] -= density() * acceleration_[axis]; }

  COPPICE_KERNEL void addVelocity(const Vector3<T>& gain) {
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) s_[1 + axis] = fma(density(), gain[axis], s_[1 + axis]);
  }

  /// With all of `share`, the mean of the image's and the cell's normal viscous stress is 0.
  COPPICE_KERNEL void freeNormalStress(int normal, T share) {
    const T mean = (s_[4] + s_[5] + s_[6]) * T(1.0 / 3);
    const T change = share * ((normal == 0 ? s_[4] : (normal == 1 ? s_[5] : s_[6])) - mean);
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) s_[secondMoment(axis, axis)] += axis == normal ? -2 * change : change;
  }

  /// Keeps the velocity.
  COPPICE_KERNEL void setExcessDensity(T excess) {
    const T gain = (excess - s_[0]) / density();
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) s_[1 + axis] = fma(gain, s_[1 + axis], s_[1 + axis]);
    s_[0] = excess;
  }

  COPPICE_KERNEL Moments<T> finish() {
    addEquilibrium(T(1));
    return s_;
  }

 private:
  COPPICE_KERNEL T density() const { return 1 + s_[0]; }

  COPPICE_KERNEL void addEquilibrium(T sign) {
    const Vector3<T> u = velocity();
    COPPICE_UNROLL
    for (int a = 0; a < 3; ++a) {
      COPPICE_UNROLL
      for (int b = 0; b < 3; ++b) {
        if (b >= a) s_[secondMoment(a, b)] += sign * fma(s_[1 + a], u[b], a == b ? s_[0] * T(1.0 / 3) : T(0));
      }
    }
  }

  Moments<T> s_;  ///< The second moments are the non-equilibrium stress.
  Vector3<T> acceleration_;
};

template <class T>
struct FillFaces {
  struct Side {
    FaceValue<T> value;  ///< Unless it varies in space.
    bool variesInSpace = false;
    bool isOutflow = false;
    T meanRate = 0;  ///< The share by which an outflow's running mean follows the velocity in this step.
    WallFriction<T> friction;
  };

  FlowView<T> flow;
  std::byte* spare;
  Dither dither;
  Cell domainCells;
  const FaceCell* cells;
  const FaceValue<T>* values;  ///< For each cell.
  T* outflowMeans;             ///< For each cell: of the outward velocity, less the expected one.
  std::array<Side, 6> sides;
  T ramp;
  T expectedOutflowSpeed;
  T levelRise;  ///< Of the datum, as a density.

  COPPICE_KERNEL void operator()(std::int64_t i) const {
    const FaceCell cell = cells[i];
    if (cell.solid) return;
    const FaceRule rule = cell.rule;
    const CellAddress ghost = cell.ghost;
    const CellAddress mirrored{ghost.slot, ghost.cell - rule.outside.as<int>()};
    const Moments<T> s = flow.at(mirrored);
    MirrorImage<T> image(s, flow.collision.acceleration);
    const bool hasInputs = flow.collision.inputs.reach(mirrored);
    Vector3<T> gain;
    if (hasInputs) gain = takeInputs(cell, mirrored, fluidOf(s), image);

    if (rule.densityFace != FaceRule::none) {
      const Side& side = sides[rule.densityFace];
      if (flow.collision.viscosity.hasRheology()) {
        // A stiff fluid keeps its stress. If the face copied that, it would do work on the fluid, which would ring.
        const T tau = flow.collision.at(mirrored, flow.global(mirrored), fluidOf(s)).relaxationTime;
        if (tau > 1) image.freeNormalStress(rule.densityFace / 2, shareKept(tau));
      }
      image.setExcessDensity(side.isOutflow
                                 ? outflowDensity(i, rule.densityFace, image)
                                 : 2 * (rampedDensity(valueOf(side, i), ramp) - levelRise) - image.excessDensity());
    }
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if ((rule.slipAxes >> axis & 1) != 0) image.reflect(axis);
    }
    if (rule.velocityFace != FaceRule::none) {
      const Vector3<T> onFace = valueOf(sides[rule.velocityFace], i).velocity * ramp;
      COPPICE_UNROLL
      for (int axis = 0; axis < 3; ++axis) image.reverse(axis, onFace[axis]);
    } else if (rule.frictionFace != FaceRule::none) {
      image.addVelocity(frictionOn(rule, i, image.velocity()));
    }
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if ((rule.firmAxes >> axis & 1) != 0) image.resistForce(axis);
    }

    if (hasInputs) image.addVelocity(gain);
    if (flow.collision.viscosity.hasRheology() && rule.velocityFace != FaceRule::none)
      image.addVelocity(againstCreep(rule.velocityFace, mirrored));
    store(ghost, image.finish());
  }

  /// A ghost has the viscosity of the cell that it mirrors, and no other inputs. So the image starts with half a step
  /// of the cell's own acceleration, and ends with what this returns: half a step of its own.
  COPPICE_RARE_KERNEL Vector3<T> takeInputs(const FaceCell& cell, const CellAddress& mirrored, const Fluid<T>& fluid,
                                            MirrorImage<T>& image) const {
    const InputView<T>& view = flow.collision.inputs;
    const CellInputs<T> inputs = view.at(mirrored);
    if (view.layout.viscosity != InputLayout::absent)
      view.cellAt(cell.ghost)[view.layout.viscosity * view.fStride] = inputs.viscosity;
    const Vector3<T> own =
        inputs.accelerationFrom(fluid.velocity, flow.collision.acceleration) - flow.collision.acceleration;
    image.addVelocity(own * T(0.5));
    // The drag turns round with the velocity.
    Vector3<T> images = cell.rule.velocityFace == FaceRule::none ? own : inputs.acceleration * T(2) - own;
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      images[axis] = (cell.rule.firmAxes >> axis & 1) != 0 ? -own[axis] : images[axis];
    return images * T(0.5);
  }

  /// A sixth of the image's mass enters the domain, so an image that is slower by 6 τ / ρ takes out the stress τ.
  COPPICE_KERNEL Vector3<T> frictionOn(const FaceRule& rule, std::int64_t i, const Vector3<T>& velocity) const {
    const Side& side = sides[rule.frictionFace];
    Vector3<T> along = velocity + flow.collision.acceleration * T(0.5) - valueOf(side, i).velocity * ramp;
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) along[axis] = (rule.slipAxes >> axis & 1) != 0 ? 0 : along[axis];
    const T speed = sqrt(dot(along, along));
    if (!(speed > T(1e-12))) return {};
    // No more than a wall without slip would take.
    return along * -std::min(6 * side.friction.stressAt(speed, flow.collision.viscosity.typical) / speed, T(2));
  }

  COPPICE_KERNEL Vector3<T> againstCreep(int face, const CellAddress& mirrored) const {
    const int axis = face / 2;
    const int sign = face % 2 == 0 ? 1 : -1;
    const Direction inwards{axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0};
    const bool isOneCellDeep = dot(domainCells, inwards.as<std::int64_t>()) == sign;
    return isOneCellDeep ? Vector3<T>() : creepAtFace(flow, mirrored, inwards);
  }

  COPPICE_KERNEL void store(const CellAddress& ghost, const Moments<T>& s) const {
    const BorrowedSlice& slice = flow.moments.blocks[ghost.slot].sliceAt(ghost.cell.x, ghost.cell.y, ghost.cell.z);
    withCodec<T>(flow.isFixed, [&]<class Codec>(Codec) {
      // Ghosts that are one cell across a periodic face must be rounded alike.
      Cell cell = flow.global(ghost);
      COPPICE_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        cell[axis] = cell[axis] < 0 ? domainCells[axis] - 1 : (cell[axis] < domainCells[axis] ? cell[axis] : 0);
      auto* const words = reinterpret_cast<typename Codec::Word*>(spare);
      storeWords(Codec::encode(s, dither.at(cell)), words + slice.offsetOf(ghost.cell.x, ghost.cell.y, ghost.cell.z),
                 slice.fStride);
    });
  }

  COPPICE_KERNEL FaceValue<T> valueOf(const Side& side, std::int64_t i) const {
    return side.variesInSpace ? values[i] : side.value;
  }

  COPPICE_KERNEL T outflowDensity(std::int64_t i, int face, const MirrorImage<T>& image) const {
    const Vector3<T> u = image.velocity();
    const T normal = face < 2 ? u.x : (face < 4 ? u.y : u.z);
    return leavingWaveDensity((face % 2 == 0 ? -normal : normal) - ramp * expectedOutflowSpeed, image.excessDensity(),
                              sides[face].meanRate, outflowMeans[i]);
  }
};

}  // namespace coppice::lbm::detail
