#include "coppice/lbm/couplings/scalars.hpp"

#include "coppice/core/error.hpp"
#include "coppice/lbm/couplings/heat_transport.hpp"
#include "coppice/lbm/couplings/level_engine.hpp"

namespace coppice::lbm::detail {
namespace {

template <class T>
class TypedScalars final : public Scalars {
 public:
  void start(const FlowLevels& flow) override {
    const FlowLevel& level = flow.levels.front();
    if (level.problem.level) throw UsageError("a flow with heat cannot be refined");
    heat_ = makeHeatTransport(engineOf<T>(level), level.problem, flow.forest, flow.device);
  }
  void beforeStep(const FlowLevel& /*level*/) override { heat_->beforeStep(); }
  void finishStep(const FlowLevel& /*level*/) override { heat_->finishStep(); }
  void registerState(StateRegistry& registry) override { heat_->registerState(registry); }
  std::optional<Divergence> divergence() override { return heat_->divergence(); }
  std::size_t bytes() const override { return heat_->bytes(); }

  HeatFlows flows(int /*index*/) override { return heat_->heatFlows(); }
  CellData values(int /*index*/) const override { return heat_->temperature(); }
  void sample(int /*index*/, const ForestView<float>& /*values*/) const override {}
  void addTo(int /*index*/, const ForestView<double>& /*sums*/) const override {}
  void mark(int /*index*/, const ForestView<double>& /*sums*/) const override {}
  void setSource(int /*index*/, const ForestView<const float>& /*source*/) override {}

 private:
  std::unique_ptr<HeatTransport> heat_;
};

}  // namespace

template <class T>
std::shared_ptr<Scalars> makeScalars() {
  return std::make_shared<TypedScalars<T>>();
}

template std::shared_ptr<Scalars> makeScalars<float>();
template std::shared_ptr<Scalars> makeScalars<double>();

}  // namespace coppice::lbm::detail
