#pragma once

#include <algorithm>

#include "coppice/lbm/walls/wall_view.hpp"

// The wall model on bodies. A law of the wall gives the shear stress from the velocity at a point off the wall. The
// wall then slips just so fast that the cell beside it carries that stress.
namespace coppice::lbm::detail {

/// The flow along a wall with a model, as the wall sees it.
template <class T>
struct WallLayer {
  Vector3<T> wallVelocity;
  Vector3<T> tangent;
  T stress = 0;    ///< Over the density.
  T gradient = 0;  ///< Of the velocity along the tangent, between the cell and its sample.
  T liftOff = 0;   ///< The sine of the angle at which the flow at the sample leaves the wall.
};

template <class T, class Linked>
COPPICE_KERNEL WallLayer<T> wallLayerOf(const WallView<T>& walls, int entry, const Linked& cell) {
  const WallCell& wall = walls.cells[entry];
  const ModelledCell& model = walls.models[entry];
  WallLayer<T> layer;
  int index = wall.firstLink;
  for (DirectionSet rest = cell.directions; rest != 0 && walls.velocities != nullptr; rest &= rest - 1, ++index) {
    if (walls.links[index].isOf(wall.body)) layer.wallVelocity = walls.velocityOf(index);
  }
  Vector3<T> slope;
  if constexpr (requires { cell.velocityAt(slope); }) {
    if (model.rise > 0) slope = (cell.velocityAt(model.sample.template as<T>()) - cell.velocity) / T(model.rise);
  }
  const Vector3<T> sampled = cell.velocity + slope * T(model.height - wall.distance);
  const Vector3<T> along = alongSurface(sampled - layer.wallVelocity, wall.normal.as<T>());
  const T speed = sqrt(dot(along, along));
  if (!(speed > T(1e-12))) return layer;
  layer.tangent = along / speed;
  layer.gradient = dot(slope, layer.tangent);
  const Vector3<T> outer = cell.velocity + slope * T(model.rise) - layer.wallVelocity;
  layer.liftOff = dot(outer, wall.normal.as<T>()) / sqrt(dot(outer, outer) + T(1e-20));
  layer.stress = WallFriction<T>{walls.laws + walls.lawStarts[wall.body], model.height, model.roughFriction}.stressAt(
      speed, walls.viscosity.typical);
  return layer;
}

/// The shear rate at which a cell lets the wall have the law's stress.
template <class T, class Linked>
COPPICE_KERNEL T wantedShearRate(const WallView<T>& walls, int entry, const Linked& cell, const WallLayer<T>& layer) {
  const ModelledCell& model = walls.models[entry];
  const T developed = walls.viscosity.shearRateCarrying(layer.stress, model.mixingLength);
  if constexpr (requires { cell.rate; }) {
    if (!(developed > 0)) return 0;
    // The stress falls linearly from the wall to the cell's upper side, where a thin layer has little left.
    const T upper =
        model.rise > 0 ? std::min(std::max(layer.gradient / (developed * T(model.upperShare)), T(0)), T(1.5)) : T(1);
    const T weight = std::min(2 * T(walls.cells[entry].distance), T(1));
    const T share = (1 + weight * upper * upper) / (1 + weight);
    // A sponge, or a strain other than the wall's shear, makes the cell more viscous, so that less shear will do.
    return std::min(developed * sqrt(share), share * layer.stress * 3 / std::max(1 / cell.rate - T(0.5), T(1e-12)));
  } else {
    return developed;
  }
}

/// The law holds for an attached layer, so the slip fades out as the flow leaves the wall. The cells round off a sharp
/// edge, and without this the flow would cling to a slope from which it separates.
template <class T>
COPPICE_KERNEL T attachedShare(T liftOff) {
  constexpr T attached = T(0.15);
  constexpr T separated = T(0.4);
  return std::min(std::max((separated - liftOff) * (1 / (separated - attached)), T(0)), T(1));
}

/// A wall that followed each sound wave would feed it, so its velocity is a running mean over 32 steps.
template <class T, class Linked>
COPPICE_KERNEL void adjustSlip(const WallView<T>& walls, int entry, const Linked& cell) {
  const WallCell& wall = walls.cells[entry];
  const Vector3<T> normal = wall.normal.as<T>();
  const WallLayer<T> layer = wallLayerOf(walls, entry, cell);
  // The links keep the wall's velocity at u − d S. So with this one, the cell's shear rate S tends to the wanted one,
  // even where its distance d is zero.
  const T lever = std::max(T(wall.distance), T(0.5));
  Vector3<T> relative = alongSurface(cell.velocity - layer.wallVelocity, normal) -
                        layer.tangent * (lever * wantedShearRate(walls, entry, cell, layer));
  if constexpr (requires { cell.rate; })
    relative -= alongSurface(cell.stress.times(normal), normal) * (3 * cell.rate * (lever - T(wall.distance)));
  relative -= layer.tangent * std::min(dot(relative, layer.tangent), T(0));
  Vector3<T> wanted = layer.wallVelocity + relative * attachedShare(layer.liftOff);
  for (const Vector3<float>& obstacle : walls.models[entry].obstacles) wanted = alongSurface(wanted, obstacle.as<T>());
  if (walls.models[entry].isPastEdge) wanted = cell.velocity;
  Vector3<T>& slip = walls.slips[entry];
  slip = isPlausible(dot(slip, slip)) ? slip + (wanted - slip) * T(1.0 / 32) : wanted;
}

}  // namespace coppice::lbm::detail
