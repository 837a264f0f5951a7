#pragma once

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <string>

#include "coppice/geometry/placement.hpp"

// Straight vessels, as users have them.
namespace coppice::test {

/// An OBJ file of a tube with open ends, from the origin along x, before the placement.
inline std::string tubeMesh(double radius, double length, const Placement& placement, int sides = 96) {
  // The polygon has the circle's area.
  const double corner = radius * std::sqrt(2 * std::numbers::pi / sides / std::sin(2 * std::numbers::pi / sides));
  std::string text;
  for (int side = 0; side < sides; ++side) {
    const double angle = 2 * std::numbers::pi * (side + 0.5) / sides;
    for (const double x : {0.0, length}) {
      const Point p = placement.apply({x, corner * std::cos(angle), corner * std::sin(angle)});
      text += fmt::format("v {} {} {}\n", p.x, p.y, p.z);
    }
  }
  for (int side = 0; side < sides; ++side) {
    const int next = (side + 1) % sides;
    text += fmt::format("f {} {} {} {}\n", 2 * side + 1, 2 * next + 1, 2 * next + 2, 2 * side + 2);
  }
  return text;
}

/// A 2-D channel of width 1 from the origin, with the openings "a" and "b" but without what they prescribe.
inline std::string channelScenario(double length, double degrees, int cells, double viscosity) {
  const double c = std::cos(degrees * std::numbers::pi / 180);
  const double s = std::sin(degrees * std::numbers::pi / 180);
  return fmt::format(R"toml(
domain = {{ min = [{0}, {1}], max = [{2}, {3}], spacing = {4}, grow = ["x_max", "y_max"] }}
fluid = {{ viscosity = {5} }}
body = [{{ box = {{ min = [-99, -0.5], max = [99, 0.5] }}, rotate = [0, 0, {6}], inside = "fluid" }}]
opening = [{{ name = "a", disk = {{ center = [0, 0], normal = [{7}, {8}], radius = 0.6 }} }},
           {{ name = "b", disk = {{ center = [{9}, {10}], normal = [{11}, {12}], radius = 0.6 }} }}]
output = {{ fields = [] }}
)toml",
                     std::min(0.0, length * c) - 0.69, std::min(0.0, length * s) - 0.66,
                     std::max(0.0, length * c) + 0.7, std::max(0.0, length * s) + 0.7, 1.0 / cells, viscosity, degrees,
                     c, s, length * c, length * s, -c, -s);
}

}  // namespace coppice::test
