#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <string_view>

#include "coppice/core/error.hpp"
#include "coppice/io/mesh/mesh_formats.hpp"
#include "coppice/io/mesh/mesh_text.hpp"

namespace coppice::detail {
namespace {

/// Cutting a polygon up takes time that grows with the square of its corners.
constexpr std::size_t mostCorners = 4096;

/// Whether a word could name a statement. Those that hold no geometry are many, and programs add their own.
bool isKeyword(std::string_view word) {
  return word == "curv2" ||
         std::ranges::all_of(word, [](unsigned char letter) { return std::isalpha(letter) != 0 || letter == '_'; });
}

/// Returns the largest vertex number that the face uses.
std::int64_t readFace(const MeshLines& lines, std::int64_t verticesSoFar, std::vector<std::int32_t>& face) {
  const std::size_t corners = lines.words().size() - 1;
  if (corners < 3 || corners > mostCorners) {
    lines.fail(fmt::format("a face needs 3 to {} corners, not {}", mostCorners, corners));
  }
  std::int64_t largest = 0;
  face.clear();
  for (std::size_t corner = 1; corner <= corners; ++corner) {
    const std::string_view word = lines.words()[corner];
    const std::int64_t given = lines.integer(word.substr(0, word.find('/')));
    const std::int64_t vertex = given < 0 ? verticesSoFar + 1 + given : given;
    if (vertex < 1) lines.fail(fmt::format("a face uses vertex {}, which does not exist; they count from 1", given));
    largest = std::max(largest, vertex);
    face.push_back(static_cast<std::int32_t>(vertex - 1));
  }
  return largest;
}

/// The names that the faces since the latest `g`, or the latest `o`, go by.
class OpenGroups {
 public:
  explicit OpenGroups(std::vector<MeshGroup>& closed) : closed_(&closed) {}

  void close(std::size_t triangles) {
    for (const std::string& name : names_) {
      if (triangles > begin_) closed_->push_back({name, begin_, triangles});
    }
    names_.clear();
    begin_ = triangles;
  }

  /// A `g` line may list several groups, and some programs write one name with blanks there. So both count.
  void open(const MeshLines& lines, std::size_t triangles) {
    close(triangles);
    const auto& words = lines.words();
    if (words.size() > 2 && lines.is(0, "g")) names_.assign(words.begin() + 1, words.end());
    if (words.size() > 1) names_.push_back(lines.name());
  }

 private:
  std::vector<MeshGroup>* closed_;
  std::vector<std::string> names_;
  std::size_t begin_ = 0;
};

}  // namespace

ParsedMesh parseObj(std::string_view bytes) {
  MeshLines lines(bytes);
  if (bytes.find('\0') < bytes.find_last_not_of('\0')) throw InputError("this is not an OBJ file: it is not text");
  ParsedMesh parsed;
  auto& [vertices, triangles, groups] = parsed.mesh;
  std::vector<std::int32_t> face;
  std::int64_t largestUsed = 0;
  OpenGroups group(groups);
  OpenGroups object(groups);
  while (lines.next()) {
    lines.applyObjSyntax();
    if (lines.words().empty()) continue;
    if (lines.is(0, "v")) {
      vertices.push_back(lines.point(1));
      // A weight or a colour may follow. Five numbers are neither, and come from digits grouped by blanks.
      if (lines.words().size() == 6) lines.fail("a vertex has five numbers");
    } else if (lines.is(0, "f")) {
      largestUsed = std::max(largestUsed, readFace(lines, std::ssize(vertices), face));
      parsed.addFace(face);
    } else if (lines.is(0, "g") || lines.is(0, "o")) {
      (lines.is(0, "o") ? object : group).open(lines, triangles.size());
    } else if (!isKeyword(lines.words()[0])) {
      lines.fail(quotedWord(lines.words()[0]) + " is not an OBJ statement");
    }
  }
  if (largestUsed > std::ssize(vertices)) {
    throw InputError(fmt::format("a face uses vertex {}, but the file has only {}", largestUsed, vertices.size()));
  }
  group.close(triangles.size());
  object.close(triangles.size());
  return parsed;
}

}  // namespace coppice::detail
