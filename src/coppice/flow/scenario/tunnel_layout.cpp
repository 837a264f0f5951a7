#include "coppice/flow/scenario/tunnel_layout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/flow/scenario/framing.hpp"
#include "coppice/geometry/detail/boxes.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;
using detail::Value;

Value toValue(const BoundingBox& box) {
  return Value::table({{"min", Value::vector(box.min)}, {"max", Value::vector(box.max)}});
}

BoundingBox grown(const BoundingBox& box, double margin) {
  return {box.min - Point{margin, margin, margin}, box.max + Point{margin, margin, margin}};
}

BoundingBox allBodies(const TunnelLayout& layout) {
  return std::accumulate(layout.bodies.begin(), layout.bodies.end(), detail::emptyBox,
                         [](const BoundingBox& a, const BoundingBox& b) { return detail::joined(a, b); });
}

/// The side of a box towards which a vector along an axis points.
double& sideOf(BoundingBox& box, const Point& direction) {
  return (direction[chiefAxis(direction)] > 0 ? box.max : box.min)[chiefAxis(direction)];
}

/// Moves that side to a distance from a coordinate.
void reach(BoundingBox& box, const Point& direction, double from, double distance) {
  sideOf(box, direction) = from + direction[chiefAxis(direction)] * distance;
}

/// The bodies block less than 1% of it, and the outflow's sponge is clear of their wake.
BoundingBox domainOf(const TunnelLayout& layout, double spacing) {
  BoundingBox bodies = allBodies(layout);
  const Point& ahead = layout.wind.direction;
  const Point up = layout.wind.liftDirection(3);
  const Point size = bodies.max - bodies.min;
  const double unit = std::max(layout.width, size[chiefAxis(ahead)] / 3);
  const auto whole = [spacing](double length) { return std::ceil(length / spacing) * spacing; };
  BoundingBox box;
  for (const Point& across : {up, -up, cross(up, ahead), cross(ahead, up)})
    reach(box, across, bodies.center()[chiefAxis(across)], whole(size[chiefAxis(across)] / 2 + 5.5 * unit));
  const double front = sideOf(bodies, -ahead);
  reach(box, -ahead, front, whole(8 * unit));
  reach(box, ahead, front, whole(size[chiefAxis(ahead)] + 18 * unit));
  if (layout.ground == "none") return box;
  sideOf(box, -up) = layout.groundHeight;
  reach(box, up, layout.groundHeight, whole(std::abs(sideOf(bodies, up) - layout.groundHeight) + 8 * unit));
  return box;
}

/// From a little before a body's end to so many widths behind it, and down to a ground that is near.
Value wakeOf(const TunnelLayout& layout, BoundingBox body, double widths, double margin) {
  const Point& ahead = layout.wind.direction;
  const Point down = -layout.wind.liftDirection(3);
  BoundingBox box = grown(body, margin);
  reach(box, -ahead, sideOf(body, ahead), 0.6 * layout.width);
  reach(box, ahead, sideOf(body, ahead), widths * layout.width);
  if (layout.ground != "none" && std::abs(sideOf(body, down) - layout.groundHeight) < layout.width / 2)
    sideOf(box, down) = layout.groundHeight;
  return toValue(box);
}

Value levelsOf(const Setting& scenario, const TunnelLayout& layout, int finest) {
  Value list = Value::list();
  if (finest == 0) return list;
  const std::vector<Setting> entries = scenario["body"].items();
  for (const Setting& entry : entries) {
    list.items.push_back(
        Value::table({{"level", finest}, {"near", entry["name"].text()}, {"distance", 8 * layout.spacing}}));
  }
  for (const BoundingBox& body : layout.bodies) {
    if (detail::isEmpty(body)) continue;
    list.items.push_back(Value::table({{"level", finest}, {"box", wakeOf(layout, body, 0.8, 4 * layout.spacing)}}));
  }
  if (finest > 1) {
    list.items.push_back(
        Value::table({{"level", finest - 1}, {"box", wakeOf(layout, allBodies(layout), 2.5, 0.15 * layout.width)}}));
  }
  return list;
}

