#include "coppice/flow/scenario/framing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coppice/core/detail/lower_case.hpp"
#include "coppice/flow/scenario/shapes.hpp"
#include "coppice/flow/scenario/volumes.hpp"

namespace coppice::flow {
namespace {

using detail::faceKeys;
using detail::Setting;
using detail::Value;
using detail::Words;

/// A face that the scenario says nothing of: a wall at rest.
bool isUnnamedFace(const Setting& scenario, int face) {
  return !isPeriodicAlong(scenario["domain"], face / 2) && !scenario["boundary"][faceKeys.at(face)].exists();
}

int givenDimensions(const Setting& table) { return table["max"].value().items.size() == 2 ? 2 : 3; }

/// Fills in the extent if [domain] leaves it out. `framed` is `bounds` with any margin.
void frameExtent(const Setting& table, const BoundingBox& bounds, const BoundingBox& framed, int dimensions) {
  if (table["max"].exists()) return;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (!std::isfinite(bounds.max[axis])) table["max"].refuse("is missing, and a cylinder has no ends to set it");
  }
  table["min"].orElse(Value::vector(framed.min, dimensions));
  table["max"].orElse(Value::vector(framed.max, dimensions), Value::vector(bounds.max, dimensions));
}

/// Leaves room behind the ends of a vessel that lie in its bounding box's faces, so that openings lie in the domain.
BoundingBox withRoomForOpenings(const Shape& shape, const Setting& scenario) {
  const BoundingBox bounds = shape.bounds();
  const auto* const mesh = dynamic_cast<const MeshShape*>(&shape);
  const Setting spacingKey = scenario["domain"]["spacing"];
  if (mesh == nullptr || !scenario["opening"].exists() || !spacingKey.exists() ||
      scenario["domain"]["cells"].exists()) {
    return bounds;
  }
  const double spacing = spacingKey.positive();
  BoundingBox framed = bounds;
  for (const VesselEnd& end : mesh->vesselEnds()) {
    for (int axis = 0; axis < 3; ++axis) {
      if (end.center[axis] < bounds.min[axis] + spacing && isUnnamedFace(scenario, 2 * axis)) {
        framed.min[axis] = bounds.min[axis] - 2 * spacing;
      }
      if (end.center[axis] > bounds.max[axis] - spacing && isUnnamedFace(scenario, 2 * axis + 1)) {
        framed.max[axis] = bounds.max[axis] + 2 * spacing;
      }
    }
  }
  return framed;
}

/// Of a length that [domain] gives, in lengths of the sample: 1 or 2 if it is within half a voxel of that.
double periodsOfSample(const Setting& table, const Volume& volume, int axis, int imageAxis) {
  if (!table["max"].exists()) return 1;
  const BoundingBox given = givenBounds(table, volume.dimensions);
  const double ratio = (given.max[axis] - given.min[axis]) / volume.length(imageAxis);
  const bool isWhole = std::abs(ratio - std::round(ratio)) * volume.length(imageAxis) < volume.edge() / 2;
  return isWhole ? std::round(ratio) : ratio;
}

/// The image's axes along which the sample would not meet its periodic image.
Value unmatchedAxes(const Setting& table, const Setting& voxels, const Volume& volume, const Log& log) {
  Value axes = Value::list();
  for (int axis = 0; axis < volume.dimensions; ++axis) {
    const std::optional<int> own = volume.axisAlong(axis);
    if (!own || *own >= volume.dimensions || !isPeriodicAlong(table, axis)) continue;
    const double periods = periodsOfSample(table, volume, axis, *own);
    if (periods < 1) {
      log.warning(
          voxels.about(fmt::format("is cropped by the domain along {}, which is periodic, so its pores may not "
                                   "meet there; crop the file, or drive it by the pressures of two faces",
                                   "xyz"[axis])));
    }
    if ((periods == 1 || periods == 2) && volume.facesMismatch(*own))
      axes.items.emplace_back(std::string(1, "xyz"[*own]));
  }
  return axes;
}

/// Fills in `mirror`, and doubles the extent and the cells that [domain] gives for the sample alone.
void chooseMirror(const Setting& table, const Setting& voxels, const Volume& volume, const Log& log) {
  if (voxels["mirror"].exists()) return;
  voxels["mirror"].orElse(unmatchedAxes(table, voxels, volume, log));
  const int dimensions = volume.dimensions;
  const std::array<bool, 3> mirror = readMirror(voxels, dimensions);
  for (int axis = 0; axis < dimensions; ++axis) {
    const std::optional<int> own = volume.axisAlong(axis);
    if (!own || !mirror.at(*own)) continue;
    log.info("note: " +
             voxels.about(fmt::format("has faces that do not match along {}, so it is followed by its mirror "
                                      "image; mirror = [] takes it as it is",
                                      "xyz"[axis])));
    if (periodsOfSample(table, volume, axis, *own) != 1) continue;
    if (table["max"].exists()) {
      BoundingBox given = givenBounds(table, dimensions);
      given.max[axis] += given.max[axis] - given.min[axis];
      table["max"].replace(Value::vector(given.max, dimensions));
    }
    if (table["cells"].exists()) {
      Cell cells = table["cells"].counts(dimensions);
      cells[axis] *= 2;
      table["cells"].replace(Value::vector(cells, dimensions));
    }
  }
}

Words upperFaces(int dimensions) {
  Words faces;
  for (int axis = 0; axis < dimensions; ++axis) faces.emplace_back(faceKeys.at(2 * axis + 1));
  return faces;
}

std::shared_ptr<const Shape> frameByVolume(const Setting& table, const Setting& entry, const Log& log) {
  std::optional<detail::Domain> given;
  if (table["max"].exists() && (table["spacing"].exists() || table["cells"].exists())) {
    given = detail::readDomain(table, Log(Log::Level::error), upperFaces(givenDimensions(table)));
  }
  Volume volume = readVolume(entry, given ? &*given : nullptr, log);
  const int dimensions = volume.dimensions;
  if (!table["cells"].exists()) table["spacing"].orElse(volume.edge());
  chooseMirror(table, entry["voxels"], volume, log);
  std::shared_ptr<const Shape> shape = shapeOf(std::move(volume), entry["voxels"]);
  frameExtent(table, shape->bounds(), shape->bounds(), dimensions);
  return shape;
}

/// Those that lie in the solid around a hollow body, or behind its openings. Any other bounds the fluid.
Words facesBeyond(const BoundingBox& hollow, const Setting& scenario) {
  const int dimensions = givenDimensions(scenario["domain"]);
  const BoundingBox box = givenBounds(scenario["domain"], dimensions);
  Words faces;
  for (int face = 0; face < 2 * dimensions; ++face) {
    const int axis = face / 2;
    const double gap = face % 2 == 0 ? hollow.min[axis] - box.min[axis] : box.max[axis] - hollow.max[axis];
    const bool isBeyond = scenario["opening"].exists() || gap > -1e-6 * (box.max[axis] - box.min[axis]);
    if (isBeyond && isUnnamedFace(scenario, face)) faces.emplace_back(faceKeys.at(face));
  }
  return faces;
}

/// Inlets and outlets, but for two pressure faces, whose distance sets the drive.
Words openFaces(const Setting& scenario) {
  const auto typeOf = [&](int face) {
    const Setting type = scenario["boundary"][faceKeys.at(face)]["type"];
    return type.exists() ? detail::lowerCase(type.text()) : "wall";
  };
  Words faces;
  for (int face = 0; face < 2 * givenDimensions(scenario["domain"]); ++face) {
    const std::string type = typeOf(face);
    if (type != "wall" && type != "slip" && (type != "pressure" || typeOf(face ^ 1) != type)) {
      faces.emplace_back(faceKeys.at(face));
    }
  }
  return faces;
}

}  // namespace

