#include "coppice/lbm/couplings/averages.hpp"

#include <cmath>
#include <cstring>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "coppice/lbm/couplings/average_kernels.hpp"
#include "coppice/lbm/couplings/level_engine.hpp"
#include "coppice/lbm/couplings/scalars.hpp"
#include "coppice/lbm/engine/engine_parts.hpp"
#include "coppice/lbm/physics/units.hpp"
#include "coppice/sweep/for_each_cell.hpp"
#include "coppice/transfer/regrid.hpp"

namespace coppice::lbm::detail {
namespace {

/// The sum of a field's samples.
class RunningSum {
 public:
  struct Source {
    std::string name;
    int components;
    StateRegistry::Role role;
    std::function<void(const ForestView<double>&)> add;
    std::function<void(const ForestView<double>&)> mark;  ///< Writes 1 where a cell has a value, on zeros.
  };

  RunningSum(const FlowLevels& flow, Source source) : flow_(&flow), source_(std::move(source)) {}

  std::int64_t samples() const { return samples_; }
  std::size_t bytes() const { return sums_ ? sums_->pool()->bytes() : 0; }

  void addSample() {
    source_.add(sums().view());
    ++samples_;
  }

  void clear() {
    sums_.reset();
    samples_ = 0;
  }

  void beforeRegrid() {
    if (sums_) share_ = filled(1, source_.mark);
  }

  void afterRegrid() {
    if (!sums_) return;
    const ForestField<double> share = std::exchange(share_, std::nullopt).value();
    regrid(*sums_, flow_->forest);
    regrid(share, flow_->forest);
    const ForestField<double> present = filled(source_.components, source_.add);
    const ForestField<double> marks = filled(1, source_.mark);
    forEachCell(share, ReweighSums{share.constView(), marks.constView(), present.constView(), sums_->view(),
                                   source_.components, static_cast<double>(samples_)});
    flow_->device.synchronize();
  }

  /// Of the components from `first` on, as many as `present` has.
  template <class T>
  CellData mean(const CellData& present, int first, double unit) const {
    const auto read = [this, present, first, unit](int block, const CellInterval& cells, std::span<std::byte> values) {
      if (!sums_) {
        present.read(block, cells, values);
        return;
      }
      const std::vector<double> all = means(block, cells);
      std::vector<T> chosen;
      for (std::size_t cell = 0; cell < all.size(); cell += source_.components) {
        for (int k = 0; k < present.components; ++k) chosen.push_back(static_cast<T>(all[cell + first + k] * unit));
      }
      std::memcpy(values.data(), chosen.data(), chosen.size() * sizeof(T));
    };
    return {"average_" + present.name, present.components, elementTypeOf<T>(), read};
  }

  /// Of all components, which run fastest. Zeros before the first sample.
  std::vector<double> means(int block, const CellInterval& cells) const {
    if (!sums_) return std::vector<double>(cells.cellCount() * source_.components);
    std::vector<double> all = sums_->cellData("sums").readAsDouble(block, cells);
    for (double& sum : all) sum /= static_cast<double>(samples_);
    return all;
  }

  void registerState(StateRegistry& registry) {
    const std::string name = source_.name + "_sums";
    registerOnceMade(
        registry, name, source_.components, ElementType::float64, sums_.has_value(),
        [this, name] { return sums().cellData(name); }, source_.role);
    registry.add(
        source_.name + "_samples",
        [this] { return std::vector<double>(samples_ > 0 ? 1 : 0, static_cast<double>(samples_)); },
        [this](std::span<const double> stored) { samples_ = stored.empty() ? 0 : std::llround(stored.front()); },
        source_.role);
  }

 private:
  ForestField<double> zeros(int components) const {
    return {flow_->forest, flow_->device, {.components = components, .pitched = false}};
  }

  ForestField<double> filled(int components, const std::function<void(const ForestView<double>&)>& fill) const {
    ForestField<double> field = zeros(components);
    fill(field.view());
    return field;
  }

  ForestField<double>& sums() { return sums_ ? *sums_ : sums_.emplace(zeros(source_.components)); }

  const FlowLevels* flow_;
  Source source_;
  std::optional<ForestField<double>> sums_;
  std::optional<ForestField<double>> share_;
  std::int64_t samples_ = 0;
};

template <class T>
class TypedAverages final : public Averages {
 public:
  explicit TypedAverages(std::shared_ptr<const Scalars> scalars) : scalars_(std::move(scalars)) {}

  void start(const FlowLevels& flow) override {
    flow_ = &flow;
    sums_.emplace_back(flow, RunningSum::Source{"average", sampled, StateRegistry::Role::simulation,
                                                std::bind_front(&TypedAverages::addFlow<AddSample<T>>, this),
                                                std::bind_front(&TypedAverages::markFluid, this)});
    int index = 0;
    for (const Scalar& scalar : flow.levels.front().problem.allScalars()) {
      sums_.emplace_back(flow, RunningSum::Source{"average_scalar_" + scalar.name, 1, StateRegistry::Role::record,
                                                  std::bind_front(&Scalars::addTo, scalars_, index),
                                                  std::bind_front(&Scalars::mark, scalars_, index)});
      ++index;
    }
    if (!flow.levels.front().problem.keepsFluctuations) return;
    // They have means of their own, as a restart may ask for them later than for the others.
    sums_.emplace_back(
        flow, RunningSum::Source{"average_products", sampled + AddProducts<T>::products, StateRegistry::Role::record,
                                 std::bind_front(&TypedAverages::addFlow<AddProducts<T>>, this),
                                 std::bind_front(&TypedAverages::markFluid, this)});
  }

