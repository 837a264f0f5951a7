#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "coppice/field/cell_data.hpp"
#include "coppice/field/detail/listed_data.hpp"
#include "coppice/forest/forest.hpp"

namespace coppice {

/// Everything that decides how a simulation goes on. Methods register it under names of their own.
/// A checkpoint restores the small arrays, then the cells, and then calls what `afterRestore` was given.
class StateRegistry {
 public:
  enum class Role : std::uint8_t {
    simulation,
    record  ///< Such as a statistic. It is no part of the digest, and a checkpoint may lack it.
  };

  /// A scalar or a small array that is the same on every rank.
  struct Values {
    std::string name;
    std::function<std::vector<double>()> read;
    std::function<void(std::span<const double>)> write;  ///< Without it, a checkpoint must hold what `read` gives.
  };

  explicit StateRegistry(Forest forest) : forest_(std::move(forest)) {}

  void add(CellData data, Role role = Role::simulation);
  void add(std::string name, std::function<std::vector<double>()> read,
           std::function<void(std::span<const double>)> write = {}, Role role = Role::simulation);
  void add(detail::ListedData data, Role role = Role::simulation);
  /// One number, which a double must hold exactly. It must outlive the registry.
  template <class Number>
  void addNumber(std::string name, Number& number, Role role = Role::simulation) {
    add(
        std::move(name), [&number] { return std::vector{static_cast<double>(number)}; },
        [&number](std::span<const double> values) {
          number = values.empty() ? number : static_cast<Number>(values[0]);
        },
        role);
  }
  /// Any count of them.
  void addNumbers(std::string name, std::vector<double>& numbers, Role role = Role::simulation);
  /// State on a forest of its own, on the same ranks. Checkpoints hold it with `prefix` before its names, and it is no
  /// part of the digest.
  void addPart(std::string prefix, StateRegistry part);
  /// All ranks call these in the order in which they were added, so they may communicate.
  void afterRestore(std::function<void()> action) { afterRestore_.push_back(std::move(action)); }

  const Forest& forest() const { return forest_; }
  const std::vector<CellData>& cellData() const { return cellData_; }
  const std::vector<Values>& values() const { return values_; }
  const std::vector<detail::ListedData>& listedData() const { return listedData_; }
  const std::vector<StateRegistry>& parts() const { return parts_; }
  /// Of a part.
  const std::string& prefix() const { return prefix_; }
  bool isRecord(const std::string& name) const { return records_.contains(name); }
  const std::vector<std::function<void()>>& actionsAfterRestore() const { return afterRestore_; }

  /// A hash of the state, as 32 hexadecimal digits, that is the same for equal states under any decomposition.
  /// Collective. It detects differences, and is no defence against forgery.
  std::string digest() const;

 private:
  void claim(const std::string& name, Role role);

  Forest forest_;
  std::vector<CellData> cellData_;
  std::vector<Values> values_;
  std::vector<detail::ListedData> listedData_;
  std::vector<StateRegistry> parts_;
  std::string prefix_;
  std::set<std::string> names_;
  std::set<std::string> records_;
  std::vector<std::function<void()>> afterRestore_;
};

}  // namespace coppice
