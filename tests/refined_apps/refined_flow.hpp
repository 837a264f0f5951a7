#pragma once

#include "runner/app_runner.hpp"

namespace coppice::test {

/// A fine patch travels along a channel, from x = 1 to x = 3 in 40 steps, past a post that has fine cells of its own.
inline constexpr const char* travellingPatch = R"(
[domain]
max = [4, 1.5]
spacing = 0.0625
block = [8, 8]
[fluid]
viscosity = 0.02
velocity = [1, 0]
[method]
time_step = 0.0025
[boundary]
x_min = { type = "velocity", velocity = [1, 0] }
x_max = { type = "outflow" }
[[body]]
name = "post"
cylinder = { center = [0.7, 0.7], radius = 0.15 }
across_levels = true
[[refine]]
name = "skin"
level = 1
near = "post"
distance = 0.05
[[refine]]
name = "patch"
level = 2
where = "0.1^2 - (x - 1 - 20 * t)^2 - (y - 0.75)^2"
every_steps = 4
[[probe]]
name = "line"
points = [[2.8828125, 0.7578125], [1.1, 0.8]]
every_steps = 5
[run]
steps = 40
average_from = 0.01
[output]
every_steps = 20
history_every = 0.01
fields = ["velocity", "pressure", "vorticity", "average_velocity", "solid"]
)";

class RefinedFlow : public AppTest {
 protected:
  RefinedFlow() : AppTest("coppice-flow") {}
};

}  // namespace coppice::test