bool isPeriodicAlong(const Setting& table, int axis) {
  return std::ranges::any_of(table["periodic"].items(), [&](const Setting& item) { return item.axis(3) == axis; });
}

BoundingBox givenBounds(const Setting& table, int dimensions) {
  return {table["min"].exists() ? table["min"].point(dimensions) : Point{}, table["max"].point(dimensions)};
}

Frame readFrame(const Setting& scenario, const std::optional<Placement>& turn, const Log& log) {
  const Setting table = scenario["domain"];
  detail::checkDomainKeys(table);
  const std::vector<Setting> entries = bodyEntries(scenario["body"], scenario["scalar"]);
  const bool hasExtent = table["max"].exists();
  const auto isVolume = [](const Setting& entry) { return shapeKeyOf(entry).key() == "voxels"; };
  const auto frame = std::ranges::find_if(
      entries, [&](const Setting& entry) { return isVolume(entry) || (!hasExtent && isHollow(entry)); });
  const auto hollow = std::ranges::find_if(entries, isHollow);
  FramingBody framing;
  Words movable;
  if (frame != entries.end() && isVolume(*frame)) {
    framing = {(*frame)["name"].text(), frameByVolume(table, *frame, log)};
    // In a given domain, the cells keep in step with the voxels.
    if (hasExtent) movable = upperFaces(givenDimensions(table));
  } else if (hollow == entries.end()) {
    movable = openFaces(scenario);
  } else if (const bool isMesh = (*hollow)["mesh"].exists();
             !hasExtent || givenDimensions(table) == dimensionsOf(*hollow)) {
    const std::shared_ptr<const Shape> shape = readShape(*hollow, nullptr, log);
    frameExtent(table, shape->bounds(), withRoomForOpenings(*shape, scenario), dimensionsOf(*hollow));
    if (isMesh) framing = {(*hollow)["name"].text(), shape};
    movable = facesBeyond(shape->bounds(), scenario);
  }
  return {detail::readDomain(table, log, movable), framing, turn};
}

}  // namespace coppice::flow
