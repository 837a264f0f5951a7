#pragma once

#include <algorithm>
#include <array>

#include "coppice/field/detail/block_table.hpp"
#include "coppice/halo/detail/box_fetch.hpp"
#include "coppice/lbm/engine/cell_kernels.hpp"

// What a refined flow does to the cells of any engine. `Access` is as in cell_kernels.hpp.
namespace coppice::lbm::detail {

/// A cell's state as it passes between levels, in the lattice units of the one that it leaves.
struct Passed {
  /// The strain rate has no trace, and so needs no zz.
  enum Component : std::uint8_t { isFluid, excessDensity, ux, uy, uz, xx, yy, xy, xz, yz, count };
  /// With a rheology, the same five of the viscous stress over the density follow. An unyielded cell has a stress, and
  /// no strain rate to find it from.
  static constexpr int countWithStress = count + 5;
};

/// For `BoxFetch`.
template <class T, class Access>
struct ReadPassed {
  Access access;

  COPPICE_KERNEL void operator()(int slot, const Vector3<int>& cell, T* first, std::int64_t stride) const {
    const auto place = access.find(CellAddress{slot, cell});
    const bool isFluid = place.isFluid;
    const Moments<T> s = access.load(place);
    const Fluid<T> fluid = fluidOf(s);
    const auto [tau, acceleration] = access.collision.at(place.address, access.global(place.address), fluid);
    const T toStrain = T(-1.5) * fluid.inverseDensity / tau;
    const Vector3<T> u = fluid.velocity + acceleration * T(0.5);
    const SymmetricTensor<T>& stress = fluid.stress;
    const std::array<T, Passed::count> values{T(1),
                                              s[0],
                                              u.x,
                                              u.y,
                                              u.z,
                                              toStrain * stress.xx,
                                              toStrain * stress.yy,
                                              toStrain * stress.xy,
                                              toStrain * stress.xz,
                                              toStrain * stress.yz};
    COPPICE_UNROLL
    for (int k = 0; k < Passed::count; ++k) first[k * stride] = isFluid ? values[k] : T(0);
    if (!access.collision.viscosity.hasRheology()) return;
    const T toViscous = T(-2.0 / 3) * (tau - T(0.5));
    COPPICE_UNROLL
    for (int k = 0; k < 5; ++k)
      first[(Passed::count + k) * stride] = isFluid ? toViscous * values[Passed::xx + k] : T(0);
  }
};

/// Cells of one block, and the fetched cells of another level from which they follow.
struct TargetBox {
  int slot = 0;
  Vector3<int> first;
  Vector3<int> size;
  PackedBox source;
  Vector3<int> sourceSize;
  Vector3<int>
      firstQuarters;  ///< From the centre of the source's first cell to that of `first`, in quarters of its cells.
};

/// Compact interpolation (Geier, Greiner and Korvink 2009) from a cube of eight cells. Trilinear interpolation lacks
/// only the velocity's second derivatives along the axes, and the strain rates give those:
///   ∂²u_i/∂x_a² = 2 ∂S_ia/∂x_a − ∂S_aa/∂x_i.
/// So it is exact for a quadratic velocity and a linear density.
template <class T, class Access>
struct Interpolate {
  using Values = std::array<T, Passed::count>;
  /// Where a point lies in a cube.
  struct Cube {
    Vector3<int> first;
    Vector3<T> offset;  ///< From the cube's centre, with its cells at ±1/2.
  };

  struct Sample {
    Cube cube;
    Values values{};
    ThirdOrder<T> strainGradient{};
  };

  Access access;
  const T* fetched;
  int quartersPerCell;  ///< 2 towards a finer level, and 8 towards a coarser one.

  COPPICE_KERNEL void operator()(const TargetBox& box, const Vector3<int>& cell) const {
    const Vector3<int> quarters = box.firstQuarters + cell * quartersPerCell;
    const CellAddress address{box.slot, box.first + cell};
    const Cube cube = cubeAt(box, quarters, Direction());
    const T curving = access.collision.inputs.reach(address) ? curvingAt(box, cube, address) : T(1);
    Sample sample = sampleIn(box, cube, true, curving);
    if (sample.values[Passed::isFluid] < 8) sample = besideSolids(box, quarters, curving);
    if (const auto place = access.find(address); place.isFluid) access.store(place, stateOf(box, sample, address));
  }

