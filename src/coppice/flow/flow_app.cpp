#include "coppice/flow/flow_app.hpp"

#include <cmath>
#include <utility>

#include "coppice/flow/run/own_physics.hpp"
#include "coppice/flow/run/sweep.hpp"
#include "coppice/flow/scenario/tunnel.hpp"

namespace coppice {

FlowApp::FlowApp(flow::OwnPhysics& physics) : physics_(&physics), scenario_(physics.invocation().scenario) {}

const Communicator& FlowApp::communicator() const { return physics_->invocation().world; }

Device FlowApp::device() const { return physics_->invocation().resources.device; }

const Log& FlowApp::log() const { return physics_->invocation().log; }

const lbm::FlowProblem& FlowApp::problem() const { return physics_->scheduled().problem; }

int FlowApp::dimensions() const { return physics_->scheduled().domain.dimensions; }

int FlowApp::finestLevel() const { return physics_->scheduled().refine.finestLevel; }

double FlowApp::spacing(int level) const { return std::ldexp(grid().spacing, -level); }

const Forest& FlowApp::forest() const { return flow().forest(); }

lbm::Flow& FlowApp::flow() const { return physics_->flow(); }

void FlowApp::limitTimeStep(double longest) { physics_->limitTimeStep(longest); }

std::int64_t FlowApp::stepsDone() const { return flow().stepCount(); }

double FlowApp::time() const { return physics_->scheduled().timeAt(stepsDone()); }

FlowApp::Field FlowApp::scalar(const std::string& name) const {
  physics_->requireScalar(name);
  return flow().fields().scalar(name);
}

FlowApp::Field FlowApp::source(const std::string& scalar) const {
  physics_->requireScalar(scalar);
  return flow().fields().source(scalar);
}

template <detail::WritableToFiles T>
ForestField<T> FlowApp::addField(const std::string& name, const FieldOptions& options) {
  return std::get<ForestField<T>>(physics_->addField(name, elementTypeOf<T>(), options).values);
}

template ForestField<double> FlowApp::addField(const std::string&, const FieldOptions&);
template ForestField<float> FlowApp::addField(const std::string&, const FieldOptions&);
template ForestField<std::int32_t> FlowApp::addField(const std::string&, const FieldOptions&);
template ForestField<std::uint8_t> FlowApp::addField(const std::string&, const FieldOptions&);

void FlowApp::beforeStep(std::function<void()> callback) {
  physics_->handOver([&](flow::Callbacks& all) { all.beforeStep.push_back(std::move(callback)); });
}

void FlowApp::afterStep(std::function<void()> callback) {
  physics_->handOver([&](flow::Callbacks& all) { all.afterStep.push_back(std::move(callback)); });
}

void FlowApp::addHistoryColumn(const std::string& name, std::function<double()> value) {
  physics_->handOver([&](flow::Callbacks& all) { all.readings.history.push_back({name, std::move(value)}); });
}

void FlowApp::addSummaryEntry(const std::string& name, std::function<double()> value) {
  physics_->handOver([&](flow::Callbacks& all) { all.readings.summary.push_back({name, std::move(value)}); });
}

void FlowApp::addState(const std::string& name, std::span<double> numbers) {
  physics_->handOver([&](flow::Callbacks& all) { all.readings.addState(name, numbers); });
}

void FlowApp::run() { physics_->run(); }

int runFlowApp(int argc, const char* const* argv, const std::function<void(FlowApp&)>& setUp) {
  const flow::SetUp withApp = [&](flow::OwnPhysics& physics) {
    FlowApp app(physics);
    setUp(app);
  };
  const detail::Shorthand shorthand = flow::tunnelShorthand();
  return detail::runAppWith(&shorthand, argc, argv, [&](const App& app) {
    flow::runEachAngle(detail::invocationOf(app), setUp ? withApp : nullptr);
  });
}

}  // namespace coppice
