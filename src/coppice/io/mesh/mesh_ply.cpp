#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "coppice/core/error.hpp"
#include "coppice/io/mesh/mesh_formats.hpp"
#include "coppice/io/mesh/mesh_text.hpp"

namespace coppice::detail {
namespace {

constexpr std::int64_t mostPlyCorners = 255;

struct Type {
  std::string_view name;
  std::string_view sizedName;
  std::size_t bytes;

  bool isReal() const { return sizedName.starts_with("float"); }
  bool isSigned() const { return !name.starts_with('u'); }
};

constexpr std::array<Type, 8> types{{{"char", "int8", 1},
                                     {"uchar", "uint8", 1},
                                     {"short", "int16", 2},
                                     {"ushort", "uint16", 2},
                                     {"int", "int32", 4},
                                     {"uint", "uint32", 4},
                                     {"float", "float32", 4},
                                     {"double", "float64", 8}}};

constexpr std::string_view cornersName = "vertex_indices";

struct Property {
  std::string_view name;  ///< "x", "y", "z" or `cornersName`. Empty for a property that holds no geometry.
  const Type* type = nullptr;
  const Type* countType = nullptr;  ///< Set for a list.
};

struct Element {
  std::string_view name;  ///< "vertex", "face", "tristrips", or empty for any other.
  std::int64_t count = 0;
  std::vector<Property> properties;
};

struct Header {
  std::string_view format;
  std::vector<Element> elements;
};

/// The one of `keywords` that a word is, or nothing.
std::string_view keywordAt(const MeshLines& lines, std::size_t word, std::initializer_list<std::string_view> keywords) {
  const auto* found = std::ranges::find_if(keywords, [&](std::string_view keyword) { return lines.is(word, keyword); });
  return found == keywords.end() ? std::string_view{} : *found;
}

const Type* typeAt(const MeshLines& lines, std::size_t word) {
  for (const Type& type : types) {
    if (lines.is(word, type.name) || lines.is(word, type.sizedName)) return &type;
  }
  lines.fail(quotedWord(lines.words()[word]) + " is not a PLY type");
}

Property readProperty(const MeshLines& lines, std::string_view element) {
  const bool isList = lines.is(1, "list");
  if (lines.words().size() != (isList ? 5U : 3U)) lines.fail("a property needs a type and a name");
  if (!isList) return {element == "vertex" ? keywordAt(lines, 2, {"x", "y", "z"}) : "", typeAt(lines, 1)};
  const bool holdsCorners =
      (element == "face" || element == "tristrips") && (lines.is(4, cornersName) || lines.is(4, "vertex_index"));
  const Property list{holdsCorners ? cornersName : "", typeAt(lines, 3), typeAt(lines, 2)};
  if (list.countType->isReal() || (holdsCorners && list.type->isReal())) {
    lines.fail("a list's length and a face's corners must be whole numbers");
  }
  return list;
}

Header readHeader(MeshLines& lines) {
  if (!lines.next() || !lines.is(0, "ply")) throw InputError("this is not a PLY file: it does not start with \"ply\"");
  Header header;
  while (lines.next()) {
    if (lines.is(0, "end_header")) {
      if (header.format.empty())
        lines.fail("the header names no format: ascii, binary_little_endian or binary_big_endian");
      return header;
    }
    if (lines.is(0, "format")) {
      header.format = keywordAt(lines, 1, {"ascii", "binary_little_endian", "binary_big_endian"});
    } else if (lines.is(0, "element") && lines.words().size() == 3) {
      header.elements.push_back(
          {keywordAt(lines, 1, {"vertex", "face", "tristrips"}), lines.integer(lines.words()[2])});
      if (header.elements.back().count < 0) lines.fail("an element's count is negative");
    } else if (lines.is(0, "property") && !header.elements.empty()) {
      header.elements.back().properties.push_back(readProperty(lines, header.elements.back().name));
    } else if (!lines.is(0, "comment") && !lines.is(0, "obj_info")) {
      lines.fail(quotedWord(lines.words()[0]) + " is out of place in a PLY header, or its line is incomplete");
    }
  }
  lines.fail("the file is truncated; \"end_header\" should follow");
}

/// The count of the element `name`, which must come once and have each of `properties` once.
std::int64_t requireElement(const Header& header, std::string_view name,
                            std::initializer_list<std::string_view> properties) {
  const auto element = std::ranges::find(header.elements, name, &Element::name);
  if (element == header.elements.end() || element->count == 0) {
    throw InputError(fmt::format("the file holds no triangles, as it has no {}", name));
  }
  if (std::ranges::count(header.elements, name, &Element::name) > 1) {
    throw InputError(fmt::format("the header lists the element \"{}\" twice", name));
  }
  for (const std::string_view property : properties) {
    if (std::ranges::count(element->properties, property, &Property::name) != 1) {
      throw InputError(fmt::format(R"(the element "{}" needs one property "{}")", name, property));
    }
  }
  return element->count;
}

/// Steps through the values after the header, and keeps those that hold geometry.
class Body {
 public:
  Body(MeshLines& lines, std::string_view format, std::int64_t vertexCount, ParsedMesh& parsed)
      : lines_(&lines),
        bytes_(lines.rest()),
        isText_(format == "ascii"),
        order_(format == "binary_big_endian" ? std::endian::big : std::endian::little),
        vertexCount_(vertexCount),
        parsed_(&parsed) {}

