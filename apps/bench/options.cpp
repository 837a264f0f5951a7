#include "options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <sstream>

#include "coppice/core/error.hpp"
#include "coppice/core/version.hpp"
#include "coppice/lbm/planning/block_bytes.hpp"

namespace coppice::bench {
namespace {

namespace po = boost::program_options;
using Words = std::vector<std::string>;
using Numbers = std::vector<std::int64_t>;

po::options_description description() {
  constexpr unsigned lineLength = 110;
  po::options_description all("Options", lineLength);
  auto add = all.add_options();
  add("case", po::value<Words>()->multitoken()->value_name("NAME..."),
      "periodic, tunnel, stencil, reductions, d3q19, porous, rheology, zone, exchange or reference (default: the first "
      "four)");
  add("size", po::value<std::int64_t>()->value_name("N"),
      "cells along each axis (default: 512; for flow on the CPU, 192)");
  add("block", po::value<Numbers>()->multitoken()->value_name("EDGE..."), "cubic blocks; 0 is the default shape");
  add("precision", po::value<std::string>()->value_name("fp16|fp32|fp64"),
      "default: fp32 for flow, and fp32 and fp64 for the rest");
  add("storage", po::value<std::string>()->default_value("auto")->value_name("auto|compact"), "of the moments");
  add("steps", po::value<int>()->value_name("N"), "steps in each timed batch");
  add("mesh", po::value<std::string>()->value_name("FILE"), "the tunnel's body (default: a sphere of 10^6 triangles)");
  add("json", po::value<std::string>()->value_name("FILE"), "also write the results here; - prints only them");
  add("device", po::value<std::string>()->default_value("auto")->value_name("auto|cpu|gpu"), "where to compute");
  add("threads", po::value<int>()->value_name("N"), "threads of each rank (default: its share of the cores)");
  add("help,h", "print this text");
  add("version", "print the version");
  return all;
}

void require(bool holds, const std::string& message) {
  if (!holds) throw InputError(message);
}

}  // namespace

std::string nameOf(lbm::Precision precision) {
  return fmt::format("fp{}", 8 * lbm::detail::storedNumberBytes(precision));
}

Options parseOptions(int argc, const char* const* argv) {
  const po::options_description all = description();
  po::variables_map given;
  try {
    const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
    store(po::command_line_parser(argc, argv).options(all).positional({}).style(style).run(), given);
  } catch (const po::error& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  if (given.contains("version")) return {.answer = fmt::format("coppice-bench {}", version())};
  if (given.contains("help")) {
    std::ostringstream help;
    help << "Usage: [mpirun -np N] coppice-bench [options]\n\n" << all;
    return {.answer = help.str()};
  }

  const Words usual{"periodic", "tunnel", "stencil", "reductions"};
  Options options{.cases = given.contains("case") ? given["case"].as<Words>() : usual,
                  .blockEdges = given.contains("block") ? given["block"].as<Numbers>() : Numbers{0},
                  .device = detail::parseDeviceChoice(given["device"].as<std::string>())};
  if (given.contains("precision")) {
    const auto precision = given["precision"].as<std::string>();
    for (const lbm::Precision known : {lbm::Precision::fp16, lbm::Precision::fp32, lbm::Precision::fp64}) {
      if (precision == nameOf(known)) options.precision = known;
    }
    require(options.precision.has_value(), "--precision must be fp16, fp32 or fp64, not " + precision);
  }
  const auto storage = given["storage"].as<std::string>();
  require(storage == "auto" || storage == "compact", "--storage must be auto or compact, not " + storage);
  options.compact = storage == "compact";
  if (!given.contains("case") && (options.compact || options.precision == lbm::Precision::fp16))
    options.cases = {"periodic", "tunnel"};
  if (given.contains("steps")) options.steps = given["steps"].as<int>();
  if (given.contains("size")) options.size = given["size"].as<std::int64_t>();
  if (given.contains("mesh")) options.mesh = given["mesh"].as<std::string>();
  if (given.contains("json")) options.json = given["json"].as<std::string>();
  if (given.contains("threads")) options.threads = given["threads"].as<int>();

  require(options.steps.value_or(1) >= 1, "--steps must be at least 1");
  require(options.size.value_or(32) >= 32 && options.size.value_or(32) <= 16384, "--size must be from 32 to 16384");
  for (const std::int64_t edge : options.blockEdges)
    require(edge == 0 || edge >= 4, "--block must be 0, or at least 4");
  for (const std::string& name : options.cases) {
    require(std::ranges::count(usual, name) +
                    std::ranges::count(Words{"d3q19", "porous", "rheology", "zone", "exchange", "reference"}, name) >
                0,
            "--case must be periodic, tunnel, stencil, reductions, d3q19, porous, rheology, zone, exchange or "
            "reference, not " +
                name);
    const bool hasMoments = name == "periodic" || name == "tunnel";
    require(hasMoments || !options.compact, "--storage compact is for the cases periodic and tunnel, not " + name);
    require(options.precision != lbm::Precision::fp16 || (name != "stencil" && name != "reductions"),
            "--precision fp16 is for flow, and not for the case " + name);
  }
  return options;
}

}  // namespace coppice::bench
