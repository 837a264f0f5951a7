#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string_view>

#include "coppice/core/error.hpp"
#include "coppice/geometry/triangle_mesh.hpp"

namespace coppice {
namespace {

constexpr std::size_t mostNamesListed = 100;

bool matches(std::string_view pattern, std::string_view name) {
  // Only the latest star ever needs to take more text.
  std::size_t afterStar = 0;
  std::size_t starEnd = 0;
  std::size_t i = 0;
  for (std::size_t j = 0; j < name.size();) {
    if (i < pattern.size() && pattern[i] == '*') {
      afterStar = ++i;
      starEnd = j;
    } else if (i < pattern.size() && (pattern[i] == '?' || pattern[i] == name[j])) {
      ++i;
      ++j;
    } else if (afterStar > 0) {
      i = afterStar;
      j = ++starEnd;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', i) == std::string_view::npos;
}

std::string namesOf(const TriangleMesh& mesh) {
  if (mesh.groups.empty()) return "the mesh has none, as only OBJ and text STL files name them";
  std::set<std::string_view> names;
  for (const MeshGroup& group : mesh.groups) names.insert(group.name);
  std::vector<std::string_view> listed(names.begin(), names.end());
  listed.resize(std::min(names.size(), mostNamesListed));
  return fmt::format("the groups are \"{}\"{}", fmt::join(listed, "\", \""),
                     listed.size() < names.size() ? fmt::format(" and {} more", names.size() - listed.size()) : "");
}

void setMatching(const TriangleMesh& mesh, std::string_view pattern, bool value, std::vector<bool>& kept) {
  bool found = false;
  for (const MeshGroup& group : mesh.groups) {
    if (!matches(pattern, group.name)) continue;
    found = true;
    for (std::size_t i = group.begin; i < std::min(group.end, kept.size()); ++i) kept[i] = value;
  }
  if (!found) throw InputError(fmt::format("no group matches \"{}\"; {}", pattern, namesOf(mesh)));
}

}  // namespace

TriangleMesh selectGroups(const TriangleMesh& mesh, std::span<const std::string> patterns) {
  const auto excludes = [](const std::string& pattern) { return pattern.starts_with('!'); };
  std::vector<bool> kept(mesh.triangles.size(), std::ranges::all_of(patterns, excludes));
  for (const std::string& pattern : patterns) {
    if (!excludes(pattern)) setMatching(mesh, pattern, true, kept);
  }
  for (const std::string& pattern : patterns) {
    if (excludes(pattern)) setMatching(mesh, std::string_view(pattern).substr(1), false, kept);
  }
  TriangleMesh selection{.vertices = mesh.vertices};
  std::vector<std::size_t> keptBefore{0};
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (kept[i]) selection.triangles.push_back(mesh.triangles[i]);
    keptBefore.push_back(selection.triangles.size());
  }
  for (const auto& [name, begin, end] : mesh.groups) {
    if (keptBefore.at(begin) < keptBefore.at(end))
      selection.groups.push_back({name, keptBefore[begin], keptBefore[end]});
  }
  if (selection.triangles.empty()) throw InputError("the patterns leave no triangle; " + namesOf(mesh));
  return selection;
}

}  // namespace coppice