int finestLevelOf(const Setting& scenario, const TunnelLayout& layout) {
  const Setting domain = scenario["domain"];
  double finest = std::floor(std::log2(layout.width / layout.spacing / 3));
  if (scenario["refine"].exists()) {
    finest = 0;
    for (const Setting& entry : scenario["refine"].items()) finest = std::max(finest, entry["level"].number());
  } else if (domain["spacing"].exists()) {
    finest = std::round(std::log2(domain["spacing"].positive() / layout.spacing));
  } else if (domain["cells"].exists()) {
    const BoundingBox given = givenBounds(domain, 3);
    const double length = given.max.x - given.min.x;
    finest = std::round(std::log2(std::abs(length) / domain["cells"].counts(3).as<double>().x / layout.spacing));
  }
  constexpr double mostLevels = 10;
  return static_cast<int>(std::clamp(finest, 0.0, mostLevels));
}

void layOutFaces(const Setting& scenario, const TunnelLayout& layout) {
  const Value stream = Value::vector(layout.wind.direction * layout.wind.speed);
  for (int face = 0; face < 6; ++face) {
    if (isPeriodicAlong(scenario["domain"], face / 2)) continue;
    Point outwards;
    outwards[face / 2] = face % 2 == 0 ? -1 : 1;
    const bool isGround =
        outwards == -layout.wind.liftDirection(3) && (layout.ground == "fixed" || layout.ground == "moving");
    const bool isInlet = outwards == -layout.wind.direction;
    const char* const type = isGround                            ? "wall"
                             : isInlet                           ? "velocity"
                             : outwards == layout.wind.direction ? "outflow"
                                                                 : "slip";
    const Setting table = scenario["boundary"][detail::faceKeys.at(face)];
    const bool isAsChosen = table["type"].orElse(type).text() == type;
    if (isAsChosen && (isInlet || (isGround && layout.ground == "moving"))) table["velocity"].orElse(stream);
  }
}

Value picturesOf(const TunnelLayout& layout) {
  BoundingBox bodies = allBodies(layout);
  const Point& ahead = layout.wind.direction;
  const Point up = layout.wind.liftDirection(3);
  const int side = chiefAxis(cross(up, ahead));
  BoundingBox box = grown(bodies, 0.7 * layout.width);
  reach(box, ahead, sideOf(bodies, ahead), 3 * layout.width);
  const Point view = -0.45 * ahead + cross(ahead, up) + 0.55 * up;
  return Value::list({Value::table({{"name", "wake"},
                                    {"type", "vortices"},
                                    {"up", std::string(1, "xyz"[chiefAxis(up)])},
                                    {"view", Value::vector(view)}}),
                      Value::table({{"name", "mean_speed"},
                                    {"field", "average_velocity"},
                                    {"axis", std::string(1, "xyz"[side])},
                                    {"position", bodies.center()[side]},
                                    {"box", toValue(box)}})});
}

}  // namespace

void layOutTunnel(const Setting& scenario, const TunnelLayout& layout) {
  const Setting domain = scenario["domain"];
  const int finest = finestLevelOf(scenario, layout);
  if (!domain["cells"].exists()) domain["spacing"].orElse(std::ldexp(layout.spacing, finest));
  if (!domain["max"].exists()) {
    const BoundingBox box = domainOf(layout, domain["spacing"].positive());
    domain["min"].orElse(Value::vector(box.min));
    domain["max"].orElse(Value::vector(box.max));
  }
  if (finest > 0) domain["block"].orElse(Value::vector(layout.isOnGpu ? Cell{32, 16, 16} : Cell{16, 8, 8}));
  scenario["refine"].orElse(levelsOf(scenario, layout, finest));
  layOutFaces(scenario, layout);
  scenario["picture"].orElse(picturesOf(layout));
}

}  // namespace coppice::flow
