#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "coppice/lbm/coupling.hpp"
#include "coppice/lbm/couplings/scalars.hpp"
#include "coppice/lbm/faces/open_boundaries.hpp"
#include "coppice/lbm/flow_fields.hpp"
#include "coppice/transfer/detail/level_restriction.hpp"

namespace coppice::lbm::detail {

/// The place of a scalar in `FlowProblem::allScalars`. Throws a UsageError if there is none of this name.
int indexOfScalar(const FlowProblem& problem, const std::string& name);

/// Keeps a flow's fields in step with it. It takes no time and no memory for those that nobody has asked for.
class FieldCoupling final : public FlowFields, public Coupling {
 public:
  /// `scalars` is null for a flow with none.
  FieldCoupling(std::shared_ptr<const OpenBoundaries> boundaries, const Datum& firstDatum,
                std::shared_ptr<Scalars> scalars);

  Field velocity() override;
  Field pressure() override;
  Field fluid() override;
  Field scalar(const std::string& name) override;
  Field acceleration() override { return input(accelerationName, 3); }
  Field viscosity() override { return input(viscosityName, 1); }
  Field drag() override { return input(dragName, 1); }
  Field source(const std::string& scalar) override;
  void update() override;
  bool hasInputs() const override { return !inputs_.empty(); }
  void closeInputs() override { areInputsClosed_ = true; }

  void start(const FlowLevels& flow) override { flow_ = &flow; }
  void beforeStep(const FlowLevel& level) override;
  void afterRegrid(const FlowLevels& flow) override;
  void registerState(StateRegistry& registry) override;
  std::size_t bytes() const override;

  /// Once the flow has finished a step, with all that corrects it.
  void sample();

 private:
  // As checkpoints have them.
  static constexpr const char* accelerationName = "given_acceleration";
  static constexpr const char* viscosityName = "given_viscosity";
  static constexpr const char* dragName = "given_drag";

  struct Input {
    Field values;
    std::optional<int> scalar;  ///< Whose source it is.
    coppice::detail::LevelRestriction restriction{};
  };

  const FlowProblem& problem() const { return flow_->levels.front().problem; }
  double time() const { return flow_->levels.front().time(); }
  Field makeReading(int components) const;
  Field input(const std::string& name, int components, std::optional<int> scalar = std::nullopt);
  void applyInputs();
  void markFluid();
  void setRampedFaces();
  template <class T>
  void sampleFlow(std::optional<ForestField<T>>& sample);

  const FlowLevels* flow_ = nullptr;
  std::shared_ptr<const OpenBoundaries> boundaries_;
  Datum firstDatum_;
  std::shared_ptr<Scalars> scalars_;

  std::optional<Field> velocity_;
  std::optional<Field> pressure_;
  std::optional<Field> fluid_;
  std::map<int, Field> scalarValues_;
  // In lattice units, of the one type that the flow computes in.
  std::optional<ForestField<float>> singleSample_;
  std::optional<ForestField<double>> doubleSample_;
  bool facesRamp_ = false;

  std::map<std::string, Input> inputs_;
  bool areInputsClosed_ = false;
};

}  // namespace coppice::lbm::detail
