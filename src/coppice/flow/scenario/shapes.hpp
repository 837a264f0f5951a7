#pragma once

#include <memory>
#include <string>
#include <vector>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/error.hpp"
#include "coppice/core/log.hpp"
#include "coppice/flow/scenario/meshes.hpp"
#include "coppice/geometry/shape.hpp"

// The keys of a [[body]] or a [[zone]] that say where it is.
namespace coppice::flow {

/// The entries of a list, with a name, a shape, a placement and `ownKeys`. Their keys are checked.
std::vector<detail::Setting> shapeEntries(const detail::Setting& list, const detail::Words& ownKeys);

std::vector<detail::Setting> bodyEntries(const detail::Setting& list, const detail::Setting& scalars);

/// The one of an entry's keys that holds its shape.
detail::Setting shapeKeyOf(const detail::Setting& entry);

bool isHollow(const detail::Setting& entry);

/// For a body that crosses a periodic face.
bool mayWrap(const detail::Setting& entry, bool byDefault = true);

/// The periodic axes along which a body has ends, and reaches beyond the domain.
std::vector<int> crossedAxes(const BoundingBox& bounds, const detail::Domain& domain);

/// Those that a shape other than a volume implies.
int dimensionsOf(const detail::Setting& entry);

/// A mesh is 3-D even in a 2-D run, and may be turned and moved to choose the section.
Placement readPlacement(const detail::Setting& entry, bool isMesh, int dimensions);

/// Placed by the entry's `scale`, `rotate` and `translate`. With no surroundings, as when the shape is to set the
/// domain, a 2-D box serves only for its bounds.
std::shared_ptr<const Shape> readShape(const detail::Setting& entry, const Surroundings* around, const Log& log);

/// Gives the errors of `load` the place of `key`.
template <class Load>
auto loadFor(const detail::Setting& key, const Load& load) {
  try {
    return load();
  } catch (const InputError& error) {
    key.refuse(std::string("cannot be used: ") + error.what());
  }
}

}  // namespace coppice::flow
