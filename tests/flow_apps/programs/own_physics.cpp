// Flow apps for the tests. The scenario's "app.physics" chooses one.
#include <array>
#include <map>

#include "coppice/flow/flow_app.hpp"

using namespace coppice;

struct Stir {
  COPPICE_KERNEL Point operator()(Neighbourhood<float> velocity) const {
    return {-0.1 * velocity[1], 0.1 * velocity[0], 0};
  }
};

/// offset + factor × the first component.
struct Linear {
  double offset, factor;
  COPPICE_KERNEL float operator()(Neighbourhood<float> values) const {
    return static_cast<float>(offset + factor * values());
  }
};

struct Push {
  double acceleration;
  COPPICE_KERNEL Point operator()(Neighbourhood<float> fluid) const { return {acceleration * fluid(), 0, 0}; }
};

/// Central differences along y, which reach into the ghosts.
struct Slope {
  double spacing;
  COPPICE_KERNEL float operator()(Neighbourhood<float> values) const {
    return static_cast<float>((values(0, 1) - values(0, -1)) / (2 * spacing));
  }
};

/// Upwind transport and some diffusion of a dye, which pushes the fluid along y.
struct Dye {
  double courant, lift;
  COPPICE_KERNEL void operator()(Neighbourhood<double> c, Neighbourhood<float> u, Result<double> next,
                                 Result<float> acceleration) const {
    const double alongX = u[0] > 0 ? c() - c(-1, 0) : c(1, 0) - c();
    const double alongY = u[1] > 0 ? c() - c(0, -1) : c(0, 1) - c();
    const double around = c(-1, 0) + c(1, 0) + c(0, -1) + c(0, 1) - 4 * c();
    next = c() - courant * (u[0] * alongX + u[1] * alongY) + 0.02 * around;
    acceleration[0] = acceleration[2] = 0;
    acceleration[1] = static_cast<float>(lift * c());
  }
};

namespace {

double amountOf(const FlowApp& app) { return app.scenario().get<double>("app.amount"); }

/// It does not call `run`.
void stirring(FlowApp& app) {
  Sweep stir(reads(app.velocity()), writes(app.acceleration()), Stir{});
  app.beforeStep([&] { stir(); });
}

void fill(FlowApp& app, const FlowApp::Field& field) {
  Sweep(reads(app.fluid()), writes(field), Linear{amountOf(app), 0})();
}

void pushing(FlowApp& app) {
  Sweep push(reads(app.fluid()), writes(app.acceleration()), Push{amountOf(app)});
  const double start = app.scenario().get("app.start", 0.0);
  app.beforeStep([&] {
    if (app.time() >= start) push();
  });
  app.run();
}

void decaying(FlowApp& app) {
  Sweep decay(reads(app.scalar("smoke")), writes(app.source("smoke")), Linear{0, -amountOf(app)});
  app.beforeStep([&] { decay(); });
  app.run();
}

void slopes(FlowApp& app) {
  const auto result = app.addField<float>("slope");
  const std::string of = app.scenario().getChoice("app.of", {"velocity", "pressure", "temperature"});
  const FlowApp::Field values = of == "velocity" ? app.velocity() : of == "pressure" ? app.pressure() : app.scalar(of);
  Sweep measure(reads(values), writes(result), PerLevel([&](int level) { return Slope{app.spacing(level)}; }));
  app.afterStep([&] { measure(); });
  app.addSummaryEntry("least", [&] { return reduce(Min{}, result); });
  app.addSummaryEntry("most", [&] { return reduce(Max{}, result); });
  app.addSummaryEntry("top", [&] { return reduce(Max{}, values); });
}

void dyeing(FlowApp& app) {
  const auto dye = app.addField<double>("dye", {.ghostLayers = GhostLayers::planar(1)});
  const double lift = amountOf(app);
  Sweep carry(reads(dye, app.velocity()), writes(dye, app.acceleration()),
              PerLevel([&](int level) { return Dye{app.timeStep() / app.spacing(level), lift}; }));
  std::array<double, 1> calls{};
  app.addState("calls", calls);
  const auto step = [&] {
    carry();
    ++calls[0];
  };
  app.scenario().get("app.after", false) ? app.afterStep(step) : app.beforeStep(step);
  app.addHistoryColumn("calls", [&] { return calls[0]; });
  app.run();
}

void fillingTooLate(FlowApp& app) {
  const FlowApp::Field drag = app.drag();
  app.beforeStep([] {});
  fill(app, drag);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void(FlowApp&)>> apps{
      {"stir", stirring},
      {"drag", [](FlowApp& app) { fill(app, app.drag()); }},
      {"viscosity", [](FlowApp& app) { fill(app, app.viscosity()); }},
      {"push", pushing},
      {"decay", decaying},
      {"slopes", slopes},
      {"dye", dyeing},
      {"late", fillingTooLate}};
  return runFlowApp(argc, argv, [&](FlowApp& app) { apps.at(app.scenario().get<std::string>("app.physics"))(app); });
}
