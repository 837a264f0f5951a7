#include "coppice/app/platform/command_line.hpp"

#include <fmt/format.h>

#include <boost/program_options.hpp>
#include <sstream>
#include <utility>

#include "coppice/core/detail/lower_case.hpp"
#include "coppice/core/error.hpp"
#include "coppice/core/version.hpp"

namespace coppice::detail {
namespace {

namespace options = boost::program_options;

options::options_description shownOptions(const Shorthand* shorthand) {
  constexpr unsigned lineLength = 110;
  const auto text = [](const char* name) { return options::value<std::string>()->value_name(name); };
  options::options_description shown("Options", lineLength);
  auto add = shown.add_options();
  if (shorthand != nullptr) add(shorthand->option.c_str(), text(shorthand->valueName.c_str()), shorthand->help.c_str());
  add("set", options::value<Words>()->value_name("KEY=VALUE"),
      "override a key, as in run.steps=100 or body.post.scale=2");
  add("output", text("DIR"), "the folder for the results (default: results/SCENARIO)");
  add("overwrite", "discard the earlier results there, and do not move them aside");
  add("device", text("auto|cpu|gpu"), "where to compute (default: a GPU if there is one)");
  add("threads", options::value<int>()->value_name("N"), "threads of each rank (default: its share of the cores)");
  add("restart", text("[FILE]")->implicit_value("", ""),
      "go on from a checkpoint (default: the newest in the results)");
  add("check", "validate the scenario and describe the run, but run nothing");
  add("quiet", "print only warnings and errors");
  add("help,h", "print this text");
  add("version", "print the version");
  return shown;
}

options::variables_map parse(int argc, const char* const* argv, const Shorthand* shorthand) {
  options::options_description all = shownOptions(shorthand);
  all.add_options()("scenario", options::value<Words>());
  options::positional_options_description positional;
  positional.add("scenario", -1);
  // An abbreviation would stop working on the day that a similar option arrives.
  const int style = options::command_line_style::unix_style ^ options::command_line_style::allow_guessing;
  try {
    options::variables_map given;
    store(options::command_line_parser(argc, argv).options(all).positional(positional).style(style).run(), given);
    return given;
  } catch (const options::unknown_option& error) {
    Words known;
    const options::options_description shown = shownOptions(shorthand);
    for (const auto& option : shown.options()) known.push_back("--" + option->long_name());
    const std::string typed = error.get_option_name();
    throw InputError("unknown option " + inQuotes(typed) + suggestion(typed.substr(0, typed.find('=')), known));
  } catch (const options::error& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
}

}  // namespace

CommandLine parseCommandLine(int argc, const char* const* argv, const Shorthand* shorthand) {
  const options::variables_map given = parse(argc, argv, shorthand);
  const auto has = [&](const char* name) { return given.contains(name); };
  const std::string program = std::filesystem::path(argv[0]).filename();
  const std::string usage = fmt::format("[mpirun -np N] {} SCENARIO.toml [options]", program);
  if (has("version")) return {.answer = fmt::format("{} {}", program, version())};
  if (has("help")) {
    std::ostringstream help;
    help << "Usage: " << usage << "\n"
         << (shorthand != nullptr ? fmt::format("   or: [mpirun -np N] {} {} [options]\n", program, shorthand->usage)
                                  : "")
         << "\n"
         << shownOptions(shorthand)
         << "\nExit status: 0 done or stopped at a checkpoint, 2 bad input, 3 diverged, 1 anything else.";
    return {.answer = help.str()};
  }

  Words files = has("scenario") ? given["scenario"].as<Words>() : Words{};
  std::optional<std::filesystem::path> restart;
  if (has("restart")) restart = given["restart"].as<std::string>();
  // In `--restart case.toml`, the option has taken the scenario.
  const auto scenarioFor = [&](const auto& file) {
    return shorthand != nullptr ? shorthand->scenarioFor(file) : std::nullopt;
  };
  if (files.empty() && restart && (restart->extension() == ".toml" || scenarioFor(*restart)))
    files.push_back(std::exchange(*restart, {}));
  if (files.empty()) throw InputError(fmt::format("no scenario file given. Usage: {}; see --help", usage));
  if (files.size() > 1) {
    throw InputError(
        fmt::format("{} is a second scenario file; quote an argument that holds spaces", inQuotes(files[1])));
  }
  CommandLine line{.scenario = files.front(),
                   .restart = restart,
                   .overwrite = has("overwrite"),
                   .check = has("check"),
                   .quiet = has("quiet")};
  line.shorthandScenario = scenarioFor(line.scenario);
  const std::filesystem::path name =
      extensionOf(line.scenario) == ".gz" ? line.scenario.stem().stem() : line.scenario.stem();
  line.output = has("output") ? std::filesystem::path(given["output"].as<std::string>()) : "results" / name;
  if (line.output.empty()) throw InputError("--output needs a folder");
  if (has("set")) line.overrides = given["set"].as<Words>();
  if (shorthand != nullptr && has(shorthand->option.c_str()))
    line.overrides.insert(line.overrides.begin(), shorthand->key + "=" + given[shorthand->option].as<std::string>());
  if (has("device")) line.device = parseDeviceChoice(given["device"].as<std::string>());
  if (has("threads")) line.threads = given["threads"].as<int>();
  return line;
}

}  // namespace coppice::detail
