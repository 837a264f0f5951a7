#include "coppice/io/whole_file.hpp"

#include "coppice/core/error.hpp"
#include "coppice/io/files/partial_file.hpp"

namespace coppice::detail {

void writeWholeFile(const std::filesystem::path& file, std::string_view content) {
  PartialFile partial(file);
  partial.append(std::as_bytes(std::span(content)));
  partial.commit();
}

void makeFolder(const std::filesystem::path& folder) {
  std::error_code cause;
  std::filesystem::create_directories(folder, cause);
  if (cause) throw Error("cannot make the folder " + folder.string() + ": " + cause.message());
}

}  // namespace coppice::detail
