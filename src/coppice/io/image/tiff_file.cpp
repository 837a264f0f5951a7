#include "coppice/io/image/tiff_file.hpp"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <string_view>

namespace coppice::detail {
namespace {

// Before 4.5, libtiff has one pair of handlers for the whole process. Messages that are not ours go on to the former.
thread_local std::string* currentComplaint = nullptr;
TIFFErrorHandler formerErrorHandler = nullptr;
TIFFErrorHandler formerWarningHandler = nullptr;

void record(const char* format, va_list arguments) {
  std::array<char, 256> message{};
  std::vsnprintf(message.data(), message.size(), format, arguments);
  if (currentComplaint->empty()) *currentComplaint = message.data();
}

void onError(const char* module, const char* format, va_list arguments) {
  if (currentComplaint == nullptr) {
    if (formerErrorHandler != nullptr) formerErrorHandler(module, format, arguments);
  } else if (module == nullptr || std::string_view(module) != "_TIFFVSetField") {  // That only drops an odd tag.
    record(format, arguments);
  }
}

/// Most warnings are about tags that do not matter. These tell of data that libtiff makes up or goes without.
bool tellsOfLoss(std::string_view module, std::string_view format) {
  return module == "JPEGLib" || module.starts_with("Fax") || module.starts_with("PackBits") ||
         format.starts_with("IO error");
}

void onWarning(const char* module, const char* format, va_list arguments) {
  if (currentComplaint == nullptr) {
    if (formerWarningHandler != nullptr) formerWarningHandler(module, format, arguments);
  } else if (module != nullptr && tellsOfLoss(module, format)) {
    record(format, arguments);
  }
}

/// The last one for a page that is not among them.
std::int64_t nearestTo(std::int64_t page, const PageOffsets& known) {
  return page >= 0 && page < std::ssize(known) ? page : std::ssize(known) - 1;
}

}  // namespace

TiffFile::Listener::Listener() {
  static std::once_flag installed;
  std::call_once(installed, [] {
    formerErrorHandler = TIFFSetErrorHandler(onError);
    formerWarningHandler = TIFFSetWarningHandler(onWarning);
  });
  currentComplaint = &complaint;
}

TiffFile::Listener::~Listener() { currentComplaint = nullptr; }

TiffFile::TiffFile(InputFile& file, std::int64_t page, PageOffsets& known)
    : file_(file), stream_(file, known.empty() ? 0 : known[nearestTo(page, known)]), tiff_(stream_.open(), TIFFClose) {
  check(tiff_ != nullptr);
  if (!isPage() && !nextPage()) file.refuse("the TIFF file holds only thumbnails or masks");
  if (known.empty()) known.push_back(TIFFCurrentDirOffset(get()));
  for (std::int64_t at = nearestTo(page, known); at != page && nextPage(); ++at) {
    known.push_back(TIFFCurrentDirOffset(get()));
  }
  file.requireIndex(page, std::ssize(known), "page");
}

bool TiffFile::isPage() const {
  return (field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0;
}

bool TiffFile::nextPage() {
  while (TIFFLastDirectory(get()) == 0) {
    check(TIFFReadDirectory(get()) != 0);
    if (isPage()) return true;
  }
  return false;
}

void TiffFile::check(bool succeeded) const {
  const std::string& complaint = listener_.complaint;
  if (succeeded && complaint.empty()) return;
  file_.refuse("the TIFF file is truncated or damaged" + (complaint.empty() ? "" : ": " + complaint));
}

}  // namespace coppice::detail
