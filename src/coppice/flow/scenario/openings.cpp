#include "coppice/flow/scenario/openings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "coppice/flow/estimates/boundaries.hpp"
#include "coppice/flow/estimates/pores.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/scenario/flow_case.hpp"
#include "coppice/flow/scenario/heat.hpp"
#include "coppice/flow/scenario/opening_ends.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

/// The fluid's share of the disk, from the two layers of cells that start at a distance along its normal.
double wetArea(const lbm::Opening& opening, double distance, const FlowCase& flowCase) {
  // An opening lies on the finest level. A coarser one measures a wide disk well enough.
  constexpr double enoughCells = 32;
  int level = flowCase.refine.finestLevel;
  while (level > 0 && opening.radius > enoughCells * gridOfLevel(flowCase.domain.grid, level - 1).spacing) --level;
  const Grid grid = gridOfLevel(flowCase.domain.grid, level);
  const double depth = 2 * grid.spacing;
  const Point center = opening.center + distance * opening.normal;
  const Point reach = Point{1, 1, 1} * (opening.radius + depth);
  const std::int64_t cells = countFluidCells(flowCase, level, {center - reach, center + reach}, [&](const Point& at) {
    const Point offset = at - center;
    const double ahead = dot(offset, opening.normal);
    return ahead > 0 && ahead <= depth && magnitude(offset - ahead * opening.normal) <= opening.radius;
  });
  const bool flat = flowCase.domain.dimensions == 2;
  // In 2-D, the cells of all levels are as deep as the domain.
  const double counted = static_cast<double>(cells) * std::pow(grid.spacing, 3) * (flat ? 1 << level : 1) / depth;
  const double whole = opening.radius * (flat ? 2 * flowCase.domain.depth() : std::numbers::pi * opening.radius);
  // A count of cells is only good to some percent.
  return counted > 0.9 * whole ? whole : counted;
}

/// Refuses a disk with no fluid before it, and warns of one that faces a dead end.
double measureDisk(const Setting& disk, const lbm::Opening& opening, const FlowCase& flowCase, const Log& log) {
  const detail::Domain& domain = flowCase.domain;
  const double area = wetArea(opening, 0, flowCase);
  if (area == 0) {
    disk.refuse(fmt::format(
        "has no fluid before it. Its normal must point into the fluid, and its centre lie in the domain, {}; the "
        "bodies' scale, rotate and translate do not move it",
        domain.text(domain.grid.bounds())));
  }
  if (wetArea(opening, opening.radius, flowCase) == 0 && wetArea(opening, -opening.radius, flowCase) > 0) {
    log.warning(
        disk["normal"].about("points into a dead end, and the fluid lies behind the disk; it may need reversing"));
  }
  return area;
}

double finestSpacing(const FlowCase& flowCase) {
  return gridOfLevel(flowCase.domain.grid, flowCase.refine.finestLevel).spacing;
}

lbm::Opening readDisk(const Setting& disk, const FlowCase& flowCase) {
  const detail::Domain& domain = flowCase.domain;
  disk.allowOnly({"center", "normal", "radius"});
  lbm::Opening opening{.center = disk["center"].point(domain.dimensions),
                       .normal = readDirection(disk["normal"], domain.dimensions),
                       .radius = disk["radius"].positive()};
  if (opening.radius < finestSpacing(flowCase)) {
    disk["radius"].refuse(fmt::format("must be at least one cell, {:.6g} m", finestSpacing(flowCase)));
  }
  return opening;
}

/// In 2-D, a scenario's flows are per metre of depth.
lbm::Windkessel readWindkessel(const Setting& table, double distalPressure, double depth) {
  return {.proximalResistance = table["proximal_resistance"].orElse(0).nonNegative() / depth,
          .distalResistance = table["distal_resistance"].nonNegative() / depth,
          .compliance = table["compliance"].orElse(0).nonNegative() * depth,
          .initialPressure = table["initial_pressure"].orElse(distalPressure).number()};
}

/// Gives an opening, whose place is known, what its entry prescribes.
void readCondition(const Setting& entry, const FlowCase& flowCase, lbm::Opening& opening) {
  using Kind = lbm::Opening::Kind;
  const double depth = flowCase.domain.depth();
  opening.temperature = readHeatCondition(entry, flowCase).temperature;
  entry.atMostOneOf({"flow_rate", "windkessel"});
  if (entry["windkessel"].exists()) entry["pressure"].orElse(0);
  const Setting key = entry.oneOf({"flow_rate", "pressure"});
  const Formula<double> given = readFormulaOfTime(key);
  if (key.key() == "pressure") {
    entry.atMostOneOf({"pressure", "profile"});
    opening.value = given;
    if (entry["windkessel"].exists()) opening.windkessel = readWindkessel(entry["windkessel"], given({}, 0), depth);
    return;
  }
  const std::string profile = entry["profile"].orElse("developed").choice({"developed", "parabolic", "uniform"});
  opening.kind =
      profile == "developed" ? Kind::developedFlow : (profile == "uniform" ? Kind::uniformFlow : Kind::parabolicFlow);
  opening.value = {[given, depth](const Point& at, double t) { return depth * given(at, t); }, dependenceOf(given)};
}

void addOpening(const std::string& name, const Setting& entry, const lbm::Opening& opening, double area,
                FlowCase& flowCase) {
  if (std::ranges::count(flowCase.openings, name, &OpeningReference::name) > 0)
    entry.refuse(fmt::format("gives a second opening the name {}; rename one", detail::inQuotes(name)));
  const double diameter =
      flowCase.domain.dimensions == 2 ? area / flowCase.domain.depth() : 2 * std::sqrt(area / std::numbers::pi);
  flowCase.problem.openings.push_back(opening);
  flowCase.openings.push_back({name, entry, area, diameter});
}

