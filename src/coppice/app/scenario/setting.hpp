#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <array>
#include "coppice/app/scenario/value.hpp"
#include "coppice/app/scenario/words.hpp"
#include "coppice/core/formula.hpp"
#include "coppice/core/grid.hpp"

namespace coppice::detail {

struct Document;

/// A place in a scenario, which may hold nothing. Reading what is missing or unfit throws an InputError that gives the
/// file, the line and the key. Nothing here is collective.
class Setting {
 public:
  /// Numbers beyond this, and positive ones below its inverse, are taken for mistakes.
  static constexpr double largestNumber = 1e30;

  /// What a field from a file is laid over.
  struct Space {
    Grid grid;
    int dimensions = 3;
    std::array<bool, 3> periodic{};
  };

  /// The top of a scenario.
  explicit Setting(std::shared_ptr<Document> document) : document_(std::move(document)) {}

  /// An entry of this table. Asking makes the key known.
  Setting operator[](const std::string& key) const;
  bool exists() const { return find() != nullptr; }
  bool isList() const;
  /// The last part of the dotted name.
  const std::string& key() const { return path_.back(); }

  /// Fills in a default if nothing is here, so that the scenario as run shows it.
  Setting orElse(const Value& fallback) const;
  /// For a key that is newer than some checkpoints: a restart whose checkpoint lacks it takes `before`, as its run did.
  Setting orElse(const Value& fallback, const Value& before) const;
  void replace(Value value) const;
  /// All that `orElse` has filled in, as a table by dotted name.
  Value defaults() const;
  /// Has `orElse` prefer these. Some defaults depend on a run's length, or on the release, and a restart keeps them.
  void keepDefaults(Value earlier) const;
  /// Returns what undoes all that `orElse` and `replace` do from now on. It also drops what `keepDefaults` gave.
  std::function<void()> mark() const;

  /// Makes keys of this table known, as asking for each does.
  void knowKeys(const Words& keys) const;
  /// Refuses at once any key of this table that is not among `keys`.
  void allowOnly(const Words& keys) const;
  /// Refuses any key at or below this place that nobody has asked for.
  void refuseUnknownKeys() const;
  /// The one of several keys that this table holds, if any. One from `--set` displaces one from the file.
  std::optional<Setting> atMostOneOf(const Words& keys) const;
  Setting oneOf(const Words& keys) const;

  /// The entries of a list: none if it is missing.
  std::vector<Setting> items() const;
  /// The tables of a list, as `allowOnly` accepts them, each with a "name" of its own: by default the key and a number.
  std::vector<Setting> namedEntries(const Words& keys) const;

  /// Reads the files of the tables below this place, which later expressions can then call by name.
  void defineTables() const;

  bool flag() const;
  std::string text() const;
  /// The one of `words` that is here, in any letter case.
  std::string choice(const Words& words) const;
  /// 0, 1 or 2 for "x", "y" or "z".
  int axis(int dimensions) const;
  /// Relative to the scenario file. The scenario as run gets the absolute path.
  std::filesystem::path file() const;
  /// The same, for what is no input by itself.
  std::filesystem::path resolvedPath() const;
  /// All that `file` has given, by dotted name: the run's inputs.
  const std::map<std::string, std::filesystem::path>& files() const;
  /// Those, and all other files that fields were read from.
  std::vector<std::filesystem::path> inputs() const;

  /// Lets fields come from files, from now on.
  void defineSpace(const Space& space) const;
  /// Whether the value names a file or a run that holds a field.
  bool isStoredField() const;
  /// The fields of the run or the file that this names.
  Words storedFieldNames() const;
  /// One formula for each component. A vector of a 2-D run may be stored with a third.
  std::vector<Formula<double>> storedFormulas(int components) const;
  /// Whether a restart has done without the file of an initial field, so that it cannot start again.
  bool lacksInitialState() const;

  double number() const;
  double positive() const;
  double nonNegative() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  /// A list of `dimensions` numbers. In 2-D, z is 0.
  Point point(int dimensions) const;
  /// A list of `dimensions` positive integers. In 2-D, z is 1.
  Cell counts(int dimensions) const;
  Formula<double> formula() const;
  Formula<Point> vectorFormula(int dimensions) const;

  /// `tunnel.toml:12: "fluid.viscosity" ` and then `statement`.
  std::string about(const std::string& statement) const;
  [[noreturn]] void refuse(const std::string& statement) const;
  /// The value as it would be typed.
  std::string shown() const;
  const Value& value() const;

 private:
  Setting parent() const;
  Setting child(const std::string& keyOrIndex) const;
  Value* find() const;
  std::string where() const;
  std::string name() const;
  bool isInitialValue() const;
  std::vector<Setting> components(int dimensions) const;
  [[noreturn]] void refuseAsUnknown(const Words& candidates) const;
  [[noreturn]] void refuseAsMissing() const;

  std::shared_ptr<Document> document_;
  Words path_;  ///< Keys, and in lists indices.
};

}  // namespace coppice::detail
