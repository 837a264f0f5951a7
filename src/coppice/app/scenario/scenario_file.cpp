#include "coppice/app/scenario/scenario_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "coppice/app/scenario/document.hpp"
#include "coppice/app/scenario/overrides.hpp"
#include "coppice/app/scenario/toml_text.hpp"
#include "coppice/core/error.hpp"

namespace coppice::detail {
namespace {

Words parameterNames(const Value& root) {
  const Value* const table = root.find("parameters");
  return table != nullptr ? table->keys : Words{};
}

Words namesUsedBy(const Setting& parameter) {
  const std::string* const text = std::get_if<std::string>(&parameter.value().scalar);
  try {
    return text != nullptr ? Expression::namesIn(*text) : Words{};
  } catch (const InputError&) {
    return {};  // Evaluating it gives the same error, with its place.
  }
}

/// Evaluates a parameter after those that it uses. `chain` holds the ones that wait for it.
void evaluate(const Setting& table, const std::string& name, Words& chain, Parameters& values) {
  if (values.contains(name)) return;
  const auto repeated = std::ranges::find(chain, name);
  if (repeated != chain.end()) {
    table[name].refuse(fmt::format("depends on itself: {} -> {}", fmt::join(repeated, chain.end(), " -> "), name));
  }
  chain.push_back(name);
  for (const std::string& used : namesUsedBy(table[name])) {
    if (table.value().find(used) != nullptr) evaluate(table, used, chain, values);
  }
  chain.pop_back();
  const double value = table[name].number();
  values[name] = value;
}

void evaluateParameters(const Setting& table, const Words& names, Parameters& values) {
  if (table.exists() && table.value().kind != Value::Kind::table) table.refuse("must be a table of names and numbers");
  if (names.size() > maxParameters) table.refuse(fmt::format("may hold at most {} names", maxParameters));
  for (const std::string& name : names) {
    if (Expression::canNameParameter(name)) continue;
    table[name].refuse(fmt::format("needs another name: {}", Expression::nameRule));
  }
  Words chain;
  for (const std::string& name : names) evaluate(table, name, chain, values);
}

}  // namespace

std::string readScenarioText(const std::filesystem::path& file) {
  std::string text(maxScenarioBytes + 1, '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.read(text.data(), std::ssize(text));
  if (stream.fail() && !stream.eof()) {
    throw InputError(fmt::format("{}: cannot read the scenario: {}", file.string(), std::strerror(errno)));
  }
  text.resize(stream.gcount());
  if (text.size() > maxScenarioBytes) {
    throw InputError(fmt::format("{}: a scenario may hold at most {} MiB", file.string(), maxScenarioBytes >> 20));
  }
  if (text.find('\0') != std::string::npos) {
    const char* advice = extensionOf(file) == ".toml" ? "save it as UTF-8, not UTF-16"
                                                      : "name a mesh, a scan or an image by a key in one";
    throw InputError(fmt::format("{}: a scenario is TOML text; {}", file.string(), advice));
  }
  return text;
}

Setting parseScenario(std::string_view text, const std::filesystem::path& file, const Words& overrides) {
  const auto document = std::make_shared<Document>(Document{.file = file, .root = parseToml(text, file.string())});
  const Words namesInFile = parameterNames(document->root);
  for (const std::string& assignment : overrides) applyOverride(document->root, assignment);
  const Words names = parameterNames(document->root);
  document->unusedNewParameters.insert(names.begin(), names.end());
  for (const std::string& name : namesInFile) document->unusedNewParameters.erase(name);

  Setting top(document);
  evaluateParameters(top["parameters"], names, document->parameters);
  return top;
}

}  // namespace coppice::detail
