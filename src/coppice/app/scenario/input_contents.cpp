#include "coppice/app/scenario/input_contents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "coppice/app/scenario/scenario_changes.hpp"
#include "coppice/io/files/checksum.hpp"
#include "coppice/io/files/file_mark.hpp"
#include "coppice/io/image/tiff_stack.hpp"

namespace coppice::detail {
namespace {

namespace fs = std::filesystem;

/// The file itself, or the slices of a folder.
std::vector<fs::path> partsOfInput(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) ? tiffFilesIn(path) : std::vector{path};
}

std::int64_t lengthOfInput(const fs::path& file) {
  std::error_code missing;
  const std::uintmax_t bytes = fs::file_size(file, missing);
  return missing ? 0 : static_cast<std::int64_t>(bytes);
}

}  // namespace

double InputContents::Input::keyChecksum() const {
  return static_cast<double>(checksumOf(std::as_bytes(std::span(key))));
}

double InputContents::Input::contentChecksum() {
  if (!checksum) {
    std::int64_t sum = 0;
    for (const fs::path& part : partsOfInput(path)) sum = checksumOfFile(part, 0, lengthOfInput(part), sum).value_or(0);
    checksum = sum;
  }
  return static_cast<double>(*checksum);
}

InputContents::InputContents(const Setting& scenario) {
  constexpr std::int64_t mostBytesAtOnce = 1 << 28;
  for (const auto& [key, path] : scenario.files()) {
    Input& input = inputs_.emplace_back(Input{key, path});
    for (const fs::path& part : partsOfInput(path)) input.bytes += lengthOfInput(part);
    if (input.bytes <= mostBytesAtOnce) input.contentChecksum();
  }
}

std::vector<double> InputContents::values(const Words& freeKeys) {
  std::vector<double> numbers;
  for (Input& input : inputs_) {
    if (isAmong(input.key, freeKeys)) continue;
    numbers.insert(numbers.end(), {input.keyChecksum(), static_cast<double>(input.bytes), input.contentChecksum()});
  }
  return numbers;
}

std::optional<std::string> InputContents::firstChange(std::span<const double> earlier, const Words& freeKeys) {
  std::map<double, std::pair<double, double>> known;
  for (std::size_t i = 0; i + 2 < earlier.size(); i += 3) known[earlier[i]] = {earlier[i + 1], earlier[i + 2]};
  for (Input& input : inputs_) {
    const auto entry = known.find(input.keyChecksum());
    if (entry == known.end() || isAmong(input.key, freeKeys)) continue;
    if (entry->second == std::pair(static_cast<double>(input.bytes), input.contentChecksum())) continue;
    return fmt::format("{}, which {} names, is not the file that it started from", input.path.string(),
                       inQuotes(input.key));
  }
  return std::nullopt;
}

}  // namespace coppice::detail
