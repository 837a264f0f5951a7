#pragma once

#include <limits>
#include <string>

#include "coppice/app/run/invocation.hpp"

namespace coppice::flow {

struct FlowCase;

/// The share by which the default time step lets pressure change the density.
inline constexpr double largestDefaultCompression = 0.01;

/// What ties a scenario's seconds to the lattice's steps.
struct Units {
  double timeStep = 1;
  double referenceVelocity = 0;   ///< 0 if nothing drives the flow.
  double largestSpeed = 0;        ///< An estimate, with that of jets.
  bool isReferenceGiven = false;  ///< By the user, so that the coefficients refer to it too.
  bool mayShortenStep = false;    ///< The time step is a default, which the run may give up for a shorter one.
  double machNumber = 0;          ///< On the lattice, of the reference velocity or any larger prescribed speed.
};

/// What a run has learnt from its earlier starts.
struct Attempt {
  static constexpr int most = 5;

  int number = 1;
  double longestStep = std::numeric_limits<double>::infinity();
  double speed = 0;       ///< The largest that the flow was heading for.
  bool isSturdy = false;  ///< It takes the cumulant collision, and a turbulence model where that may be needed.

  bool isFinal() const { return number == most; }
};

/// From [method], the length of the run, and what the case prescribes. Fills the defaults in.
Units chooseUnits(const detail::Invocation& invocation, const Attempt& attempt, const FlowCase& flowCase);

/// The assignment that gives a time step, for advice.
std::string stepSetting(const FlowCase& flowCase, double timeStep);

}  // namespace coppice::flow
