#pragma once

#include <span>

// How far a flow still is from its steady state, judged by its changes so far. Times are in steps.
namespace coppice::flow {

/// How much a state has changed, relative to its size, over a window of steps.
struct Change {
  double from = 0;
  double until = 0;
  double size = 0;
};

/// The change that is still to come after consecutive windows, if they go on decaying as the last four did, and no
/// faster than in `settlingSteps`. Changes below `noise` tell nothing of that rate. Infinite with too few windows.
double changeToCome(std::span<const Change> changes, double settlingSteps, double noise);

/// Whether a signal moves farther from one sample to the next than it did before, and by more than `noise`.
bool gathersPace(std::span<const double> samples, double noise);

}  // namespace coppice::flow
