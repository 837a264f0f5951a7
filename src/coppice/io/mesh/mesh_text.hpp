#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/core/vector3.hpp"

namespace coppice::detail {

/// Walks through the lines of a mesh file that are not blank, whatever their line ends, and past a byte-order mark.
class MeshLines {
 public:
  /// Throws InputError for UTF-16.
  explicit MeshLines(std::string_view text);

  /// Moves to the next line, and says whether there is one. At the end, it fails if commas may set off thousands.
  bool next();
  /// Drops the words from the one that starts with `#`, and joins the next line on after a final backslash.
  void applyObjSyntax();

  /// Never empty after `next`.
  const std::vector<std::string_view>& words() const { return words_; }
  /// Whether the word is there, and is the lower-case `keyword` in any letter case.
  bool is(std::size_t word, std::string_view keyword) const;
  /// The words after the first, with one blank between them.
  std::string name() const;
  /// The bytes after this line.
  std::string_view rest() const { return rest_; }

  /// Fails unless the text is a whole number.
  std::int64_t integer(std::string_view text) const;

  /// Fails unless the text is a finite number within the range of single precision.
  double real(std::string_view text);
  /// Fails unless the three words from `first` on are coordinates.
  Point point(std::size_t first);

  /// Throws InputError with the line's number.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  void appendLine();

  std::string_view rest_;
  std::vector<std::string_view> words_;
  std::int64_t number_ = 0;
  bool hasLineEnd_ = true;
  char decimalMark_ = 0;  ///< Set by the first number that can be read in one way only.
  std::string doubt_;     ///< The refusal of the first number like 1,250.
};

/// Text from a file, in quotes, and short and plain enough for a message.
std::string quotedWord(std::string_view word);

}  // namespace coppice::detail
