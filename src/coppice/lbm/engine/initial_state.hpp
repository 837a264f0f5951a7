#pragma once

#include <vector>

#include <algorithm>
#include <mutex>
#include <span>
#include "coppice/device/detail/host_loop.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/physics/moments.hpp"

namespace coppice::lbm::detail {

/// The moments with which the cells of a box start. The stress follows from the velocity's gradient.
std::vector<Moments<double>> initialMoments(const FlowProblem& problem, const CellInterval& cells);

template <class T>
Moments<T> rounded(const Moments<double>& s) {
  Moments<T> result;
  for (int k = 0; k < momentCount; ++k) result[k] = static_cast<T>(s[k]);
  return result;
}

inline bool startsUniform(const FlowProblem& problem) {
  return !problem.initialVelocity.variesInSpace() && !problem.initialPressure.variesInSpace();
}

template <class T>
Moments<T> uniformStart(const FlowProblem& problem) {
  return rounded<T>(initialMoments(problem, CellInterval::ofSize({1, 1, 1})).front());
}

/// Calls `write(chunk, moments)` for each chunk of a rank's blocks, from one thread at a time.
template <class T, class Write>
void forEachStartingChunk(const FlowProblem& problem, const Tiling& tiling, const Write& write) {
  // Thick along each axis, as the gradient takes the formulas' values in a layer round each chunk.
  const std::vector<BlockChunk> chunks = localChunks(tiling, Cell{128, 32, 32});
  std::mutex writing;
  forEachTask(std::ssize(chunks), [&, problem](std::int64_t i) {
    const std::vector<Moments<double>> exact = initialMoments(problem, chunks[i].cells);
    std::vector<Moments<T>> values(exact.size());
    std::ranges::transform(exact, values.begin(), rounded<T>);
    const std::scoped_lock lock(writing);
    write(chunks[i], std::span<const Moments<T>>(values));
  });
}

}  // namespace coppice::lbm::detail
