#pragma once

#include "coppice/lbm/populations/own_physics.hpp"
#include "coppice/lbm/walls/wall_observers.hpp"

namespace coppice::lbm::detail {

template <class T>
struct ApplyOwnLinks {
  PopulationView<T> view;
  const OwnLink<T>* links;

  COPPICE_KERNEL void operator()(std::int64_t i) const {
    view.cutSlot(links[i].cell, links[i].direction).add(links[i].change);
  }
};

/// The force and torque of a link by momentum exchange.
template <class T>
struct OwnLinkLoads {
  static constexpr int count = 6;

  PopulationView<T> view;
  const OwnLink<T>* links;
  LoadFrame frame;

  COPPICE_KERNEL std::array<double, count> operator()(std::int64_t i) const {
    const OwnLink<T> link = links[i];
    const Direction c = directionAt(link.direction);
    const Point arm = frame.armOf(view.map.global(view.map.addressOf(link.cell)), c, 0.5);
    const double datum = view.map.lattice.weights[link.direction] * frame.densityAt(arm);
    const Point push = c.as<double>() * (2 * (view.cutSlot(link.cell, link.direction) + datum) - link.change);
    const Point torque = cross(arm, push);
    return {push.x, push.y, push.z, torque.x, torque.y, torque.z};
  }
};

}  // namespace coppice::lbm::detail
