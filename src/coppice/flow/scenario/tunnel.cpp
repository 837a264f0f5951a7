#include "coppice/flow/scenario/tunnel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coppice/app/platform/memory_check.hpp"
#include "coppice/core/detail/lower_case.hpp"
#include "coppice/core/magnitude.hpp"
#include "coppice/flow/scenario/tunnel_layout.hpp"
#include "coppice/flow/scenario/tunnel_model.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;
using detail::Value;

Point readAxis(const Setting& key) {
  const std::string word = key.choice({"+x", "-x", "+y", "-y", "+z", "-z", "x", "y", "z"});
  Point direction;
  direction[word.back() - 'x'] = word.front() == '-' ? -1 : 1;
  return direction;
}

Wind readWind(const Setting& table) {
  if (!table["speed"].exists()) table["speed"].refuse("is missing; give the wind's speed in m/s, as with --speed 30");
  const Point direction = readAxis(table["direction"].orElse("+x"));
  const Point up = readAxis(table["up"].orElse(direction.z == 0 ? "+z" : "+y"));
  if (dot(direction, up) != 0) table["up"].refuse(R"(must lie across "tunnel.direction")");
  return {direction, table["speed"].positive(), up};
}

/// The pitch comes first, so that the bodies then yaw as on a turntable.
std::optional<Placement> readTurn(const Setting& scenario, const Wind& wind, const Point& center) {
  const Setting table = scenario["tunnel"];
  const auto turn = [&](const Setting& key, const Point& axis) {
    const double degrees = key.orElse(0).number();
    if (degrees != 0 && (scenario["zone"].exists() || scenario["opening"].exists()))
      key.refuse("turns only bodies, and would leave the zones and openings behind; turn them all by their own keys");
    return Placement::turn(center, chiefAxis(axis), degrees * axis[chiefAxis(axis)]);
  };
  const Point up = wind.liftDirection(3);
  const Placement both = turn(table["pitch"], cross(up, wind.direction)).followedBy(turn(table["yaw"], up));
  return table["pitch"].number() == 0 && table["yaw"].number() == 0 ? std::nullopt : std::optional(both);
}

/// How many times finer than for a plain body the grid must be, for nine tenths of the surface to have eight cells to
/// the next piece of it. Beyond the bound, a run would take more than minutes.
double refinementForDetail(const TunnelModel& model, double width) {
  constexpr double most = 2.25;
  const double plainGap = 8 * width / usualCellsAcross;
  return std::min(plainGap / model.finestDetail(0.1, plainGap), most);
}

double usualCellsAcrossOn(const detail::Invocation& invocation, double forDetail) {
  constexpr double onCpu = 32;
  if (!invocation.resources.device.isGpu()) return onCpu;
  constexpr double bytesOfPlainBody = 3e9;
  const double room = 1 / detail::largestDemand(invocation, bytesOfPlainBody / invocation.world.size()).share();
  return usualCellsAcross * std::min(forDetail, std::floor(4 * std::cbrt(room) + 0.5) / 4);
}

double readSpacing(const detail::Invocation& invocation, const BoundingBox& bounds, double width, double forDetail) {
  const Point size = bounds.max - bounds.min;
  const double longest = std::max({size.x, size.y, size.z});
  const double cells = longest / width * usualCellsAcrossOn(invocation, forDetail);
  constexpr double mostByDefault = 4096;
  const std::int64_t usual = 8 * std::llround(std::clamp(cells, 8.0, mostByDefault) / 8);
  return longest / static_cast<double>(invocation.scenario["tunnel"]["cells"].orElse(usual).integer(4, 1 << 20));
}

double readGroundHeight(const Setting& table, const TunnelLayout& layout) {
  const Setting key = table["ground_height"];
  if (layout.ground == "none") {
    if (key.exists()) key.refuse(R"(has no effect without a "tunnel.ground")");
    return 0;
  }
  const Point up = layout.wind.liftDirection(3);
  double lowest = INFINITY;
  double highest = -lowest;
  for (const BoundingBox& body : layout.bodies) {
    lowest = std::min({lowest, dot(body.min, up), dot(body.max, up)});
    highest = std::max({highest, dot(body.min, up), dot(body.max, up)});
  }
  const double sign = up[chiefAxis(up)];
  if (sign * key.orElse(sign * lowest).number() >= highest) key.refuse("lies above the bodies, which would be buried");
  return key.number();
}

