#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "coppice/app/platform/resources.hpp"
#include "coppice/lbm/flow_problem.hpp"

namespace coppice::bench {

struct Options {
  std::string answer;  ///< To --help or --version, in place of a run.
  std::vector<std::string> cases;
  std::optional<std::int64_t> size;
  std::vector<std::int64_t> blockEdges;  ///< 0 is the default shape.
  std::optional<lbm::Precision> precision;
  bool compact = false;
  std::optional<int> steps;
  std::filesystem::path mesh;
  std::filesystem::path json;
  detail::DeviceChoice device = detail::DeviceChoice::automatic;
  std::optional<int> threads;
};

std::string nameOf(lbm::Precision precision);

Options parseOptions(int argc, const char* const* argv);

}  // namespace coppice::bench
