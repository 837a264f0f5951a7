#include "coppice/flow/scenario/opening_ends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "coppice/core/detail/lower_case.hpp"
#include "coppice/core/magnitude.hpp"

namespace coppice::flow {
namespace {

using detail::Setting;
using detail::Value;

class EndAssignment {
 public:
  EndAssignment(const std::vector<VesselEnd>& ends, const detail::Domain& domain)
      : ends_(&ends), domain_(&domain), isTaken_(ends.size()) {}

  /// Those that an entry names by "end" or "near", or by sharing its name with a cap's group.
  std::vector<std::size_t> takeNamed(const Setting& entry) {
    const std::optional<Setting> key = entry.atMostOneOf({"disk", "end", "near"});
    if (key && key->key() == "disk") return {};
    if (ends_->empty()) {
      (key ? *key : entry["disk"])
          .refuse(
              std::string(key ? "cannot be used" : "is missing") +
              R"(: no mesh with inside = "fluid" has an open end or a flat cap in the domain, so the opening needs )"
              "disk = { center, normal, radius }");
    }
    if (!key) {
      const auto named = std::ranges::find(*ends_, entry["name"].text(), &VesselEnd::group);
      return named == ends_->end() ? std::vector<std::size_t>() : std::vector{take(entry, named - ends_->begin())};
    }
    if (key->key() == "near") {
      const Point point = key->point(domain_->dimensions);
      const std::size_t nearest = best([&](const VesselEnd& end) { return -magnitude(end.center - point); });
      if (magnitude((*ends_)[nearest].center - point) > magnitude(domain_->size()))
        key->refuse("lies far from the vessel. It is in metres, and the body's scale does not apply; " + listing());
      return {take(*key, nearest)};
    }
    std::vector<std::size_t> indices;
    for (const Setting& item : key->isList() ? key->items() : std::vector{*key})
      indices.push_back(take(item, find(item)));
    if (indices.empty()) key->refuse("must name at least one end; " + listing());
    return indices;
  }

  /// The largest that is left, or all of them.
  std::vector<std::size_t> takeRest(const Setting& entry, bool all) {
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < isTaken_.size() && (all || indices.empty()); ++index) {
      if (!isTaken_[index]) indices.push_back(take(entry, index));
    }
    if (indices.empty()) entry.refuse("has no disk, and no end is left for it; " + listing());
    return indices;
  }

 private:
  template <class Score>
  std::size_t best(const Score& score) const {
    return std::ranges::max_element(*ends_, {}, score) - ends_->begin();
  }

  std::size_t find(const Setting& item) const {
    const auto* const text = std::get_if<std::string>(&item.value().scalar);
    if (text == nullptr || (!text->empty() && text->find_first_not_of("0123456789") == std::string::npos &&
                            std::ranges::count(*ends_, *text, &VesselEnd::group) == 0)) {
      if (item.number() < 1 || item.number() > static_cast<double>(ends_->size()))
        item.refuse("is no end's number; " + listing());
      return item.integer(1, std::ssize(*ends_)) - 1;
    }
    if (const auto named = std::ranges::find(*ends_, *text, &VesselEnd::group); named != ends_->end() && !text->empty())
      return named - ends_->begin();
    for (int face = 0; face < 2 * domain_->dimensions; ++face) {
      if (detail::lowerCase(*text) != detail::faceKeys.at(face)) continue;
      return best([&](const VesselEnd& end) { return (face % 2 == 0 ? -1 : 1) * end.center[face / 2]; });
    }
    item.refuse(R"(must be an end's number, a cap's group, or a side such as "x_min"; )" + listing());
  }

  std::size_t take(const Setting& key, std::size_t index) {
    if (isTaken_[index])
      key.refuse(fmt::format("names end {}, which has an opening already; {}", index + 1, listing()));
    isTaken_[index] = true;
    return index;
  }

  std::string listing() const {
    constexpr std::size_t most = 12;
    std::vector<std::string> texts;
    for (std::size_t index = 0; index < std::min(ends_->size(), most); ++index)
      texts.push_back(endText(*ends_, index, *domain_));
    return fmt::format("the vessel has {}{}", fmt::join(texts, "; "), ends_->size() > most ? "; and more" : "");
  }

  const std::vector<VesselEnd>* ends_;
  const detail::Domain* domain_;
  std::vector<bool> isTaken_;
};

Value numbersOf(const std::vector<std::size_t>& indices) {
  std::vector<Value> numbers;
  numbers.reserve(indices.size());
  for (const std::size_t index : indices) numbers.emplace_back(static_cast<std::int64_t>(index) + 1);
  return numbers.size() == 1 ? numbers.front() : Value::list(numbers);
}

}  // namespace

std::vector<VesselEnd> vesselEndsOf(const std::vector<BodyReference>& bodies, const Grid& grid) {
  std::vector<VesselEnd> ends;
  for (const BodyReference& body : bodies) {
    std::ranges::copy_if(body.ends, std::back_inserter(ends), [&](const VesselEnd& end) {
      const Point inside = end.center + end.normal * grid.spacing;
      return componentMin(componentMax(inside, grid.bounds().min), grid.bounds().max) == inside;
    });
  }
  return ends;
}

std::vector<std::vector<std::size_t>> assignEnds(const std::vector<Setting>& entries,
                                                 const std::vector<VesselEnd>& ends, const detail::Domain& domain) {
  EndAssignment assignment(ends, domain);
  std::vector<std::vector<std::size_t>> assigned;
  std::vector<std::size_t> waiting;
  for (const Setting& entry : entries) {
    assigned.push_back(assignment.takeNamed(entry));
    if (assigned.back().empty() && !entry["disk"].exists()) waiting.push_back(assigned.size() - 1);
  }
  std::ranges::stable_partition(waiting, [&](std::size_t i) { return entries[i]["flow_rate"].exists(); });
  for (const std::size_t i : waiting) {
    const bool takesAll =
        i == waiting.back() && !entries[i]["flow_rate"].exists() && !entries[i]["windkessel"].exists();
    assigned[i] = assignment.takeRest(entries[i], takesAll);
    entries[i]["end"].replace(numbersOf(assigned[i]));
  }
  return assigned;
}

std::string endText(const std::vector<VesselEnd>& ends, std::size_t index, const detail::Domain& domain) {
  const VesselEnd& end = ends.at(index);
  return fmt::format("end {}{} at {}, {:.3g} m wide", index + 1,
                     end.group.empty() ? "" : " (" + detail::inQuotes(end.group) + ")", domain.text(end.center),
                     2 * end.radius);
}

}  // namespace coppice::flow
