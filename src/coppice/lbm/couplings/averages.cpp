#include "coppice/lbm/couplings/averages.hpp"

#include <cmath>
#include <cstring>
#include <optional>
#include <vector>

#include "coppice/lbm/engine/engine_parts.hpp"
#include "coppice/lbm/physics/units.hpp"
#include "coppice/sweep/for_each_cell.hpp"
#include "coppice/transfer/regrid.hpp"

namespace coppice::lbm::detail {
namespace {

template <class T>
class TypedAverages final : public Averages {
 public:
  TypedAverages(TypedEngine<T>& engine, const Units& units, Forest forest, Device device)
      : engine_(engine), units_(units), forest_(std::move(forest)), device_(device) {}

  void addSample(double level) override {
    Fields& both = fields();
    engine_.sample(both.sample.view());
    forEachCell(both.sums, AddSample<T>{both.sample.constView(), both.sums.view()});
    levelSum_ += level;
    ++samples_;
  }

  std::optional<double> meanLevel() const override {
    return samples_ > 0 ? std::optional(levelSum_ / static_cast<double>(samples_)) : std::nullopt;
  }

  void prepareMove() override {
    if (fields_) fluidShare_ = fluidMarks();
  }

  void moveTo(const Forest& forest) override {
    forest_ = forest;
    if (!fields_) return;
    const ForestField<double> share = std::exchange(fluidShare_, std::nullopt).value();
    regrid(fields_->sums, forest);
    regrid(share, forest);
    fields_->sample = ForestField<T>(forest, device_, fields_->sample.pool()->options());
    engine_.sample(fields_->sample.view());
    const ForestField<double> isFluid = fluidMarks();
    forEachCell(share, ReweighSums<T>{share.constView(), isFluid.constView(), fields_->sample.constView(),
                                      fields_->sums.view(), static_cast<double>(samples_)});
    device_.synchronize();
  }

  void clear() override {
    fields_.reset();
    samples_ = 0;
    levelSum_ = 0;
  }

  CellData cellData(Quantity quantity) const override {
    const bool isVelocity = quantity == Quantity::averageVelocity;
    const CellData present = engine_.cellData(isVelocity ? Quantity::velocity : Quantity::pressure);
    const int first = isVelocity ? 0 : 3;
    const double unit = isVelocity ? units_.velocity() : units_.pressure();
    const auto read = [this, present, first, unit](int block, const CellInterval& cells, std::span<std::byte> values) {
      if (!fields_) {
        present.read(block, cells, values);
        return;
      }
      const std::vector<double> sums = fields_->sums.cellData("sums").readAsDouble(block, cells);
      std::vector<T> means;
      for (std::size_t cell = 0; cell < sums.size(); cell += sampled) {
        for (int k = 0; k < present.components; ++k) {
          means.push_back(static_cast<T>(sums[cell + first + k] / static_cast<double>(samples_) * unit));
        }
      }
      std::memcpy(values.data(), means.data(), means.size() * sizeof(T));
    };
    return {"average_" + present.name, present.components, elementTypeOf<T>(), read};
  }

  void registerState(StateRegistry& registry) override {
    registerOnceMade(
        registry, "average_sums", sampled, ElementType::float64, fields_.has_value(),
        [this] { return fields().sums.cellData("average_sums"); }, StateRegistry::Role::simulation);
    registry.add(
        "average_samples", [this] { return std::vector<double>(samples_ > 0 ? 1 : 0, static_cast<double>(samples_)); },
        [this](std::span<const double> stored) { samples_ = stored.empty() ? 0 : std::llround(stored.front()); });
    registry.addNumber("average_level", levelSum_, StateRegistry::Role::record);
  }

  std::size_t bytes() const override {
    return fields_ ? fields_->sample.pool()->bytes() + fields_->sums.pool()->bytes() : 0;
  }

 private:
  static constexpr int sampled = 4;

  struct Fields {
    ForestField<T> sample;
    ForestField<double> sums;
  };

  ForestField<double> fluidMarks() {
    ForestField<double> marks(forest_, device_, {.pitched = false});
    engine_.markFluid(marks.view());
    return marks;
  }

  Fields& fields() {
    if (fields_) return *fields_;
    const FieldOptions options{.components = sampled, .pitched = false};
    return fields_.emplace(
        Fields{ForestField<T>(forest_, device_, options), ForestField<double>(forest_, device_, options)});
  }

  TypedEngine<T>& engine_;
  Units units_;
  Forest forest_;
  Device device_;
  std::optional<Fields> fields_;
  std::optional<ForestField<double>> fluidShare_;
  std::int64_t samples_ = 0;
  double levelSum_ = 0;
};

}  // namespace

template <class T>
std::unique_ptr<Averages> makeAverages(TypedEngine<T>& engine, const FlowProblem& problem, const Forest& forest,
                                       Device device) {
  return std::make_unique<TypedAverages<T>>(engine, Units::of(problem), forest, device);
}

template std::unique_ptr<Averages> makeAverages(TypedEngine<float>&, const FlowProblem&, const Forest&, Device);
template std::unique_ptr<Averages> makeAverages(TypedEngine<double>&, const FlowProblem&, const Forest&, Device);

}  // namespace coppice::lbm::detail