  /// The share of the second derivatives that counts. A drag K makes shear layers √(ν / K) cells thick. Under a cell,
  /// the strain rate tells nothing of the velocity between the cells, and the drag would amplify the error.
  COPPICE_RARE_KERNEL T curvingAt(const TargetBox& box, const Cube& cube, const CellAddress& address) const {
    const T* const first = cornerOf(box, cube, 0);
    const auto at = [&](int k) { return first[std::int64_t{k} * box.source.fStride]; };
    const Vector3<T> rates =
        access.collision.inputs.at(address).ratesAt({at(Passed::ux), at(Passed::uy), at(Passed::uz)});
    const T thinness = std::max(std::max(rates.x, rates.y), rates.z) / access.collision.viscosity.typical;
    return 1 / fma(thinness, thinness, T(1));
  }

  /// The cube around a point, moved by `shift`, and kept within the source. An axis with one cell has it twice.
  COPPICE_KERNEL static Cube cubeAt(const TargetBox& box, const Vector3<int>& quarters, const Direction& shift) {
    Cube cube;
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      cube.first[axis] = std::max(std::min((quarters[axis] >> 2) + shift[axis], box.sourceSize[axis] - 2), 0);
      const int fromFirst = box.sourceSize[axis] == 1 ? 0 : quarters[axis] - 4 * cube.first[axis];
      cube.offset[axis] = T(0.25) * static_cast<T>(fromFirst - 2);
    }
    return cube;
  }

  COPPICE_KERNEL const T* cornerOf(const TargetBox& box, const Cube& cube, int corner) const {
    const Vector3<int> last = box.sourceSize - Vector3<int>{1, 1, 1};
    const Vector3<int> step{corner & 1, corner >> 1 & 1, corner >> 2};
    return fetched + box.source.offsetOf(componentMin(cube.first + step, last));
  }

  COPPICE_KERNEL static Vector3<T> sideOf(int corner) {
    return {T((corner & 1) != 0 ? 1 : -1), T((corner & 2) != 0 ? 1 : -1), T((corner & 4) != 0 ? 1 : -1)};
  }

  COPPICE_KERNEL static T weightOf(const Vector3<T>& side, const Vector3<T>& at) {
    return fma(side.x, at.x, T(0.5)) * fma(side.y, at.y, T(0.5)) * fma(side.z, at.z, T(0.5));
  }

  /// The viscous stress over the density, trilinearly from the fluid corners, and its gradient if all are fluid.
  COPPICE_RARE_KERNEL SymmetricTensor<T> viscousStressIn(const TargetBox& box, const Cube& cube,
                                                         ThirdOrder<T>& gradient) const {
    SymmetricTensor<T> sum{};
    T weights = 0;
    T corners = 0;
    COPPICE_NO_UNROLL_ON_GPU
    for (int corner = 0; corner < 8; ++corner) {
      const T* const first = cornerOf(box, cube, corner);
      const auto at = [&](int k) { return first[std::int64_t{Passed::count + k} * box.source.fStride]; };
      const SymmetricTensor<T> stress{at(0), at(1), -at(0) - at(1), at(2), at(3), at(4)};
      const T weight = weightOf(sideOf(corner), cube.offset);
      sum = scaledSum(weight, stress, sum);
      weights = fma(weight, *first, weights);
      corners += *first;
      addThirdOrder(gradient, sideOf(corner) * T(0.25), stress);
    }
    if (corners < 8) gradient = ThirdOrder<T>();
    return scaledSum(weights > 0 ? 1 / weights : 0, sum, SymmetricTensor<T>());
  }

