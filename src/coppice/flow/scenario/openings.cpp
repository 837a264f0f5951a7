#include "coppice/flow/scenario/openings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "coppice/flow/case/flow_case.hpp"
#include "coppice/flow/estimates/pores.hpp"
#include "coppice/flow/estimates/prescribed.hpp"
#include "coppice/flow/scenario/heat.hpp"
#include "coppice/flow/scenario/opening_ends.hpp"
#include "coppice/flow/scenario/values.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;

/// The fluid's share of the disk, from the two layers of cells that start at a distance along its normal.
double wetArea(const lbm::Opening& opening, double distance, const OpeningSite& site) {
  // An opening lies on the finest level. A coarser one measures a wide disk well enough.
  constexpr double enoughCells = 32;
  int level = site.finestLevel;
  while (level > 0 && opening.radius > enoughCells * gridOfLevel(site.domain.grid, level - 1).spacing) --level;
  const Grid grid = gridOfLevel(site.domain.grid, level);
  const double depth = 2 * grid.spacing;
  const Point center = opening.center + distance * opening.normal;
  const Point reach = Point{1, 1, 1} * (opening.radius + depth);
  const std::int64_t cells =
      countFluidCells(site.bodies.solids, grid, {center - reach, center + reach}, [&](const Point& at) {
        const Point offset = at - center;
        const double ahead = dot(offset, opening.normal);
        return ahead > 0 && ahead <= depth && magnitude(offset - ahead * opening.normal) <= opening.radius;
      });
  const bool flat = site.domain.dimensions == 2;
  // In 2-D, the cells of all levels are as deep as the domain.
  const double counted = static_cast<double>(cells) * std::pow(grid.spacing, 3) * (flat ? 1 << level : 1) / depth;
  const double whole = opening.radius * (flat ? 2 * site.domain.depth() : std::numbers::pi * opening.radius);
  // A count of cells is only good to some percent.
  return counted > 0.9 * whole ? whole : counted;
}

/// Refuses a disk with no fluid before it, and warns of one that faces a dead end.
double measureDisk(const Setting& disk, const lbm::Opening& opening, const OpeningSite& site, const Log& log) {
  const detail::Domain& domain = site.domain;
  const double area = wetArea(opening, 0, site);
  if (area == 0) {
    disk.refuse(fmt::format(
        "has no fluid before it. Its normal must point into the fluid, and its centre lie in the domain, {}; the "
        "bodies' scale, rotate and translate do not move it",
        domain.text(domain.grid.bounds())));
  }
  if (wetArea(opening, opening.radius, site) == 0 && wetArea(opening, -opening.radius, site) > 0) {
    log.warning(
        disk["normal"].about("points into a dead end, and the fluid lies behind the disk; it may need reversing"));
  }
  return area;
}

double finestSpacing(const OpeningSite& site) { return gridOfLevel(site.domain.grid, site.finestLevel).spacing; }

