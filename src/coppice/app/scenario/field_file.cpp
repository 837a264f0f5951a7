#include "coppice/app/scenario/field_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <charconv>
#include <fstream>
#include <map>
#include <utility>
#include "coppice/core/detail/lower_case.hpp"
#include "coppice/core/error.hpp"
#include "coppice/core/text.hpp"
#include "coppice/io/paraview/vtk_xml.hpp"

namespace coppice::detail {
namespace {

namespace fs = std::filesystem;

bool isReadable(const std::string& extension) {
  return std::ranges::count(Words{".npy", ".vti", ".pvti", ".vtm", ".pvd", ".h5"}, extension) > 0;
}

/// The number that ends a name such as "checkpoint_000000500.h5".
std::int64_t stepInName(const fs::path& file) {
  const std::string stem = file.stem();
  std::int64_t step = 0;
  std::from_chars(stem.data() + stem.rfind('_') + 1, stem.data() + stem.size(), step);
  return step;
}

/// The last state of the series and the newest checkpoint. The series is exact, and wins a tie.
std::vector<fs::path> latestStatesIn(const fs::path& folder, const fs::path& series) {
  std::vector<fs::path> states;
  if (const std::vector<TimeEntry> steps = readPvd(series); !steps.empty())
    states.push_back(folder / steps.back().file);
  std::map<std::int64_t, fs::path> checkpoints;
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(folder, unreadable)) {
    if (entry.filename().string().starts_with("checkpoint_") && entry.extension() == ".h5")
      checkpoints[stepInName(entry)] = entry;
  }
  if (!checkpoints.empty()) states.push_back(checkpoints.rbegin()->second);
  if (states.empty())
    throw InputError(fmt::format("{} holds neither a ParaView series nor a checkpoint", folder.string()));
  std::ranges::stable_sort(states, std::greater{}, stepInName);
  return states;
}

Words namesInState(const fs::path& file) {
  if (extensionOf(file) == ".npy") return {};
  return extensionOf(file) == ".h5" ? checkpointFieldNames(file) : vtkFieldNames(file);
}

/// By the scenario as run, which lies two levels above a step of a series.
bool isOfFlowWithBodies(const fs::path& step) {
  for (const char* name : {"scenario_as_run.toml", "scenario.toml"}) {
    std::ifstream scenario(step.parent_path().parent_path() / name);
    for (std::string line; std::getline(scenario, line);) {
      if (line == "[[body]]") return true;
    }
  }
  return false;
}

StoredField readState(const fs::path& file, const std::string& name) {
  if (extensionOf(file) == ".h5") return readCheckpointField(file, name);
  return readVtkField(file, name, extensionOf(file) != ".vti" && isOfFlowWithBodies(file));
}

StoredField readArray(const fs::path& file, int components, const Setting::Space& space, bool takesAnyShape) {
  const Cell& cells = space.grid.cells;
  const std::vector<std::int64_t> shape = npyShape(file);
  const bool endsInOne = shape.size() == 3 && space.dimensions == 2 && shape[2] == 1 && (cells.x > 1 || shape[0] > 1);
  StoredField field = mapNpyField(file, components > 1 || endsInOne);
  const bool isFlatVector = space.dimensions == 2 && components == 2 && field.components == 3;
  if (field.cells.empty() || (field.components != components && !isFlatVector) ||
      (field.cells.size() != cells && !takesAnyShape)) {
    std::vector wanted{cells.z, cells.y, cells.x, std::int64_t{components}};
    if (components == 1) wanted.pop_back();
    if (space.dimensions == 2) wanted.erase(wanted.begin());
    throw InputError(fmt::format(
        R"({} has the shape ({}), and the grid needs ({}), by {}y, x{}. An array on another grid needs its "min" and "max")",
        file.string(), fmt::join(shape, ", "), fmt::join(wanted, ", "), space.dimensions == 3 ? "z, " : "",
        components > 1 ? " and component" : ""));
  }
  field.span(space.grid.bounds());
  return field;
}

}  // namespace

FieldFile::FieldFile(fs::path path) : path_(std::move(path)), states_{path_} {
  std::error_code ignored;
  const std::string kind = extensionOf(path_);
  if (!fs::exists(path_, ignored)) throw InputError(fmt::format("{} does not exist", path_.string()));
  if (fs::is_directory(path_, ignored)) {
    states_ = latestStatesIn(path_, path_ / "fields.pvd");
  } else if (kind == ".pvd") {
    states_ = latestStatesIn(fs::absolute(path_).parent_path(), path_);
  } else if (!isReadable(kind)) {
    throw InputError(
        fmt::format("{} is no .npy, .vti, .pvti, .vtm or .pvd file, checkpoint or results folder", path_.string()));
  }
}

bool FieldFile::isFieldFileName(const fs::path& path) {
  // The others are refused as files, and not as expressions.
  const std::string kind = extensionOf(path);
  return isReadable(kind) || std::ranges::count(Words{".npz", ".vtk", ".vtu", ".mat", ".csv"}, kind) > 0;
}

Words FieldFile::names() const {
  Words all;
  for (const fs::path& state : states_) {
    std::ranges::copy_if(namesInState(state), std::back_inserter(all),
                         [&](const std::string& name) { return std::ranges::count(all, name) == 0; });
  }
  return all;
}

bool FieldFile::isRun() const {
  return extensionOf(states_.front()) != ".npy" && extensionOf(states_.front()) != ".vti";
}

StoredField FieldFile::read(const std::string& name, int components, const Setting::Space& space,
                            bool takesAnyShape) const {
  if (extensionOf(states_.front()) == ".npy") return readArray(path_, components, space, takesAnyShape);
  const auto state = std::ranges::find_if(
      states_, [&](const fs::path& file) { return name.empty() || std::ranges::count(namesInState(file), name) > 0; });
  if (state == states_.end())
    throw InputError(
        fmt::format(R"({} holds no field "{}", only "{}")", path_.string(), name, fmt::join(names(), R"(", ")")));
  StoredField field = readState(*state, name);
  if (field.components != components && (components != 2 || field.components != 3)) {
    throw InputError(fmt::format("its array in {} has {}, not {}", state->string(),
                                 counted(field.components, "component"), components));
  }
  // An image that was saved without a place stands for the domain, as an array does.
  const bool isUnplaced = !isRun() && !takesAnyShape && field.spacing == Point{1, 1, 1} &&
                          (field.origin == Point{} || field.origin == Point{-0.5, -0.5, -0.5});
  if (isUnplaced && field.cells.size() == space.grid.cells) {
    field.span(space.grid.bounds());
  } else if (isUnplaced && field.cells.size().as<double>().x > 2 + 2 * space.grid.bounds().max.x &&
             space.grid.spacing < 1) {
    throw InputError(fmt::format(
        R"({} has the origin 0 and the spacing 1, and {} values where the grid has {} cells. An image on another grid needs its own place, or "min" and "max")",
        state->string(), sizeText(field.cells.size()), sizeText(space.grid.cells)));
  }
  return field;
}

}  // namespace coppice::detail
