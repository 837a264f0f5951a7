#include "coppice/app/scenario/refine_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "coppice/app/scenario/region_settings.hpp"
#include "coppice/app/scenario/schedule.hpp"

namespace coppice::detail {
namespace {

int readLevel(const Setting& key, const Domain& domain) {
  const int level = static_cast<int>(key.integer(1, Octrees::maxLevel));
  const auto fits = [&](int candidate) {
    Point cells = domain.grid.cells.as<double>();
    for (int axis = 0; axis < domain.dimensions; ++axis) cells[axis] *= 1 << candidate;
    return std::max({cells.x, cells.y, cells.z}) < 0x1p30 && product(cells) <= 0x1p56;
  };
  int finest = level;
  while (finest > 0 && !fits(finest)) --finest;
  if (finest < level) {
    key.refuse(fmt::format("has more cells than can be numbered; with {} on level 0, the finest level is {}",
                           domain.sizeText(domain.grid.cells), finest));
  }
  return level;
}

RefinedRegion readBox(const Setting& table, int level, const Domain& domain) {
  const int dimensions = domain.dimensions;
  const BoundingBox box = readBounds(table, dimensions);
  // A box that ends on a block's side must not spill over it by round-off.
  const double roundOff = 1e-9 * domain.grid.spacing;
  const auto overlaps = [box, dimensions, roundOff](const BoundingBox& other) {
    for (int axis = 0; axis < dimensions; ++axis) {
      if (box.min[axis] >= other.max[axis] - roundOff || box.max[axis] <= other.min[axis] + roundOff) return false;
    }
    return true;
  };
  if (!overlaps(domain.grid.bounds())) {
    table.refuse("lies outside the domain, which spans " + domain.text(domain.grid.bounds()));
  }
  return {level, overlaps};
}

RefinedRegion readNear(const Setting& entry, int level, const RefineOffer& offer) {
  const std::string name = entry["near"].text();
  Words names;
  for (const RefineOffer::Body& body : offer.bodies) {
    names.push_back(body.name);
    if (body.name != name) continue;
    return {level, [isNear = body.isNear, distance = entry["distance"].nonNegative()](const BoundingBox& box) {
              return isNear(box, distance);
            }};
  }
  entry["near"].refuse(fmt::format("= {} names no body or zone{}", inQuotes(name),
                                   names.empty() ? ", and the scenario has none" : suggestion(name, names)));
}

/// The samples of a box are among those of its halves, so a block that is split for one is not merged again.
bool isPositiveIn(const Formula<double>& formula, const BoundingBox& box, double time, int dimensions) {
  const int gaps = dimensions == 2 ? 16 : 8;
  const Point step = (box.max - box.min) * (1.0 / gaps);
  for (int z = 0; z <= (dimensions == 2 ? 0 : gaps); ++z) {
    for (int y = 0; y <= gaps; ++y) {
      for (int x = 0; x <= gaps; ++x) {
        const Point point{box.min.x + x * step.x, box.min.y + y * step.y, dimensions == 2 ? 0 : box.min.z + z * step.z};
        if (formula(point, time) > 0) return true;
      }
    }
  }
  return false;
}

RefineCriterion readCriterion(const Setting& entry, const Setting& key, int level, int dimensions,
                              const RefineOffer& offer) {
  using Kind = RefineCriterion::Kind;
  if (key.key() == "vorticity_above") return {.kind = Kind::vorticity, .level = level, .threshold = key.positive()};
  if (key.key() == "gradient_above") {
    const Words& fields = offer.gradientFields;
    if (fields.size() == 1) entry["field"].orElse(fields.front());
    if (!entry["field"].exists()) key.refuse(R"(needs a "field": )" + alternatives(fields));
    return {
        .kind = Kind::gradient, .level = level, .threshold = key.positive(), .field = entry["field"].choice(fields)};
  }
  return {.level = level, .function = [formula = key.formula(), dimensions](const BoundingBox& box, double time) {
            return isPositiveIn(formula, box, time, dimensions) ? 2.0 : 0.0;
          }};
}

/// One regrid heeds all criteria, so they share one interval.
std::int64_t readInterval(const std::vector<Setting>& adaptive) {
  constexpr std::int64_t byDefault = 20;
  std::optional<std::int64_t> steps;
  for (const Setting& entry : adaptive) {
    const Setting key = entry["every_steps"];
    if (!key.exists()) continue;
    const std::int64_t given = key.integer(1, maxSteps);
    if (steps.value_or(given) != given) {
      key.refuse(fmt::format("must be {}, as in the entry before: one regrid serves all criteria", steps.value_or(0)));
    }
    steps = given;
  }
  return steps ? *steps : adaptive.front()["every_steps"].orElse(byDefault).integer(1, maxSteps);
}

}  // namespace

RefineSettings readRefine(const Setting& list, const Domain& domain, const RefineOffer& offer) {
  Words kinds{"box", "near", "where"};
  if (offer.vorticity) kinds.emplace_back("vorticity_above");
  if (!offer.gradientFields.empty()) kinds.emplace_back("gradient_above");
  Words keys{"name", "level", "distance", "field", "every_steps"};
  keys.insert(keys.end(), kinds.begin(), kinds.end());

  RefineSettings settings;
  std::vector<Setting> adaptive;
  for (const Setting& entry : list.namedEntries(keys)) {
    const int level = readLevel(entry["level"], domain);
    settings.finestLevel = std::max(settings.finestLevel, level);
    const Setting key = entry.oneOf(kinds);
    const bool isFixed = key.key() == "box" || key.key() == "near";
    const auto refuseUnless = [&](bool applies, const std::string& name, const std::string& needed) {
      if (!applies && entry[name].exists()) entry[name].refuse("has no effect without " + needed);
    };
    refuseUnless(key.key() == "near", "distance", R"("near")");
    refuseUnless(key.key() == "gradient_above", "field", R"("gradient_above")");
    refuseUnless(!isFixed, "every_steps", "a criterion: " + alternatives({kinds.begin() + 2, kinds.end()}));
    if (isFixed) {
      settings.regions.push_back(key.key() == "box" ? readBox(key, level, domain) : readNear(entry, level, offer));
    } else {
      settings.criteria.push_back(readCriterion(entry, key, level, domain.dimensions, offer));
      adaptive.push_back(entry);
    }
  }
  if (settings.adapts()) settings.everySteps = readInterval(adaptive);
  if (settings.refines() && domain.dimensions == 3 && domain.grid.cells.z == 1) {
    list.refuse("cannot split a 3-D domain that is one cell deep; make it 2-D, with vectors of two numbers");
  }
  return settings;
}

Cell refinedBlockCells(const Domain& domain) {
  // Small blocks follow a region closely. A GPU wants rows of 32 cells, which pays once there are many.
  const double cells = product(domain.grid.cells.as<double>());
  if (domain.dimensions == 2) return cells < 0x1p18 ? Cell{16, 16, 1} : Cell{32, 32, 1};
  if (cells < 0x1p20) return {16, 16, 16};
  return cells < 0x1p24 ? Cell{32, 16, 16} : Cell{32, 32, 32};
}

}  // namespace coppice::detail
