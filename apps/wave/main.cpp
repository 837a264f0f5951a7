// The wave equation, ∂²u/∂t² = c² ∇²u, in eighth-order differences with leapfrog steps.
#include <array>
#include <cmath>

#include "coppice/coppice.hpp"

namespace {

using namespace coppice;

constexpr int radius = 4;

/// Of the second derivative, for the two cells at a distance of 1 to `radius`.
constexpr double weightAt(int distance) { return std::array{8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560}[distance - 1]; }

/// Leaves the velocity half a step behind the displacement.
template <int Dimensions>
struct Leapfrog {
  double stiffness;  ///< c² over the square of the spacing.
  double timeStep;
  double kickTime;  ///< How far the velocity advances.

  COPPICE_KERNEL void operator()(Neighbourhood<double> u, Neighbourhood<double> velocity, Result<double> nextU,
                                 Result<double> nextVelocity) const {
    double laplacian = 0;
    COPPICE_UNROLL
    for (int d = radius; d > 0; --d) {
      double sum = u(-d, 0) + u(d, 0) + u(0, -d) + u(0, d);
      if constexpr (Dimensions == 3) sum += u(0, 0, -d) + u(0, 0, d);
      laplacian += weightAt(d) * (sum - 2 * Dimensions * u());
    }
    const double kicked = velocity() + kickTime * stiffness * laplacian;
    nextVelocity = kicked;
    nextU = u() + timeStep * kicked;
  }
};

/// The Courant number C at which the steps blur no wave that the grid would carry. Over n cells, a wave of θ radians a
/// cell falls behind by n θ⁹ / 6300 through the differences, and runs ahead by n θ³ C² / 24 through the steps.
double accurateCourantNumber(double cellsTravelled) {
  constexpr double phaseError = 0.1;
  const double shortestWave = std::pow(6300 * phaseError / cellsTravelled, 1.0 / 9);
  return std::sqrt(24 * phaseError / (cellsTravelled * std::pow(shortestWave, 3)));
}

template <int Dimensions>
void simulate(App& app) {
  const double cellsPerSecond = app.scenario().getPositive("wave.speed") / app.grid().spacing;
  const double stiffness = cellsPerSecond * cellsPerSecond;
  // The shortest wave changes sign from cell to cell, so only odd distances act on it.
  const double highestFrequency = std::sqrt(stiffness * Dimensions * 4 * (weightAt(1) + weightAt(3)));
  const double timeStep = app.readTimeStep(2 / highestFrequency, [&](double duration) {
    return accurateCourantNumber(cellsPerSecond * duration) / cellsPerSecond;
  });

  const GhostLayers layers = Dimensions == 2 ? GhostLayers::planar(radius) : radius;
  const auto displacement = app.addField<double>("displacement", {.ghostLayers = layers});
  const auto velocity = app.addField<double>("velocity");
  Sweep leapfrog(reads(displacement, velocity), writes(displacement, velocity),
                 Leapfrog<Dimensions>{.stiffness = stiffness, .timeStep = timeStep, .kickTime = timeStep});
  app.run([&] {
    leapfrog.kernel().kickTime = app.stepsDone() == 0 ? timeStep / 2 : timeStep;
    leapfrog();
  });
}

}  // namespace

int main(int argc, char** argv) {
  return runApp(argc, argv, [](App& app) { app.dimensions() == 2 ? simulate<2>(app) : simulate<3>(app); });
}
