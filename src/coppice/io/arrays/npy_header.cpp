#include "coppice/io/arrays/npy_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <string_view>

namespace coppice::detail {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// Reads the Python dictionary of a header from left to right.
class DictionaryReader {
 public:
  DictionaryReader(const InputFile& file, std::string_view text) : file_(file), rest_(text) {}

  bool accept(std::string_view token) {
    skipSpace();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse(fmt::format("`{}`", token));
  }

  /// Visits the elements up to `close`. A comma may follow the last.
  template <class Visit>
  void list(std::string_view close, const Visit& visit) {
    while (!accept(close)) {
      visit();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view quoted() {
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const std::size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) refuse("a string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::int64_t size() {
    skipSpace();
    std::int64_t value = 0;
    const auto [end, problem] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (problem != std::errc{} || value < 0) refuse("a size from 0 to 2^63");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // From Python 2.
    return value;
  }

  [[noreturn]] void refuse(const std::string& missing) const {
    file_.refuse("the .npy header is damaged: expected " + missing);
  }

 private:
  void skipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  const InputFile& file_;
  std::string_view rest_;
};

SampleType sampleTypeOf(const InputFile& file, std::string_view description) {
  using Kind = SampleType::Kind;
  std::string_view code = description;
  const bool bigEndian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code.size() == 2 && std::string_view("1248").find(code[1]) != std::string_view::npos) {
    const int bytes = code[1] - '0';
    if (code[0] == 'f' && bytes > 1) return {Kind::real, bytes, bigEndian};
    if (code[0] == 'i') return {Kind::signedInteger, bytes, bigEndian};
    if (code[0] == 'u' || code == "b1") return {Kind::unsignedInteger, bytes, bigEndian};
  }
  file.refuse(
      fmt::format("the array's type is '{}'; only real numbers of up to 64 bits, integers and booleans are read",
                  description.substr(0, 20)));
}

NpyHeader parseDictionary(const InputFile& file, std::string_view text) {
  DictionaryReader reader(file, text);
  NpyHeader header;
  std::vector<std::string_view> keys;
  reader.expect("{");
  reader.list("}", [&] {
    keys.push_back(reader.quoted());
    reader.expect(":");
    if (keys.back() == "descr") {
      if (reader.accept("[")) file.refuse("the array holds records; save one of their fields");
      header.type = sampleTypeOf(file, reader.quoted());
    } else if (keys.back() == "fortran_order") {
      header.fortranOrder = reader.accept("True");
      if (!header.fortranOrder) reader.expect("False");
    } else {
      reader.expect("(");
      reader.list(")", [&] { header.shape.push_back(reader.size()); });
    }
  });
  std::ranges::sort(keys);
  if (keys != std::vector<std::string_view>{"descr", "fortran_order", "shape"}) {
    reader.refuse("the keys descr, fortran_order and shape");
  }
  return header;
}

}  // namespace

NpyHeader readNpyHeader(InputFile& file) {
  const std::string start = file.start(magic.size());
  if (start.starts_with("PK")) file.refuse("this is a zip archive, such as .npz, and not a .npy file; unpack it");
  if (start != magic) file.refuse("this is not a .npy file");
  const int version = file.read<std::uint8_t>(6);
  if (version < 1 || version > 3) file.refuse(fmt::format("the .npy version is {}, and only 1 to 3 are read", version));
  const std::int64_t textStart = version == 1 ? 10 : 12;
  const std::int64_t length = version == 1 ? file.read<std::uint16_t>(8) : file.read<std::uint32_t>(8);
  file.require(textStart, length, "the header");
  // Only the types of records take more, and they are known by their start.
  constexpr std::int64_t longestText = 1 << 16;
  NpyHeader header = parseDictionary(file, file.start(textStart + std::min(length, longestText)).substr(textStart));
  header.dataStart = textStart + length;
  return header;
}

std::string npyHeaderBytes(std::int64_t items, const std::vector<std::int64_t>& itemShape) {
  const auto dictionary = [&](std::int64_t first) {
    return fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", first,
                       fmt::join(itemShape, ", "));
  };
  constexpr std::size_t prefixBytes = 10;
  constexpr std::size_t alignment = 64;
  const std::size_t length = ((prefixBytes + dictionary(INT64_MAX).size()) / alignment + 1) * alignment - prefixBytes;
  return std::string(magic) + std::string{1, 0, static_cast<char>(length % 256), static_cast<char>(length / 256)} +
         fmt::format("{:<{}}\n", dictionary(items), length - 1);
}

}  // namespace coppice::detail
