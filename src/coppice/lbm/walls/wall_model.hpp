#pragma once

#include <algorithm>

#include "coppice/lbm/walls/wall_view.hpp"

// The wall model: a law of the wall gives the shear stress, and the wall slips so that the fluid carries it.
namespace coppice::lbm::detail {

/// The wall's shear stress over that of a linear profile, against the eighth root of the Reynolds number u y / ν.
struct WallLawTable {
  static constexpr int entries = 1024;
  static constexpr int entriesPerUnit = 64;
};

/// The flow along a wall with a model, as the wall sees it.
template <class T>
struct WallLayer {
  Vector3<T> tangent;
  T speed = 0;
  T stress = 0;
};

template <class T, class Linked>
COPPICE_KERNEL WallLayer<T> wallLayerOf(const WallView<T>& walls, const WallCell& wall, const Linked& cell) {
  Vector3<T> wallVelocity;
  int index = wall.firstLink;
  for (DirectionSet rest = cell.directions; rest != 0 && walls.velocities != nullptr; rest &= rest - 1, ++index) {
    if (walls.links[index].isOf(wall.body)) wallVelocity = walls.velocityOf(index);
  }
  const Vector3<T> along = alongSurface(cell.velocity - wallVelocity, wall.normal.as<T>());
  const T speed = sqrt(dot(along, along));
  if (!(speed > T(1e-12))) return {};
  // A cell's velocity is the mean of a layer, however near to the wall its centre is.
  const T distance = std::max(static_cast<T>(wall.distance), T(0.5));
  // Roots and a table round alike on every device, and a logarithm does not.
  const T place =
      std::min(sqrt(sqrt(sqrt(speed * distance / walls.viscosity.typical))) * T(WallLawTable::entriesPerUnit),
               T(WallLawTable::entries - 2));
  const int entry = static_cast<int>(place);
  const T* const law = walls.laws + walls.lawStarts[wall.body];
  const T gain = law[entry] + (place - static_cast<T>(entry)) * (law[entry + 1] - law[entry]);
  return {along / speed, speed, gain * cell.inertia * walls.viscosity.typical * speed / distance};
}

/// The wall's slip velocity is u_w = u₁ − S y₁, where the shear rate S solves (ν + C_s² S) S = τ_w / ρ. A wall that
/// followed each sound wave would feed it, so the slip is a running mean over 32 steps.
template <class T, class Linked>
COPPICE_KERNEL void adjustSlip(const WallView<T>& walls, int entry, const Linked& cell) {
  const WallCell wall = walls.cells[entry];
  if (wall.body < 0 || wall.shutIn || walls.rules[wall.body] != WallRule::modelled) return;
  const WallLayer<T> layer = wallLayerOf(walls, wall, cell);
  const T shear = walls.viscosity.shearRateCarrying(layer.stress / cell.inertia);
  const T wanted = std::max(layer.speed - shear * std::max(static_cast<T>(wall.distance), T(0.5)), T(0));
  Vector3<T>& slip = walls.slips[entry];
  slip = isPlausible(dot(slip, slip)) ? slip + (layer.tangent * wanted - slip) * T(1.0 / 32) : layer.tangent * wanted;
}

}  // namespace coppice::lbm::detail
