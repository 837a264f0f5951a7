#pragma once

#include <array>

#include "coppice/lbm/walls/surface_means.hpp"
#include "coppice/lbm/walls/wall_rules.hpp"

// What is read off the walls, for any engine. `Cells` gives the accessor of wall_rules.hpp for a linked cell's index.
namespace coppice::lbm::detail {

enum class LinkSum : std::uint8_t {
  load,
  unitLoad,  ///< That of fluid at rest with an excess density of 1.
  density    ///< The populations that cross, and those of that fluid: their ratio is the excess density at the wall.
};

inline constexpr int anySurface = -1;

/// Where a body's links act, and the pressure on them that the lattice lacks. Places are in global cell indices.
struct LoadFrame {
  Point torqueCenter;
  Point middle;             ///< Of the body. A place counts at its periodic image that is nearest to this.
  Point periods;            ///< The domain's cells along periodic axes, and 0 along the others.
  double datumDensity = 0;  ///< At the torque's centre.
  Point datumGradient;

  /// From the torque's centre to where a link meets the wall.
  COPPICE_KERNEL Point armOf(const Cell& cell, const Direction& c, double fraction) const {
    Point place = cell.as<double>() + c.as<double>() * fraction;
    COPPICE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      // A link that ends halfway across a face of the period acts where its solid is.
      const double reached = place[axis] + 1e-6 * c[axis] - middle[axis];
      if (periods[axis] > 0) place[axis] -= periods[axis] * std::floor(reached / periods[axis] + 0.5);
    }
    return place - torqueCenter;
  }
  COPPICE_KERNEL double densityAt(const Point& arm) const { return datumDensity + dot(datumGradient, arm); }
};

/// The force and the torque that one cell gives to one body, by the Galilean-invariant momentum exchange of Wen et al.
/// (2014). A wall model's slip is no motion of the body, so there it is just the momentum that
/// the fluid loses. Deviations from rest make it a gauge force.
template <class T, class Cells>
struct SurfaceTerms {
  static constexpr int count = 6;

  Cells cells;
  WallView<T> walls;
  const int* cellsBySurface;  ///< Null if each cell belongs to the only surface.
  int surface;
  LoadFrame frame;
  LinkSum kind = LinkSum::load;

  COPPICE_KERNEL std::array<double, count> operator()(std::int64_t item) const {
    const std::int64_t i = cellsBySurface == nullptr ? item : cellsBySurface[item];
    const auto cell = cells(i);
    Point force;
    Point torque;
    double carried = 0;
    double weights = 0;
    T leak = 0;
    Point keptVelocity;
    crossLinks(walls, i, cell, [&](const Crossing<T>& crossing) {
      if (!crossing.link.isOf(surface == anySurface ? crossing.link.body : surface)) return;
      const Direction c = directionAt(crossing.direction);
      const T sent = cell.outgoing(crossing.direction);
      const double weight = 2 * static_cast<double>(cell.weight(crossing.direction));
      const Point arm = frame.armOf(cell.position, c, crossing.link.wallFraction);
      const double both = static_cast<double>(sent + crossing.incoming) + weight * frame.densityAt(arm);
      carried += both;
      leak += sent - crossing.incoming - crossing.kept;
      keptVelocity = crossing.keptVelocity.template as<double>();
      weights += weight;
      const Point recoil = crossing.slips ? keptVelocity * static_cast<double>(crossing.kept)
                                          : crossing.wallVelocity.template as<double>() *
                                                static_cast<double>(sent - crossing.incoming - crossing.kept);
      const Point push = kind == LinkSum::unitLoad ? c.as<double>() * weight : c.as<double>() * both - recoil;
      force += push;
      torque += cross(arm, push);
    });
    if (const int entry = walls.entries[i]; kind == LinkSum::load && walls.isModelled(entry) &&
                                            (surface == anySurface || walls.cells[entry].body == surface)) {
      const Point push = keptVelocity * -static_cast<double>(refillOf(walls, entry, cell.excessDensity, leak));
      force += push;
      torque += cross(frame.armOf(cell.position, {}, 0), push);
    }
    if (kind == LinkSum::density) return {carried, weights, 0, 0, 0, 0};
    return {force.x, force.y, force.z, torque.x, torque.y, torque.z};
  }
};

/// The sums in `WallView::leaks`, which start anew.
template <class T>
struct LeakTerms {
  static constexpr int count = 2;

  T* leaks;

  COPPICE_KERNEL std::array<double, count> operator()(std::int64_t i) const {
    const std::array<double, count> sums{leaks[2 * i], leaks[2 * i + 1]};
    leaks[2 * i] = leaks[2 * i + 1] = 0;
    return sums;
  }
};

/// The normal of a staircase: away from the mean of the cut links, or from the first if they cancel.
COPPICE_KERNEL Vector3<float> staircaseNormal(DirectionSet directions) {
  Direction sum;
  for (DirectionSet rest = directions; rest != 0; rest &= rest - 1) sum -= directionAt(firstOf(rest));
  if (sum == Direction{}) sum = -directionAt(firstOf(directions));
  return sum.as<float>() / sqrt(static_cast<float>(dot(sum, sum)));
}

/// A `SurfaceSample` in lattice units.
struct CellSample {
  Cell cell;
  WallCell wall;
  double excessDensity = 0;
  Point shearStress;
};

/// Here `Cells` need only give a `LinkedState`.
template <class T, class Cells>
struct SampleSurface {
  Cells cells;
  WallView<T> walls;
  std::int64_t first;
  CellSample* samples;

  COPPICE_KERNEL void operator()(std::int64_t item) const { samples[item] = sampleOf(first + item); }

  COPPICE_KERNEL CellSample sampleOf(std::int64_t i) const {
    const auto cell = cells(i);
    const int entry = walls.entries[i];
    CellSample sample;
    if (entry >= 0) {
      sample.wall = walls.cells[entry];
    } else {
      sample.wall.body = -1 - entry;
      sample.wall.normal = staircaseNormal(cell.directions);
    }
    const Vector3<T> normal = sample.wall.normal.template as<T>();
    Vector3<T> stress = alongSurface(cell.traction(normal), normal);
    if (walls.isModelled(entry)) {
      const WallLayer<T> layer = wallLayerOf(walls, entry, cell);
      stress = layer.tangent * (layer.stress * cell.inertia);
    }
    sample.cell = cell.position;
    sample.excessDensity = cell.excessDensity;
    if constexpr (requires { cell.excessDensityAt(normal); }) {
      if (!readsAcrossWall(cell.directions, normal))
        sample.excessDensity += sample.wall.distance * (cell.excessDensity - cell.excessDensityAt(normal));
    }
    sample.shearStress = stress.template as<double>();
    return sample;
  }
};

template <class T, class States, class Cells>
struct AddToSurfaceSums {
  SampleSurface<T, States> surface;
  SurfaceTerms<T, Cells> push;
  double datumDensity;
  SurfaceSums* sums;

  COPPICE_KERNEL void operator()(std::int64_t i) const {
    const CellSample sample = surface.sampleOf(i);
    const auto load = push(i);
    SurfaceSums& own = sums[i];
    own.values[SurfaceSums::samples] += 1;
    own.values[SurfaceSums::excessDensity] += sample.excessDensity + datumDensity;
    own.values[SurfaceSums::shearMagnitude] += sqrt(dot(sample.shearStress, sample.shearStress));
    own.add(SurfaceSums::shearStress, sample.shearStress);
    own.add(SurfaceSums::force, {load[0], load[1], load[2]});
  }
};

}  // namespace coppice::lbm::detail
