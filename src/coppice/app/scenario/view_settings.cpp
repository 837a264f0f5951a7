#include "coppice/app/scenario/view_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coppice/app/scenario/output_settings.hpp"
#include "coppice/app/scenario/region_settings.hpp"

namespace coppice::detail {
namespace {

Words namesOf(const std::vector<ViewOffer::Field>& fields) {
  Words names;
  for (const ViewOffer::Field& field : fields) names.push_back(field.name);
  return names;
}

void refuseAny(const Setting& table, const Words& keys, const std::string& statement) {
  for (const std::string& key : keys) {
    if (table[key].exists()) table[key].refuse(statement);
  }
}

CellSelection readSelection(const Setting& table, const Domain& domain) {
  constexpr std::int64_t longestStride = 1 << 20;
  std::optional<int> normal;
  if (table["axis"].exists()) normal = table["axis"].axis(domain.dimensions);
  if (!normal) refuseAny(table, {"position"}, R"(has no effect without "axis")");
  CellSelection selection;
  if (normal || table["box"].exists()) selection.box = readRegion(table, domain, normal);
  if (table["stride"].exists()) selection.stride = table["stride"].integer(1, longestStride);
  return selection;
}

ExtractSettings readExtract(const Setting& entry, const Domain& domain, const ViewOffer& offer, double timeStep) {
  const Words fields =
      readFieldNames(entry["fields"], {.offered = namesOf(offer.fields), .byDefault = offer.byDefault});
  if (fields.empty()) entry["fields"].refuse("must name a field");
  return {fileNamePart(entry["name"]), fields, readSelection(entry, domain), readSchedule(entry, timeStep)};
}

/// The components of a vector go by their axes, and those of any field by their numbers.
void readComponent(const Setting& key, const ViewOffer::Field& field, PictureSettings& picture) {
  picture.label = field.name;
  if (field.components == 1) {
    if (key.exists()) key.refuse(fmt::format("has no effect, as {} has only one", inQuotes(field.name)));
    return;
  }
  Words words{"x", "y", "z"};
  words.resize(field.components <= 3 ? field.components : 0);
  words.emplace_back("magnitude");
  key.orElse(field.shownComponent ? words.at(*field.shownComponent) : words.back());
  if (std::holds_alternative<std::string>(key.value().scalar)) {
    const std::string word = key.choice(words);
    if (word != words.back()) picture.component = word.front() - 'x';
    picture.label += " " + word;
  } else {
    picture.component = static_cast<int>(key.integer(0, field.components - 1));
    picture.label += fmt::format(" {}", *picture.component);
  }
}

void readColouring(const Setting& entry, std::vector<ViewOffer::Field> fields, PictureSettings& picture) {
  if (std::ranges::count(fields, levelField, &ViewOffer::Field::name) == 0) fields.push_back({levelField});
  picture.field = entry["field"].orElse(fields.front().name).choice(namesOf(fields));
  const ViewOffer::Field& field = *std::ranges::find(fields, picture.field, &ViewOffer::Field::name);
  readComponent(entry["component"], field, picture);
  if (!field.unit.empty()) picture.label += fmt::format(" ({})", field.unit);

  const Setting key = entry["range"];
  if (!key.exists()) return;
  const std::vector<Setting> ends = key.items();
  if (ends.size() == 2) picture.range = Range{ends[0].number(), ends[1].number()};
  // Ends that differ by round-off alone would give all ticks one label.
  const auto [low, high] = picture.range.value_or(Range{0, 0});
  if (high - low <= std::max(1e-12 * std::abs(high), 1 / Setting::largestNumber)) {
    key.refuse("must be the colour scale's lower and upper end, as in [0, 1], not " + key.shown());
  }
}

void readSlice(const Setting& entry, const Domain& domain, PictureSettings& picture) {
  refuseAny(entry, {"threshold", "view", "up"}, R"(has no effect without type = "vortices")");
  if (domain.dimensions == 2) {
    refuseAny(entry, {"axis", "position"}, "has no effect in a 2-D run, whose pictures show its one plane");
    picture.box = readRegion(entry, domain, std::nullopt);
    return;
  }
  picture.normal = entry["axis"].orElse(std::string(1, "xyz"[domain.viewingAxis()])).axis(3);
  picture.box = readRegion(entry, domain, picture.normal);
}

void readVortices(const Setting& entry, const Domain& domain, const ViewOffer& offer, PictureSettings& picture) {
  if (!offer.vortices) {
    entry["type"].refuse(R"(cannot be "vortices", which needs a 3-D flow; use "slice")");
  }
  refuseAny(entry, {"axis", "position"}, R"(has no effect without type = "slice")");
  const auto& [box, threshold] = *offer.vortices;
  entry["box"].orElse(Value::table({{"min", Value::vector(box.min)}, {"max", Value::vector(box.max)}}));
  picture.box = readRegion(entry, domain, std::nullopt);
  if (threshold) entry["threshold"].orElse(*threshold);

  const int up = entry["up"].orElse("z").axis(3);
  // From upstream and from above, with x running to the right.
  const std::array<Point, 3> usual{{{0.55, -0.45, 1}, {-0.45, 0.55, 1}, {-0.45, -1, 0.55}}};
  const Point from = entry["view"].orElse(Value::vector(usual.at(up))).point(3);
  if (dot(from, from) < 1e-60)
    entry["view"].refuse("is the direction in which the viewer stands, so it cannot be zero");
  picture.vortices = {entry["threshold"].positive(), from, up};
}

PictureSettings readPicture(const Setting& entry, const Domain& domain, const ViewOffer& offer, double timeStep) {
  PictureSettings picture{.name = fileNamePart(entry["name"]), .schedule = readSchedule(entry, timeStep)};
  if (entry["type"].orElse("slice").choice({"slice", "vortices"}) == "slice") {
    readSlice(entry, domain, picture);
  } else {
    readVortices(entry, domain, offer, picture);
  }
  readColouring(entry, offer.fields, picture);
  if (entry["bodies"].exists()) picture.showsBodies = entry["bodies"].flag();
  return picture;
}

}  // namespace

Words ViewSettings::fields() const {
  Words names;
  for (const ExtractSettings& extract : extracts)
    names.insert(names.end(), extract.fields.begin(), extract.fields.end());
  for (const PictureSettings& picture : pictures) names.push_back(picture.field);
  return names;
}

ViewSettings readViews(const Setting& scenario, const Domain& domain, const ViewOffer& offer, double timeStep) {
  ViewSettings views{.selection = readSelection(scenario["output"], domain)};
  for (const Setting& entry : scenario["extract"].namedEntries(
           {"name", "fields", "box", "axis", "position", "stride", "every", "every_steps"})) {
    views.extracts.push_back(readExtract(entry, domain, offer, timeStep));
  }
  for (const Setting& entry :
       scenario["picture"].namedEntries({"name", "type", "field", "component", "range", "box", "axis", "position",
                                         "threshold", "view", "up", "bodies", "every", "every_steps"})) {
    views.pictures.push_back(readPicture(entry, domain, offer, timeStep));
  }
  return views;
}

}  // namespace coppice::detail
