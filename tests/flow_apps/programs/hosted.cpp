// Plain apps for the tests: one with a flow in it, and one with a method of its own. "app.host" chooses.
#include <optional>

#include "coppice/coppice.hpp"
#include "coppice/geometry/primitives.hpp"
#include "coppice/lbm/flow.hpp"

using namespace coppice;

/// Adds the distance that the fluid covers along x, and brakes it by that.
struct Tally {
  COPPICE_KERNEL void operator()(Neighbourhood<double> way, Neighbourhood<float> velocity, Result<double> next,
                                 Result<float> drag) const {
    next = way() + velocity[0];
    drag = static_cast<float>(0.01 * way() * way());
  }
};

struct Halve {
  COPPICE_KERNEL double operator()(Neighbourhood<double> u) const { return (u() + 1) / 2; }
};

namespace {

void hostFlow(App& app, bool onOwnForest) {
  const auto way = app.addField<double>("way");
  lbm::FlowProblem problem{.grid = app.grid(), .periodic = {true, true, true}, .viscosity = 0.05};
  problem.acceleration = {1e-4, 0, 0};
  // It fills the corner that `--check` keeps.
  problem.bodies.push_back({std::make_shared<Box>(BoundingBox{{-1, -1, -9}, {17, 17, 9}})});
  const Forest forest = onOwnForest ? lbm::planFlow(problem, app.communicator(), {8, 8, 1}).forest : app.forest();
  std::optional<lbm::Flow> first(std::in_place, problem, forest, app.device());
  lbm::Flow flow = std::move(*first);
  first.reset();
  app.addSummaryEntry("speed", [&] { return flow.totals().meanVelocity.x; });
  if (onOwnForest) return app.run([&] { flow.step(); });
  Sweep tally(reads(way, flow.fields().velocity()), writes(way, flow.fields().drag()), Tally{});
  app.run([&] {
    flow.step();
    tally();
  });
}

/// After n steps its field is 1 − 2⁻ⁿ.
class Approach final : public NumericalMethod {
 public:
  explicit Approach(const App& app) : values_(app.forest(), app.device()), halve_(values_, Halve{}) {}

  const Forest& forest() const override { return values_.forest(); }
  void step() override { halve_(); }
  void registerState(StateRegistry& state) override { state.add(values_.cellData("values")); }
  Names fieldNames() const override { return {"share"}; }
  CellData field(const std::string& name) override { return values_.cellData(name); }
  Names historyColumns() const override { return {"most"}; }
  std::vector<double> historyRow() override { return {reduce(Max{}, values_)}; }
  Entries summary() override { return {{"least", reduce(Min{}, values_)}}; }

 private:
  ForestField<double> values_;
  Sweep<Halve, std::tuple<double>, std::tuple<double>> halve_;
};

}  // namespace

int main(int argc, char** argv) {
  return runApp(argc, argv, [](App& app) {
    const std::string host = app.scenario().getChoice("app.host", {"flow", "planned_flow", "method"});
    if (host != "method") return hostFlow(app, host == "planned_flow");
    Approach method(app);
    app.addHistoryColumn("clock", [&] { return app.time(); });
    app.run(method);
  });
}
