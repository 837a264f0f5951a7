#pragma once

#include <memory>
#include <optional>
#include <string>

#include "coppice/app/scenario/domain.hpp"
#include "coppice/app/scenario/setting.hpp"
#include "coppice/core/log.hpp"
#include "coppice/geometry/placement.hpp"
#include "coppice/geometry/shape.hpp"

namespace coppice::flow {

/// A mesh or a volume that was read to set the domain, so that it is not read again.
struct FramingBody {
  std::string name;
  std::shared_ptr<const Shape> shape;
};

struct Frame {
  detail::Domain domain;
  FramingBody body;
  std::optional<Placement> turn;  ///< Of all bodies, by a tunnel.
};

/// These two read the table [domain] as it was typed.
bool isPeriodicAlong(const detail::Setting& table, int axis);
BoundingBox givenBounds(const detail::Setting& table, int dimensions);

/// From [domain], whose extent and spacing a [[body]] may set.
Frame readFrame(const detail::Setting& scenario, const std::optional<Placement>& turn, const Log& log);

}  // namespace coppice::flow
