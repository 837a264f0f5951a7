#pragma once

#include <filesystem>
#include <fstream>
#include <vector>

#include "coppice/app/scenario/words.hpp"
#include "coppice/comm/communicator.hpp"

namespace coppice::detail {

/// A table of numbers that rank 0 writes, and that is up to date after every call. A failure is an Error on rank 0.
class CsvFile {
 public:
  using Row = std::vector<double>;

  /// How much of a file is written.
  struct Mark {
    std::int64_t bytes = 0;
    std::int64_t checksum = 0;
  };

  /// Whether a file starts with these columns, and with what was written up to `mark`.
  static bool reaches(const std::filesystem::path& file, const Words& columns, const Mark& mark);

  /// Goes on from a mark that the file `reaches`, and drops what follows it.
  CsvFile(const Communicator& communicator, std::filesystem::path file, const Mark& mark);
  /// A spreadsheet takes every column's name as text: one that could start a formula gets a leading apostrophe.
  CsvFile(const Communicator& communicator, std::filesystem::path file, const Words& columns);

  /// Numbers read back to the same bits.
  void append(const std::vector<Row>& rows);
  /// One row whose first cell is text, guarded as a column's name is.
  void append(const std::string& label, const Row& row);

  /// Waits until the disk holds all rows. The mark is rank 0's.
  Mark settle() const;
  const Mark& written() const { return written_; }

 private:
  void write(const std::string& text);

  bool writes_;
  std::filesystem::path file_;
  std::ofstream stream_;
  Mark written_;
};

}  // namespace coppice::detail
