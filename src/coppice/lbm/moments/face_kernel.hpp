#pragma once

#include <array>

#include "coppice/lbm/cells/watch.hpp"
#include "coppice/lbm/faces/face_list.hpp"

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
COPPICE_KERNEL T rampedDensity(const FaceValue<T>& value, T ramp) {
  return fma(ramp, value.excessDensity, (1 - ramp) * value.initialExcessDensity);
}

/// A sound wave on its way out has the excess density u / c. Giving the ghost just that, for the velocity's departure
/// from its running mean, sends no wave back, and leaves the mean pressure at 0. It is the relaxed characteristic
/// outlet of Poinsot and Lele (1992).
template <class T>
COPPICE_KERNEL T leavingWaveDensity(T unexpectedSpeed, T excessDensity, T meanRate, T& mean) {
  // A mean that was lost takes the value at which the cell's density does not jump.
  if (!isPlausible(mean))
    mean = unexpectedSpeed - (mean == T(unstartedMean) ? 0 : excessDensity * T(0.5773502691896258));
  mean = fma(meanRate, unexpectedSpeed - mean, mean);
  return (unexpectedSpeed - mean) * T(1.7320508075688772);
}

template <class T>
struct FillFaces {
  struct Side {
    FaceValue<T> value;  ///< Unless it varies in space.
    bool variesInSpace = false;
    bool isOutflow = false;
    T meanRate = 0;  ///< The share by which an outflow's running mean follows the velocity in this step.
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
    MirrorImage<T> image(flow.at({ghost.slot, ghost.cell - rule.outside.as<int>()}), flow.collision.acceleration);

    if (rule.densityFace != FaceRule::none) {
      const Side& side = sides[rule.densityFace];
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
    }
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if ((rule.firmAxes >> axis & 1) != 0) image.resistForce(axis);
    }

    store(ghost, image.finish());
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