lbm::Opening readDisk(const Setting& disk, const OpeningSite& site) {
  const detail::Domain& domain = site.domain;
  disk.allowOnly({"center", "normal", "radius"});
  lbm::Opening opening{.center = disk["center"].point(domain.dimensions),
                       .normal = readDirection(disk["normal"], domain.dimensions),
                       .radius = disk["radius"].positive()};
  if (opening.radius < finestSpacing(site)) {
    disk["radius"].refuse(fmt::format("must be at least one cell, {:.6g} m", finestSpacing(site)));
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

/// An opening, whose place is known, with what its entry prescribes.
lbm::Opening withCondition(lbm::Opening opening, const Setting& entry, double depth, const HeatSettings& heat) {
  using Kind = lbm::Opening::Kind;
  opening.temperature = readHeatCondition(entry, heat).temperature;
  opening.scalars = readScalarConditions(entry, heat.scalars);
  entry.atMostOneOf({"flow_rate", "windkessel"});
  if (entry["windkessel"].exists()) entry["pressure"].orElse(0);
  const Setting key = entry.oneOf({"flow_rate", "pressure"});
  const Formula<double> given = readFormulaOfTime(key);
  if (key.key() == "pressure") {
    entry.atMostOneOf({"pressure", "profile"});
    opening.value = given;
    if (entry["windkessel"].exists()) opening.windkessel = readWindkessel(entry["windkessel"], given({}, 0), depth);
    return opening;
  }
  const std::string profile = entry["profile"].orElse("developed").choice({"developed", "parabolic", "uniform"});
  opening.kind =
      profile == "developed" ? Kind::developedFlow : (profile == "uniform" ? Kind::uniformFlow : Kind::parabolicFlow);
  opening.value = {[given, depth](const Point& at, double t) { return depth * given(at, t); }, dependenceOf(given)};
  return opening;
}

/// The openings so far, and which of the vessels' ends they take.
class OpeningList {
 public:
  OpeningList(const OpeningSite& site, const HeatSettings& heat, const Log& log)
      : site_(&site),
        heat_(&heat),
        log_(&log),
        ends_(vesselEndsOf(site.bodies.references, site.domain.grid)),
        isOpen_(ends_.size()) {}

  const std::vector<VesselEnd>& ends() const { return ends_; }

  void addDisk(const Setting& entry) {
    const lbm::Opening opening = withCondition(readDisk(entry["disk"], *site_), entry, site_->domain.depth(), *heat_);
    add(entry["name"].text(), entry, opening, measureDisk(entry["disk"], opening, *site_, *log_));
  }

  void addOnEnds(const Setting& entry, const std::vector<std::size_t>& indices) {
    if (indices.size() > 1 && (entry["flow_rate"].exists() || entry["windkessel"].exists()))
      entry["end"].refuse("may list several ends only for a plain pressure; give each of these an opening of its own");
    for (const std::size_t index : indices) {
      const lbm::Opening opening = withCondition(diskOn(index, entry), entry, site_->domain.depth(), *heat_);
      const std::string name = entry["name"].text();
      open(index, indices.size() > 1 ? fmt::format("{}_{}", name, index + 1) : name, entry, opening);
    }
  }

  /// If nothing else lets the fluid out, the ends that are left do, at a pressure of 0.
  void openRest(const Setting& entry) {
    const bool hasWayOut = std::ranges::any_of(site_->faces, isOpen, &lbm::Face::type) ||
                           std::ranges::count(openings_.disks, lbm::Opening::Kind::pressure, &lbm::Opening::kind) > 0;
    for (std::size_t index = 0; index < ends_.size(); ++index) {
      if (isOpen_[index] || hasDisk(ends_[index])) continue;
      if (hasWayOut) {
        log_->info(fmt::format("note: {}, has no opening, and is a wall", endText(ends_, index, site_->domain)));
      } else {
        open(index, ends_[index].group.empty() ? fmt::format("end{}", index + 1) : ends_[index].group, entry,
             diskOn(index, entry));
      }
    }
  }

  Openings result() const { return {openings_.references, openings_.disks, endsOfSoleVessel()}; }

 private:
  /// Only a vessel that lies whole and alone in the domain, with all openings on its ends, has no other way in.
  std::vector<lbm::OpenEnd> endsOfSoleVessel() const {
    const detail::Domain& domain = site_->domain;
    const double slack = domain.grid.spacing / 2;
    const BoundingBox box = domain.grid.bounds();
    if (site_->bodies.solids.size() != 1 || std::ranges::count(isOpen_, true) != std::ssize(openings_.disks)) return {};
    const BoundingBox& bounds = site_->bodies.references.front().bounds;
    for (int axis = 0; axis < domain.dimensions; ++axis) {
      if (bounds.min[axis] < box.min[axis] - slack || bounds.max[axis] > box.max[axis] + slack) return {};
      const auto isWall = [&](int side) { return site_->faces[2 * axis + side].type == lbm::FaceType::wall; };
      if (domain.periodic[axis] || !isWall(0) || !isWall(1)) return {};
    }
    std::vector<lbm::OpenEnd> open;
    for (std::size_t index = 0; index < ends_.size(); ++index) {
      const VesselEnd& end = ends_[index];
      if (isOpen_[index]) open.push_back({end.center, end.normal * end.area * domain.depth()});
    }
    return open;
  }

  void add(const std::string& name, const Setting& entry, const lbm::Opening& opening, double area) {
    if (std::ranges::count(openings_.references, name, &OpeningReference::name) > 0)
      entry.refuse(fmt::format("gives a second opening the name {}; rename one", detail::inQuotes(name)));
    const detail::Domain& domain = site_->domain;
    const double diameter = domain.dimensions == 2 ? area / domain.depth() : 2 * std::sqrt(area / std::numbers::pi);
    openings_.disks.push_back(opening);
    openings_.references.push_back({name, entry, area, diameter});
  }

  lbm::Opening diskOn(std::size_t index, const Setting& entry) const {
    const VesselEnd& end = ends_[index];
    const double spacing = finestSpacing(*site_);
    if (end.radius < spacing) {
      entry.refuse(
          fmt::format(R"(opens {}, which needs a "domain.spacing" of at most {:.3g} m, and better a quarter of that)",
                      endText(ends_, index, site_->domain), end.radius));
    }
    return {.center = end.center, .normal = end.normal, .radius = end.radius + spacing / 2};
  }

  bool hasDisk(const VesselEnd& end) const {
    return std::ranges::any_of(openings_.disks, [&](const lbm::Opening& opening) {
      return magnitude(opening.center - end.center) < end.radius + opening.radius &&
             dot(opening.normal, end.normal) > 0.5;
    });
  }

  void open(std::size_t index, const std::string& name, const Setting& entry, const lbm::Opening& opening) {
    isOpen_[index] = true;
    add(name, entry, opening, ends_[index].area * site_->domain.depth());
    log_->info(fmt::format("opening {}: {}", detail::inQuotes(name), endText(ends_, index, site_->domain)));
  }

  const OpeningSite* site_;
  const HeatSettings* heat_;
  const Log* log_;
  Openings openings_;
  std::vector<VesselEnd> ends_;
  std::vector<bool> isOpen_;
};

}  // namespace

Openings readOpenings(const Setting& list, const OpeningSite& site, const HeatSettings& heat, const Log& log) {
  const std::vector<Setting> entries = list.namedEntries(
      withScalarKeys({"name", "disk", "end", "near", "flow_rate", "profile", "pressure", "windkessel", "temperature"},
                     heat.scalarTables, ScalarKeys::value));
  for (const Setting& entry : entries)
    entry["windkessel"].allowOnly({"proximal_resistance", "distal_resistance", "compliance", "initial_pressure"});
  OpeningList openings(site, heat, log);
  const std::vector<std::vector<std::size_t>> assigned = assignEnds(entries, openings.ends(), site.domain);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (assigned[i].empty()) {
      openings.addDisk(entries[i]);
    } else {
      openings.addOnEnds(entries[i], assigned[i]);
    }
  }
  const auto usesEnds = std::ranges::find_if(entries, [](const Setting& entry) { return !entry["disk"].exists(); });
  if (usesEnds != entries.end()) openings.openRest(*usesEnds);
  return openings.result();
}

}  // namespace coppice::flow