void fillInRun(const Setting& scenario, const Tunnel& tunnel, const Point& momentCenter) {
  const Setting fluid = scenario["fluid"];
  // Air at 20 °C.
  fluid["density"].orElse(1.204);
  if (!fluid["rheology"].exists()) fluid["viscosity"].orElse(1.516e-5);
  if (!fluid["start_from"].exists()) fluid["velocity"].orElse(Value::vector(tunnel.wind.direction * tunnel.wind.speed));
  for (const Setting& body : scenario["body"].items()) {
    body["reference_area"].orElse(tunnel.area);
    body["reference_length"].orElse(tunnel.length);
    body["reference_velocity"].orElse(tunnel.wind.speed);
    body["torque_center"].orElse(Value::vector(momentCenter));
  }
  const Setting run = scenario["run"];
  if (run["steps"].exists()) return;
  const double averageFrom = run["average_from"].exists()
                                 ? run["average_from"].nonNegative()
                                 : (Passages::coarse + Passages::beforeAverages) * tunnel.passageTime;
  run["time"].orElse(averageFrom + Passages::mostAveraged * tunnel.passageTime);
}

}  // namespace

std::optional<Tunnel> readTunnel(const detail::Invocation& invocation) {
  const Setting& scenario = invocation.scenario;
  const Setting table = scenario["tunnel"];
  if (!table.exists()) return std::nullopt;
  table.allowOnly({"speed", "direction", "up", "yaw", "pitch", "ground", "ground_height", "cells", "tolerance",
                   "coarse_time", "reference_area", "reference_length", "moment_center"});
  const Wind wind = readWind(table);
  const TunnelModel model(scenario, invocation.log);
  const BoundingBox& bounds = model.bounds();
  const double frontalArea = model.frontalArea(wind.direction);
  const double length = lengthAlong(bounds, wind.direction);
  // A sheet that lies along the wind has next to none.
  const double width = std::max(std::sqrt(frontalArea), magnitude(bounds.max - bounds.min) / 16);
  const double forDetail = refinementForDetail(model, width);
  const Point momentCenter = table["moment_center"].orElse(Value::vector(bounds.center())).point(3);
  const std::optional<Placement> turn = readTurn(scenario, wind, bounds.center());
  if (frontalArea == 0 && !table["reference_area"].exists())
    table["reference_area"].refuse("is needed, as the bodies have no frontal area");
  const Tunnel tunnel{.wind = wind,
                      .turn = turn,
                      .area = table["reference_area"].orElse(frontalArea).positive(),
                      .length = table["reference_length"].orElse(length > 0 ? length : width).positive(),
                      .momentCenter = turn.value_or(Placement()).apply(momentCenter),
                      .passageTime = std::max(length, 3 * width) / wind.speed,
                      .trustedSpacing = width / (fewestCellsAcross * forDetail),
                      .tolerance = table["tolerance"].orElse(0.01).nonNegative()};
  TunnelLayout layout{.wind = wind,
                      .bodies = model.boundsAfter(turn.value_or(Placement())),
                      .width = width,
                      .spacing = readSpacing(invocation, bounds, width, forDetail),
                      .ground = table["ground"].orElse("none").choice({"none", "fixed", "moving", "slip"}),
                      .isOnGpu = invocation.resources.device.isGpu()};
  layout.groundHeight = readGroundHeight(table, layout);
  layOutTunnel(scenario, layout);
  fillInRun(scenario, tunnel, momentCenter);
  return tunnel;
}

detail::Shorthand tunnelShorthand() {
  const auto scenarioFor = [](const std::filesystem::path& file) -> std::optional<Value> {
    const std::string kind = detail::extensionOf(detail::extensionOf(file) == ".gz" ? file.stem() : file);
    if (kind != ".stl" && kind != ".obj" && kind != ".ply") return std::nullopt;
    return Value::table({{"body", Value::list({Value::table({{"name", "body1"}, {"mesh", file.filename().string()}})})},
                         {"tunnel", Value::table()}});
  };
  return {"MESH --speed U", "speed", "U", "tunnel.speed", "the speed of the tunnel's wind, in m/s", scenarioFor};
}

}  // namespace coppice::flow
