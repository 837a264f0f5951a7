#include <cmath>

#include "runner/app_runner.hpp"

namespace coppice::test {
namespace {

class WaveStep : public AppTest {
 protected:
  WaveStep() : AppTest("coppice-wave") {}
};

/// By d'Alembert, a pulse that travels along a ring is back, and the same, after each lap.
TEST_F(WaveStep, KeepsAPulsesShapeOverManyLapsByDefault) {
  const std::string ring = R"toml(
domain = { max = [0.2, 3], spacing = 0.05, periodic = ["x", "y"] }
wave = { speed = 340 }
probe = [{ name = "line", from = [0.025, 0.025], to = [0.025, 2.975], count = 60 }]
output = { fields = [] }
[initial]
displacement = "exp(-((y - 1.5) / 0.25)^2)"
velocity = "340 * 2 * (y - 1.5) / 0.25^2 * exp(-((y - 1.5) / 0.25)^2)"
)toml";
  for (const std::string laps : {"1", "20"}) {
    const Columns line = runToEnd(ring, set({"run.time='" + laps + " * 3 / 340'"})).columns("probe_line.csv");
    const std::size_t rows = line.at("y").size();
    for (std::size_t row = rows - 60; row < rows; ++row) {
      EXPECT_NEAR(line.at("displacement")[row], std::exp(-std::pow((line.at("y")[row] - 1.5) / 0.25, 2)), 0.01);
    }
  }
}

}  // namespace
}  // namespace coppice::test