/// The openings on the ends of vessels.
class EndOpenings {
 public:
  EndOpenings(const Log& log, FlowCase& flowCase)
      : log_(&log), case_(&flowCase), ends_(vesselEndsOf(flowCase)), isOpen_(ends_.size()) {}

  const std::vector<VesselEnd>& ends() const { return ends_; }

  void add(const Setting& entry, const std::vector<std::size_t>& indices) {
    if (indices.size() > 1 && (entry["flow_rate"].exists() || entry["windkessel"].exists()))
      entry["end"].refuse("may list several ends only for a plain pressure; give each of these an opening of its own");
    for (const std::size_t index : indices) {
      lbm::Opening opening = diskOn(index, entry);
      readCondition(entry, *case_, opening);
      const std::string name = entry["name"].text();
      open(index, indices.size() > 1 ? fmt::format("{}_{}", name, index + 1) : name, entry, opening);
    }
  }

  /// If nothing else lets the fluid out, the ends that are left do, at a pressure of 0.
  void finish(const Setting& entry) {
    const bool hasWayOut = holdsPressure(*case_);
    for (std::size_t index = 0; index < ends_.size(); ++index) {
      if (isOpen_[index] || hasDisk(ends_[index])) continue;
      if (hasWayOut) {
        log_->info(fmt::format("note: {}, has no opening, and is a wall", endText(ends_, index, *case_)));
      } else {
        open(index, ends_[index].group.empty() ? fmt::format("end{}", index + 1) : ends_[index].group, entry,
             diskOn(index, entry));
      }
    }
  }

  /// Only a vessel that lies whole and alone in the domain, with all openings on its ends, has no other way in.
  void tellVessel() const {
    const double slack = case_->domain.grid.spacing / 2;
    const BoundingBox domain = case_->domain.grid.bounds();
    if (case_->bodies.size() != 1 || std::ranges::count(isOpen_, true) != std::ssize(case_->openings)) return;
    const BoundingBox& bounds = case_->bodies.front().bounds;
    for (int axis = 0; axis < case_->domain.dimensions; ++axis) {
      if (bounds.min[axis] < domain.min[axis] - slack || bounds.max[axis] > domain.max[axis] + slack) return;
      const auto isWall = [&](int side) { return case_->problem.faces[2 * axis + side].type == lbm::FaceType::wall; };
      if (case_->problem.periodic[axis] || !isWall(0) || !isWall(1)) return;
    }
    for (std::size_t index = 0; index < ends_.size(); ++index) {
      const VesselEnd& end = ends_[index];
      if (isOpen_[index])
        case_->problem.bodies.front().openEnds.push_back({end.center, end.normal * end.area * case_->domain.depth()});
    }
  }

 private:
  lbm::Opening diskOn(std::size_t index, const Setting& entry) const {
    const VesselEnd& end = ends_[index];
    const double spacing = finestSpacing(*case_);
    if (end.radius < spacing) {
      entry.refuse(
          fmt::format(R"(opens {}, which needs a "domain.spacing" of at most {:.3g} m, and better a quarter of that)",
                      endText(ends_, index, *case_), end.radius));
    }
    return {.center = end.center, .normal = end.normal, .radius = end.radius + spacing / 2};
  }

  bool hasDisk(const VesselEnd& end) const {
    return std::ranges::any_of(case_->problem.openings, [&](const lbm::Opening& opening) {
      return magnitude(opening.center - end.center) < end.radius + opening.radius &&
             dot(opening.normal, end.normal) > 0.5;
    });
  }

  void open(std::size_t index, const std::string& name, const Setting& entry, const lbm::Opening& opening) {
    isOpen_[index] = true;
    addOpening(name, entry, opening, ends_[index].area * case_->domain.depth(), *case_);
    log_->info(fmt::format("opening {}: {}", detail::inQuotes(name), endText(ends_, index, *case_)));
  }

  const Log* log_;
  FlowCase* case_;
  std::vector<VesselEnd> ends_;
  std::vector<bool> isOpen_;
};

}  // namespace

void readOpenings(const Setting& list, const Log& log, FlowCase& flowCase) {
  const std::vector<Setting> entries = list.namedEntries(
      {"name", "disk", "end", "near", "flow_rate", "profile", "pressure", "windkessel", "temperature"});
  for (const Setting& entry : entries)
    entry["windkessel"].allowOnly({"proximal_resistance", "distal_resistance", "compliance", "initial_pressure"});
  EndOpenings onEnds(log, flowCase);
  const std::vector<std::vector<std::size_t>> assigned = assignEnds(entries, onEnds.ends(), flowCase);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Setting& entry = entries[i];
    if (!assigned[i].empty()) {
      onEnds.add(entry, assigned[i]);
      continue;
    }
    lbm::Opening opening = readDisk(entry["disk"], flowCase);
    readCondition(entry, flowCase, opening);
    addOpening(entry["name"].text(), entry, opening, measureDisk(entry["disk"], opening, flowCase, log), flowCase);
  }
  const auto usesEnds = std::ranges::find_if(entries, [](const Setting& entry) { return !entry["disk"].exists(); });
  if (usesEnds != entries.end()) onEnds.finish(*usesEnds);
  onEnds.tellVessel();
}

double peakSpeedPerFlow(const FlowCase& flowCase, std::size_t opening) {
  const double parabolicPeak = flowCase.domain.dimensions == 2 ? 1.5 : 2;
  const bool parabolic = flowCase.problem.openings.at(opening).kind != lbm::Opening::Kind::uniformFlow;
  return (parabolic ? parabolicPeak : 1) / flowCase.openings.at(opening).area;
}

}  // namespace coppice::flow