  /// With `quadratic`, the first value counts the fluid corners. Otherwise it is their weight.
  COPPICE_KERNEL Sample sampleIn(const TargetBox& box, const Cube& cube, bool quadratic, T curving) const {
    const Vector3<T>& at = cube.offset;
    // A quarter of half the parabolas that vanish at the corners: four corners share each difference.
    const T scale = quadratic ? T(0.125) * curving : T(0);
    const Vector3<T> bulge{scale * fma(at.x, at.x, T(-0.25)), scale * fma(at.y, at.y, T(-0.25)),
                           scale * fma(at.z, at.z, T(-0.25))};
    Sample sample{cube};
    Values& sum = sample.values;
    COPPICE_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      const T* const first = cornerOf(box, cube, corner);
      Values v;
      COPPICE_UNROLL
      for (int k = 0; k < Passed::count; ++k) v[k] = first[std::int64_t{k} * box.source.fStride];
      const Vector3<T> side = sideOf(corner);
      const T weight = weightOf(side, at);
      sum[0] = fma(quadratic ? T(1) : weight, v[0], sum[0]);
      COPPICE_UNROLL
      for (int k = 1; k < Passed::count; ++k) sum[k] = fma(weight, v[k], sum[k]);
      const SymmetricTensor<T> strain = strainOf(v);
      const Vector3<T> curved =
          strain.times(Vector3<T>{2 * bulge.x * side.x, 2 * bulge.y * side.y, 2 * bulge.z * side.z}) -
          side * dot(bulge, Vector3<T>{strain.xx, strain.yy, strain.zz});
      COPPICE_UNROLL
      for (int axis = 0; axis < 3; ++axis) sum[Passed::ux + axis] += curved[axis];
      addThirdOrder(sample.strainGradient, side * (2 * scale), strain);
    }
    return sample;
  }

  /// Extrapolates by up to 3/4 of a cell from the nearest cube that is all fluid. A narrower gap gets the mean of its
  /// cells.
  COPPICE_KERNEL Sample besideSolids(const TargetBox& box, const Vector3<int>& quarters, T curving) const {
    Cube chosen = cubeAt(box, quarters, Direction());
    constexpr T none = 9;
    T nearest = none;
    COPPICE_NO_UNROLL_ON_GPU
    for (int shift = 0; shift < directionCount; ++shift) {
      const Cube cube = cubeAt(box, quarters, directionAt(shift));
      const Vector3<T>& at = cube.offset;
      if (dot(at, at) >= nearest || std::max(std::max(std::fabs(at.x), std::fabs(at.y)), std::fabs(at.z)) > T(1.25))
        continue;
      T corners = 0;
      for (int corner = 0; corner < 8; ++corner) corners += *cornerOf(box, cube, corner);
      if (corners < 8) continue;
      nearest = dot(at, at);
      chosen = cube;
    }
    if (nearest == none) chosen.offset = Vector3<T>();
    Sample sample = sampleIn(box, chosen, nearest < none, curving);
    Values& values = sample.values;
    const T share = nearest < none || values[0] == 0 ? T(1) : 1 / values[0];
    COPPICE_UNROLL
    for (int k = 1; k < Passed::count; ++k) values[k] *= share;
    return sample;
  }

  COPPICE_KERNEL static SymmetricTensor<T> strainOf(const Values& v) {
    return {v[Passed::xx], v[Passed::yy], -v[Passed::xx] - v[Passed::yy], v[Passed::xy], v[Passed::xz], v[Passed::yz]};
  }

  /// The levels share the unit of velocity, and a strain rate scales with the step.
  COPPICE_KERNEL Written<T> stateOf(const TargetBox& box, const Sample& sample, const CellAddress& address) const {
    const Values& v = sample.values;
    const Collision<T>& collision = access.collision;
    const ViscosityModel<T>& viscosity = collision.viscosity;
    const CellInputs<T> inputs = collision.inputs.at(address);
    const T scale = T(0.25) * static_cast<T>(quartersPerCell);
    const SymmetricTensor<T> strain = strainOf(v);
    const T excess = v[Passed::excessDensity];
    const T local = viscosity.relaxationTimeAt(access.global(address));
    Vector3<T> u{v[Passed::ux], v[Passed::uy], v[Passed::uz]};
    Written<T> written{};
    // The stress Π is `toStress` times `shape`.
    SymmetricTensor<T> shape = strain;
    T toStress = 1 + excess;
    if (viscosity.hasRheology()) {
      shape = scaledSum(scale * T(-1.0 / 3), strain, viscousStressIn(box, sample.cube, written.thirdOrder));
      written.relaxationTime = viscosity.molecularTime(local, inputs.viscosity, Fluid<T>{1, 1, {}, shape});
      COPPICE_UNROLL
      for (int k = 0; k < 7; ++k) written.thirdOrder[k] *= T(-4.5) * scale;
    } else {
      const T tau = written.relaxationTime =
          viscosity.withTurbulence(fma(T(3), inputs.viscosity, local), inputs.mixing, u, scale, strain);
      toStress = T(-2.0 / 3) * (1 + excess) * tau * scale;
      COPPICE_UNROLL
      for (int k = 0; k < 7; ++k) written.thirdOrder[k] = 3 * (tau - T(0.5)) * scale * scale * sample.strainGradient[k];
    }
    u -= (collision.inputs.reach(address) ? inputs.accelerationAt(u, collision.acceleration) : collision.acceleration) *
         T(0.5);
    const Vector3<T> j{fma(excess, u.x, u.x), fma(excess, u.y, u.y), fma(excess, u.z, u.z)};
    const T pressure = excess * T(1.0 / 3);
    written.moments = Moments<T>{excess,
                                 j.x,
                                 j.y,
                                 j.z,
                                 fma(j.x, u.x, fma(toStress, shape.xx, pressure)),
                                 fma(j.y, u.y, fma(toStress, shape.yy, pressure)),
                                 fma(j.z, u.z, fma(toStress, shape.zz, pressure)),
                                 fma(j.x, u.y, toStress * shape.xy),
                                 fma(j.x, u.z, toStress * shape.xz),
                                 fma(j.y, u.z, toStress * shape.yz)};
    addThirdOrder(written.thirdOrder, u * (-9 * scale), strain);
    return written;
  }
};

