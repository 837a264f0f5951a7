#include "coppice/flow/results/field_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "coppice/geometry/detail/boxes.hpp"
#include "coppice/io/preview.hpp"
#include "coppice/lbm/cells/level.hpp"
#include "coppice/lbm/cells/solid_labels.hpp"

namespace coppice::flow {
namespace {

using lbm::Quantity;

CellData rankField(std::int32_t rank) {
  const auto read = [rank](int /*block*/, const CellInterval& /*cells*/, std::span<std::byte> values) {
    for (std::size_t at = 0; at < values.size(); at += sizeof(rank)) std::memcpy(&values[at], &rank, sizeof(rank));
  };
  return {.type = ElementType::int32, .read = read, .absent = -1};
}

struct NamedQuantity {
  std::string_view name;
  Quantity quantity;
  int components;
  std::string_view unit;
};

constexpr std::array<NamedQuantity, 13> quantities{{{"velocity", Quantity::velocity, 3, "m/s"},
                                                    {"pressure", Quantity::pressure, 1, "Pa"},
                                                    {"temperature", Quantity::temperature, 1, "K"},
                                                    {"vorticity", Quantity::vorticity, 3, "1/s"},
                                                    {"q_criterion", Quantity::qCriterion, 1, "1/s²"},
                                                    {"average_velocity", Quantity::averageVelocity, 3, "m/s"},
                                                    {"average_pressure", Quantity::averagePressure, 1, "Pa"},
                                                    {"rms_velocity", Quantity::rmsVelocity, 3, "m/s"},
                                                    {"rms_pressure", Quantity::rmsPressure, 1, "Pa"},
                                                    {"reynolds_stress", Quantity::reynoldsStress, 6, "m²/s²"},
                                                    {"viscosity", Quantity::viscosity, 1, "m²/s"},
                                                    {"shear_rate", Quantity::shearRate, 1, "1/s"},
                                                    {"solid", Quantity::solid, 1, ""}}};

const std::string averagePrefix = "average_";

CellData fieldOf(const lbm::Flow& flow, const std::string& name, int rank) {
  const auto* const found = std::ranges::find(quantities, name, &NamedQuantity::name);
  if (found != quantities.end()) return flow.cellData(found->quantity);
  if (name == "rank") return rankField(rank);
  return name.starts_with(averagePrefix) ? flow.averageScalar(name.substr(averagePrefix.size())) : flow.scalar(name);
}

/// The bodies with their wakes along the wind, and a Q that is a share of (speed / width)², by the widest.
detail::ViewOffer::Vortices usualVortices(const ScheduledFlow& flowCase) {
  const BoundingBox domain = flowCase.domain.grid.bounds();
  BoundingBox box = detail::emptyBox;
  double width = 0;
  for (const BodyReference& body : flowCase.bodies) {
    if (body.isHollow || body.isVoxels()) continue;
    const Point margin = Point{0.75, 0.75, 0.75} * body.length;
    const BoundingBox around{body.bounds.min - margin, body.bounds.max + margin};
    const Point wake = 5 * body.length * flowCase.wind.direction;
    box = detail::joined(detail::joined(box, around), {around.min + wake, around.max + wake});
    width = std::max(width, body.length);
  }
  if (width == 0) {
    const Point size = flowCase.domain.size();
    box = domain;
    width = std::min({size.x, size.y, size.z}) / 4;
  }
  // In turbulent flow, each finer grid brings smaller and faster vortices, which would hide all else.
  const double cells = std::ldexp(width / flowCase.domain.grid.spacing, flowCase.resolvingLevel);
  const double share = flowCase.problem.smagorinskyConstant > 0 ? cells / 30 : 0.05;
  const double threshold = share * std::pow(flowCase.units.referenceVelocity / width, 2);
  return {detail::intersection(box, domain), threshold > 0 ? std::optional(threshold) : std::nullopt};
}

std::vector<detail::DrawnBody> surfacesOf(const FlowCase& flowCase, const BoundingBox& box) {
  // Voxels have no triangles.
  if (flowCase.hasVoxels()) return {};
  // A few pixels, so that a sphere looks round.
  const double edge = magnitude(box.max - box.min) / 250;
  std::vector<detail::DrawnBody> bodies;
  for (std::size_t i = 0; i < flowCase.bodies.size(); ++i) {
    bodies.push_back({flowCase.problem.bodies[i].shape->triangles(box, edge), flowCase.bodies[i].isHollow});
  }
  return bodies;
}

}  // namespace

detail::Words fieldNames(const lbm::FlowProblem& problem) {
  detail::Words names;
  for (const NamedQuantity& quantity : quantities) names.emplace_back(quantity.name);
  names.insert(names.end(), {"average_temperature", "rank"});
  for (const lbm::Scalar& scalar : problem.scalars)
    names.insert(names.end(), {scalar.name, averagePrefix + scalar.name});
  return names;
}

detail::ViewOffer viewOffer(const ScheduledFlow& flowCase, detail::Words byDefault) {
  const bool isFlat = flowCase.domain.dimensions == 2;
  detail::ViewOffer offer{.byDefault = std::move(byDefault)};
  for (const auto& [name, quantity, components, unit] : quantities) {
    if (quantity == Quantity::temperature && !flowCase.problem.heat) continue;
    offer.fields.push_back({std::string(name), components, std::string(unit)});
    if (quantity == Quantity::vorticity && isFlat) offer.fields.back().shownComponent = 2;
  }
  if (flowCase.problem.heat) offer.fields.push_back({"average_temperature", 1, "K"});
  for (const lbm::Scalar& scalar : flowCase.problem.scalars) {
    offer.fields.insert(offer.fields.end(), {{scalar.name}, {averagePrefix + scalar.name}});
  }
  offer.fields.push_back({"rank"});
  if (flowCase.domain.grid.cells.z > 1) offer.vortices = usualVortices(flowCase);
  return offer;
}

detail::FieldSource fieldSource(const FlowCase& flowCase, const Forest& forest, const lbm::Flow& flow,
                                std::function<void()> prepare) {
  const auto field = [&flow, rank = forest.communicator().rank()](const std::string& name) {
    CellData data = fieldOf(flow, name, rank);
    data.name = name;
    return data;
  };
  return {.grid = flowCase.domain.grid,
          .names = fieldNames(flowCase.problem),
          .refines = flowCase.refine.refines(),
          .forest = [present = &forest]() -> const Forest& { return *present; },
          .prepare = std::move(prepare),
          .field = field,
          .timeAt = [&flowCase](std::int64_t step) { return flowCase.timeAt(step); },
          .hasBodies = !flowCase.bodies.empty(),
          .surfaces = [&flowCase](const BoundingBox& box) { return surfacesOf(flowCase, box); }};
}

ProbeColumns probeColumns(const lbm::FlowProblem& problem, bool withAverages) {
  ProbeColumns all{{"velocity", "pressure"}, {"ux", "uy", "uz", "p"}};
  for (const lbm::Scalar& scalar : problem.allScalars()) {
    all.fields.push_back(scalar.name);
    all.columns.push_back(scalar.name == "temperature" ? "T" : scalar.name);
  }
  if (!withAverages) return all;
  all.fields.insert(all.fields.end(), {"average_velocity", "average_pressure"});
  all.columns.insert(all.columns.end(), {"ux_mean", "uy_mean", "uz_mean", "p_mean"});
  for (const lbm::Scalar& scalar : problem.scalars) {
    all.fields.push_back(averagePrefix + scalar.name);
    all.columns.push_back(scalar.name + "_mean");
  }
  return all;
}

CellData outsideConductors(const lbm::FlowProblem& problem, const Forest& forest) {
  const auto read = [&problem, forest](int block, const CellInterval& cells, std::span<std::byte> values) {
    const lbm::detail::SolidLabels labels(lbm::detail::problemOfLevel(problem, {forest.localId(block).level}), cells);
    cells.forEach([&](const Cell& cell) {
      const bool conducts = labels(cell) != 0 && problem.bodies[labels(cell) - 1].conductor;
      values[cells.indexOf(cell)] = conducts ? std::byte{0} : std::byte{1};
    });
  };
  return {.type = ElementType::uint8, .read = read, .absent = 1};
}

void writeSpeedPreview(const std::filesystem::path& file, const FlowCase& flowCase, const Forest& forest,
                       const lbm::Flow& flow) {
  const detail::Domain& domain = flowCase.domain;
  writePreview(file, forest, domain.grid, flow.cellData(Quantity::velocity),
               {.title = fmt::format("speed (m/s) at t = {:.4g} s", flowCase.timeAt(flow.stepCount())),
                .normalAxis = domain.viewingAxis(),
                .solid = flow.cellData(Quantity::solid)});
}

}  // namespace coppice::flow
