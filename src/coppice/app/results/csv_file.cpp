#include "coppice/app/results/csv_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iomanip>
#include <sstream>
#include <utility>

#include "coppice/core/error.hpp"
#include "coppice/io/files/checksum.hpp"
#include "coppice/io/files/descriptor.hpp"

namespace coppice::detail {
namespace {

std::string asText(std::string name) {
  const std::size_t start = name.find_first_not_of(" \t");
  if (start != std::string::npos && name.find_first_of("=+-@") == start) name = fmt::format("'{}", name);
  if (name.find_first_of(",;\"\r\n") == std::string::npos) return name;
  std::ostringstream quoted;
  quoted << std::quoted(name, '"', '"');
  return quoted.str();
}

std::string headerOf(const Words& columns) {
  Words header;
  for (const std::string& column : columns) header.push_back(asText(column));
  return fmt::format("{}\n", fmt::join(header, ","));
}

}  // namespace

bool CsvFile::reaches(const std::filesystem::path& file, const Words& columns, const Mark& mark) {
  std::ifstream stream(file, std::ios::binary);
  std::string part = headerOf(columns);
  Mark read;
  while (read.bytes < mark.bytes && stream.read(part.data(), std::ssize(part))) {
    if (read.bytes == 0 && part != headerOf(columns)) return false;
    read = {read.bytes + std::ssize(part), checksumOf(std::as_bytes(std::span(part)), read.checksum)};
    part.resize(std::clamp<std::int64_t>(mark.bytes - read.bytes, 0, 1 << 20));
  }
  return read.bytes == mark.bytes && read.checksum == mark.checksum;
}

CsvFile::CsvFile(const Communicator& communicator, std::filesystem::path file, const Mark& mark)
    : writes_(communicator.rank() == 0), file_(std::move(file)), written_(mark) {
  if (!writes_) return;
  std::filesystem::resize_file(file_, mark.bytes);
  stream_.open(file_, std::ios::binary | std::ios::app);
  write("");
}

CsvFile::CsvFile(const Communicator& communicator, std::filesystem::path file, const Words& columns)
    : writes_(communicator.rank() == 0), file_(std::move(file)) {
  if (!writes_) return;
  stream_.open(file_, std::ios::binary);
  write(headerOf(columns));
}

void CsvFile::append(const std::vector<Row>& rows) {
  if (!writes_) return;
  std::string text;
  for (const Row& row : rows) text += fmt::format("{}\n", fmt::join(row, ","));
  write(text);
}

void CsvFile::append(const std::string& label, const Row& row) {
  if (writes_) write(fmt::format("{},{}\n", asText(label), fmt::join(row, ",")));
}

CsvFile::Mark CsvFile::settle() const {
  // A table that its user has removed must not cost the checkpoint.
  if (writes_ && std::filesystem::exists(file_)) Descriptor(file_, O_RDONLY).synchronize();
  return written_;
}

void CsvFile::write(const std::string& text) {
  if (!(stream_ << text << std::flush)) {
    const std::string cause = std::strerror(errno);
    // Half a row would pass for a whole one with other numbers.
    std::error_code ignored;
    if (stream_.is_open()) {
      stream_.close();
      std::filesystem::resize_file(file_, written_.bytes, ignored);
    }
    throw Error(fmt::format("cannot write {}: {}", file_.string(), cause));
  }
  written_ = {written_.bytes + std::ssize(text), checksumOf(std::as_bytes(std::span(text)), written_.checksum)};
}

}  // namespace coppice::detail