template <class T, class Access>
struct AddDensity {
  Access access;
  T amount;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    if (const auto place = access.find(addressOf(cell)); place.isFluid) access.addDensity(place, amount);
  }
};

template <class Access>
struct MarkFluid {
  Access access;
  ForestView<double> marks;

  COPPICE_KERNEL void operator()(const BlockCell& cell) const {
    marks(cell) = access.find(addressOf(cell)).isFluid ? 1 : 0;
  }
};

enum class Gradient : std::uint8_t { vorticity, ofVelocity, ofPressure };

/// A criterion's value over its threshold, from differences to the fluid cells of the same block.
template <class T, class Access>
struct CriterionScore {
  Access access;
  Gradient kind;
  T threshold;  ///< In lattice units.

  COPPICE_KERNEL double operator()(const BlockCell& cell) const {
    const CellAddress here = addressOf(cell);
    const auto place = access.find(here);
    if (access.cover.isSplit(cell.slot) || !place.isFluid) return 0;
    const Moments<T> s = access.load(place);
    std::array<Vector3<T>, 3> gradient{};  // Of the velocity, along each axis.
    Vector3<T> ofDensity;
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int step = here.cell[axis] + 1 < access.entry(cell.slot).size[axis] ? 1 : -1;
      CellAddress next = here;
      next.cell[axis] += step;
      if (next.cell[axis] < 0) continue;
      const auto neighbour = access.find(next);
      if (!neighbour.isFluid) continue;
      const Moments<T> other = access.load(neighbour);
      gradient[axis] = (velocityOf(next, other) - velocityOf(here, s)) * static_cast<T>(step);
      ofDensity[axis] = other[0] - s[0];
    }
    const Vector3<T> vorticity{gradient[1].z - gradient[2].y, gradient[2].x - gradient[0].z,
                               gradient[0].y - gradient[1].x};
    T square = dot(vorticity, vorticity);
    if (kind == Gradient::ofPressure) square = dot(ofDensity, ofDensity);
    if (kind == Gradient::ofVelocity) {
      square = dot(gradient[0], gradient[0]) + dot(gradient[1], gradient[1]) + dot(gradient[2], gradient[2]);
    }
    return static_cast<double>(sqrt(square) / threshold);
  }

  /// A uniform acceleration drops out of a difference.
  COPPICE_KERNEL Vector3<T> velocityOf(const CellAddress& a, const Moments<T>& s) const {
    const Fluid<T> fluid = fluidOf(s);
    return access.collision.inputs.origin == nullptr ? fluid.velocity : access.collision.velocityOf(a, fluid);
  }
};

}  // namespace coppice::lbm::detail
