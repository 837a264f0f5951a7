#pragma once

#include <string>

#include "coppice/field/forest_field.hpp"

namespace coppice::lbm {

/// A flow as fields on its device, for sweeps, in the problem's units. Each is made when it is first asked for, which
/// is collective, and from then on follows each step, regrid and restart.
class FlowFields {
 public:
  using Field = ForestField<float>;

  virtual ~FlowFields() = default;

  // These are for reading. They have one ghost layer, which holds the conditions of the domain's faces, and they are
  // zero in solids.
  /// Three components, in 2-D too.
  virtual Field velocity() = 0;
  virtual Field pressure() = 0;
  /// 1 in the fluid, and 0 in solids and beyond walls.
  virtual Field fluid() = 0;
  /// "temperature", or one of the problem's `scalars`.
  virtual Field scalar(const std::string& name) = 0;

  // These are for writing. They start at zero, keep their values, and add to what the problem says.
  /// A force per mass, with three components.
  virtual Field acceleration() = 0;
  /// Kinematic.
  virtual Field viscosity() = 0;
  /// The fluid gains the acceleration −drag × velocity.
  virtual Field drag() = 0;
  /// What a scalar gains in unit time.
  virtual Field source(const std::string& scalar) = 0;

  /// Hands what has been written to the flow, as its next step would. The velocity holds half a step of the
  /// acceleration, so this comes before a checkpoint. Collective.
  virtual void update() = 0;
  /// Whether any field for writing has been asked for.
  virtual bool hasInputs() const = 0;
  /// Refuses further ones from now on, which a restart would not know of. An app's run does that.
  virtual void closeInputs() = 0;
};

}  // namespace coppice::lbm
