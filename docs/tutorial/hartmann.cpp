#include <cmath>

#include "coppice/flow/flow_app.hpp"

using namespace coppice;

struct Induction {
  double h, dt, applied, diffusivity;
  COPPICE_KERNEL void operator()(Neighbourhood<double> a, Neighbourhood<float> u, Result<double> next,
                                 Result<float> force) const {
    const double bx = (a(0, 1) - a(0, -1)) / (2 * h);
    const double by = applied - (a(1, 0) - a(-1, 0)) / (2 * h);
    const double current = (4 * a() - a(1, 0) - a(-1, 0) - a(0, 1) - a(0, -1)) / (h * h);
    next = a() + dt * (u[0] * by - u[1] * bx - diffusivity * current);
    force[0] = static_cast<float>(-current * by);
    force[1] = static_cast<float>(current * bx);
    force[2] = 0;
  }
};

int main(int argc, char** argv) {
  return runFlowApp(argc, argv, [](FlowApp& app) {
    if (app.dimensions() != 2) app.scenario().refuse("domain.max", "must hold two numbers");
    const double applied = app.scenario().getPositive("magnet.alfven_speed");
    const double diffusivity = app.scenario().getPositive("magnet.diffusivity");
    app.limitTimeStep(0.2 * std::pow(app.spacing(app.finestLevel()), 2) / diffusivity);
    app.limitTimeStep(0.5 * diffusivity / (applied * applied));

    auto potential = app.addField<double>("potential", {.ghostLayers = GhostLayers::planar(1)});
    const PerLevel kernel(
        [&](int level) { return Induction{app.spacing(level), app.timeStep(), applied, diffusivity}; });
    Sweep induce(reads(potential, app.velocity()), writes(potential, app.acceleration()), kernel);
    app.beforeStep([&] { induce(); });
    app.addHistoryColumn("top_potential", [&] { return reduce(Max{}, potential); });
    app.run();
  });
}
