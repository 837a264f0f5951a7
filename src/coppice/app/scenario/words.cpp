#include "coppice/app/scenario/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace coppice::detail {
namespace {

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> previous = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::vector<std::size_t> next(b.size() + 1, i);
    for (std::size_t j = 1; j <= b.size(); ++j) {
      next[j] = std::min({row[j] + 1, next[j - 1] + 1, row[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) next[j] = std::min(next[j], previous[j - 2] + 1);
    }
    previous = std::move(row);
    row = std::move(next);
  }
  return row.back();
}

}  // namespace

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string inQuotes(std::string_view text) {
  constexpr std::size_t longest = 120;
  return fmt::format(R"("{}{}")", text.substr(0, longest), text.size() > longest ? "..." : "");
}

std::string alternatives(const Words& words) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0) text += i + 1 == words.size() ? " or " : ", ";
    text += inQuotes(words[i]);
  }
  return text;
}

std::optional<std::string> nearest(std::string_view word, const Words& candidates) {
  constexpr std::size_t longestCompared = 100;
  const std::string given = lowerCase(word.substr(0, longestCompared));
  std::optional<std::string> best;
  std::size_t least = (given.size() + 1) / 3 + 1;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = editDistance(given, lowerCase(candidate.substr(0, longestCompared)));
    if (distance >= least) continue;
    least = distance;
    best = candidate;
  }
  return best;
}

std::string suggestion(std::string_view word, const Words& candidates) {
  constexpr std::size_t mostListed = 32;
  if (const auto close = nearest(word, candidates)) return fmt::format("; did you mean {}?", inQuotes(*close));
  return candidates.empty() || candidates.size() > mostListed ? "" : "; expected " + alternatives(candidates);
}

}  // namespace coppice::detail