  void read(const Element& element) {
    if (element.properties.empty()) return;
    for (std::int64_t record = 0; record < element.count; ++record) {
      if (isText_ && !lines_->next()) failTruncated();
      word_ = 0;
      if (element.name == "vertex") parsed_->mesh.vertices.emplace_back();
      for (const Property& property : element.properties) {
        if (property.name.empty()) {
          skip(property);
        } else if (element.name == "vertex") {
          parsed_->mesh.vertices.back()[property.name[0] - 'x'] = takeReal(*property.type);
        } else if (element.name == "face") {
          readFace(property);
        } else {
          readStrips(property);
        }
      }
      if (isText_ && word_ < lines_->words().size()) fail("there are more values than the header lists");
    }
  }

  /// More records mean that the header's counts are too low, and that part of the surface would be lost.
  void expectEnd() {
    const bool more =
        isText_ ? lines_->next() : bytes_.find_first_not_of(std::string_view(" \r\n\0", 4)) != std::string_view::npos;
    if (more) fail("the file holds more than its header promises");
  }

 private:
  std::int64_t takeLength(const Property& list) {
    const std::int64_t length = takeInteger(*list.countType);
    if (length < 0) fail("a list's length is negative");
    return length;
  }

  void skip(const Property& property) {
    for (std::int64_t left = property.countType != nullptr ? takeLength(property) : 1; left > 0; --left) {
      take(*property.type);
    }
  }

  void addCorner(std::int64_t vertex) {
    if (vertex < 0 || vertex >= vertexCount_) {
      fail(fmt::format("a face uses vertex {}, but the file has only 0 to {}", vertex, vertexCount_ - 1));
    }
    corners_.push_back(static_cast<std::int32_t>(vertex));
  }

  void readFace(const Property& list) {
    const std::int64_t length = takeInteger(*list.countType);
    if (length < 3 || length > mostPlyCorners) {
      fail(fmt::format("a face needs 3 to {} corners, not {}", mostPlyCorners, length));
    }
    corners_.clear();
    while (std::ssize(corners_) < length) addCorner(takeInteger(*list.type));
    parsed_->addFace(corners_);
  }

  /// Each vertex makes a triangle with the two before it, which faces the other way than the last. -1 starts anew.
  void readStrips(const Property& list) {
    corners_.clear();
    for (std::int64_t left = takeLength(list); left > 0; --left) {
      const std::int64_t vertex = takeInteger(*list.type);
      if (vertex == -1) {
        corners_.clear();
        continue;
      }
      addCorner(vertex);
      const std::size_t n = corners_.size();
      if (n < 3) continue;
      parsed_->mesh.triangles.push_back({corners_[n - 2 - n % 2], corners_[n - 3 + n % 2], corners_[n - 1]});
    }
  }

  std::string_view take(const Type& type) {
    if (isText_) {
      if (word_ == lines_->words().size()) fail("there are fewer values than the header lists");
      return lines_->words()[word_++];
    }
    if (bytes_.size() < type.bytes) failTruncated();
    return std::exchange(bytes_, bytes_.substr(type.bytes)).substr(0, type.bytes);
  }

  double takeReal(const Type& type) {
    if (!type.isReal()) return static_cast<double>(takeInteger(type));
    const std::string_view value = take(type);
    if (isText_) return lines_->real(value);
    return type.bytes == 4 ? binaryNumber<float>(value, order_) : binaryNumber<double>(value, order_);
  }

  std::int64_t takeInteger(const Type& type) {
    const std::string_view value = take(type);
    if (isText_) return lines_->integer(value);
    std::int64_t number = 0;
    for (std::size_t i = 0; i < type.bytes; ++i) {
      number = number << 8 | static_cast<unsigned char>(value[order_ == std::endian::big ? i : type.bytes - 1 - i]);
    }
    const std::int64_t range = std::int64_t{1} << (8 * type.bytes);
    return type.isSigned() && number >= range / 2 ? number - range : number;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    if (isText_) lines_->fail(cause);
    throw InputError(cause);
  }
  [[noreturn]] void failTruncated() const { fail("the file is truncated; it holds less than its header promises"); }

  MeshLines* lines_;
  std::size_t word_ = 0;
  std::string_view bytes_;
  bool isText_;
  std::endian order_;
  std::int64_t vertexCount_;
  ParsedMesh* parsed_;
  std::vector<std::int32_t> corners_;
};

}  // namespace

ParsedMesh parsePly(std::string_view bytes) {
  MeshLines lines(bytes);
  const Header header = readHeader(lines);
  const std::int64_t vertexCount = requireElement(header, "vertex", {"x", "y", "z"});
  const bool hasStrips = std::ranges::any_of(
      header.elements, [](const Element& element) { return element.name == "tristrips" && element.count > 0; });
  requireElement(header, hasStrips ? "tristrips" : "face", {cornersName});
  ParsedMesh parsed;
  Body body(lines, header.format, vertexCount, parsed);
  for (const Element& element : header.elements) body.read(element);
  body.expectEnd();
  return parsed;
}

}  // namespace coppice::detail