  void addSurfaceSample() override {
    for (const FlowLevel& level : flow_->levels) engineOf<T>(level).addToSurfaceMeans();
  }

  void addSample(double level) override {
    for (RunningSum& sum : sums_) sum.addSample();
    levelSum_ += level;
  }

  std::optional<double> meanLevel() const override {
    const std::int64_t samples = sums_.front().samples();
    return samples > 0 ? std::optional(levelSum_ / static_cast<double>(samples)) : std::nullopt;
  }

  void beforeRegrid(const FlowLevels& /*flow*/) override {
    sample_.reset();
    for (RunningSum& sum : sums_) sum.beforeRegrid();
  }

  void afterRegrid(const FlowLevels& /*flow*/) override {
    for (RunningSum& sum : sums_) sum.afterRegrid();
  }

  void clear() override {
    for (RunningSum& sum : sums_) sum.clear();
    for (const FlowLevel& level : flow_->levels) engineOf<T>(level).surfaceMeans().clear();
    sample_.reset();
    levelSum_ = 0;
  }

  CellData ofFlow(Quantity quantity, const CellData& present) const override {
    const Units units = Units::of(flow_->levels.front().problem);
    return quantity == Quantity::averageVelocity ? sums_.front().template mean<T>(present, 0, units.velocity())
                                                 : sums_.front().template mean<T>(present, 3, units.pressure());
  }

  CellData ofScalar(int index) const override {
    return sums_.at(1 + index).template mean<T>(scalars_->values(index), 0, 1);
  }

  CellData ofFluctuations(Quantity quantity) const override {
    const FlowProblem& problem = flow_->levels.front().problem;
    if (!problem.keepsFluctuations) throw UsageError("the flow problem keeps no fluctuations");
    const bool isPressure = quantity == Quantity::rmsPressure;
    const bool isRoot = quantity != Quantity::reynoldsStress;
    const int components = isPressure ? 1 : (isRoot ? 3 : 6);
    const double unit = isPressure ? Units::of(problem).pressure() : Units::of(problem).velocity();
    const auto read = [=, this](int block, const CellInterval& cells, std::span<std::byte> values) {
      const std::vector<double> all = sums_.back().means(block, cells);
      std::vector<T> moments;
      for (std::size_t cell = 0; cell < all.size(); cell += sampled + AddProducts<T>::products) {
        for (int k = isPressure ? 6 : 0, end = k + components; k < end; ++k) {
          const auto [a, b] = AddProducts<T>::factorsOf(k);
          const double covariance = (all[cell + sampled + k] - all[cell + a] * all[cell + b]) * unit * unit;
          const double moment = a == b ? std::max(covariance, 0.0) : covariance;
          moments.push_back(static_cast<T>(isRoot ? std::sqrt(moment) : moment));
        }
      }
      std::memcpy(values.data(), moments.data(), moments.size() * sizeof(T));
    };
    return {isPressure ? "rms_pressure" : (isRoot ? "rms_velocity" : "reynolds_stress"), components, elementTypeOf<T>(),
            read};
  }

  void registerState(StateRegistry& registry) override {
    for (RunningSum& sum : sums_) sum.registerState(registry);
    registry.addNumber("average_level", levelSum_, StateRegistry::Role::record);
  }

  std::size_t bytes() const override {
    std::size_t all = sample_ ? sample_->pool()->bytes() : 0;
    for (const RunningSum& sum : sums_) all += sum.bytes();
    return all;
  }

 private:
  static constexpr int sampled = 4;

  template <class Add>
  void addFlow(const ForestView<double>& sums) {
    if (!sample_) sample_.emplace(flow_->forest, flow_->device, FieldOptions{.components = sampled, .pitched = false});
    for (const FlowLevel& level : flow_->levels) engineOf<T>(level).sample(sample_->view().fromSlot(level.firstSlot));
    forEachCell(*sample_, Add{sample_->constView(), sums});
  }

  void markFluid(const ForestView<double>& marks) const {
    for (const FlowLevel& level : flow_->levels) engineOf<T>(level).markFluid(marks.fromSlot(level.firstSlot));
  }

  const FlowLevels* flow_ = nullptr;
  std::shared_ptr<const Scalars> scalars_;
  std::deque<RunningSum> sums_;  ///< Of the flow, of each scalar, and then of the flow's products.
  std::optional<ForestField<T>> sample_;
  double levelSum_ = 0;
};

}  // namespace

template <class T>
std::shared_ptr<Averages> makeAverages(std::shared_ptr<const Scalars> scalars) {
  return std::make_shared<TypedAverages<T>>(std::move(scalars));
}

template std::shared_ptr<Averages> makeAverages<float>(std::shared_ptr<const Scalars>);
template std::shared_ptr<Averages> makeAverages<double>(std::shared_ptr<const Scalars>);

}  // namespace coppice::lbm::detail
