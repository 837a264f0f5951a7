#include "coppice/io/checkpoint/checkpoint_reader.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/core/error.hpp"
#include "coppice/core/text.hpp"
#include "coppice/io/checkpoint/checkpoint_format.hpp"
#include "coppice/io/checkpoint/hdf5.hpp"
#include "coppice/io/files/descriptor.hpp"

namespace coppice::detail {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuseAsMismatched(const std::string& cause) {
  throw InputError("does not match this run: " + cause);
}

/// Any failure but a refusal, which has its own words, comes from damage.
void refusingTogether(const Communicator& ranks, const std::function<void()>& work) {
  try {
    failTogether(ranks, [&] {
      try {
        work();
      } catch (const InputError&) {
        throw;
      } catch (const MemoryError& error) {
        throw InputError(fmt::format("cannot be read: {}", error.what()));
      } catch (const Error& error) {
        throw InputError(fmt::format("is damaged: {}", error.what()));
      }
    });
  } catch (const Error& error) {
    throw InputError(error.what());
  }
}

hdf5::Handle openFile(const fs::path& file) {
  try {
    const Descriptor trial(file, O_RDONLY | O_NONBLOCK);
    if (!fs::is_regular_file(file)) throw Error("it is not a file");
  } catch (const Error& error) {
    throw InputError(fmt::format("cannot be read: {}", error.what()));
  }
  hdf5::start();
  if (fs::is_empty(file)) throw InputError("is truncated: it is empty");
  if (H5Fis_hdf5(file.c_str()) == 0) throw InputError("is damaged, or no checkpoint: it is not an HDF5 file");
  const hdf5::Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // No checkpoint changes once it has its name, and parallel file systems often have no locks.
  hdf5::check(H5Pset_file_locking(access, false, true));
  try {
    return hdf5::Handle(H5Fopen(file.c_str(), H5F_ACC_RDONLY, access));
  } catch (const Error& error) {
    if (!std::string_view(error.what()).starts_with("truncated")) throw;
    throw InputError(fmt::format("is truncated: it ends after {} bytes", fs::file_size(file)));
  }
}

/// A field or a list in the file.
class StoredPart {
 public:
  StoredPart(hid_t file, const std::string& group, std::string name, ElementType type, int columns)
      : name_(std::move(name)),
        values_(hdf5::Table::open(file, group + "/values")),
        pieces_(hdf5::Table::open(file, group + "/pieces")) {
    if (!pieces_.hasType(H5T_NATIVE_INT64) || pieces_.columns() != StoredPiece::columns) fail();
    if (!values_.hasType(hdf5::typeOf(type)) || values_.columns() != columns) {
      refuseAsMismatched(fmt::format("its \"{}\" has another precision or number of components", name_));
    }
  }

  /// All of them, a few at a time.
  void forEachPiece(const std::function<void(const StoredPiece&)>& visit) const {
    constexpr std::int64_t atOnce = 1 << 14;
    std::vector<StoredPiece> some;
    for (std::int64_t first = 0; first < pieces_.rows(); first += atOnce) {
      some.resize(std::min(atOnce, pieces_.rows() - first));
      pieces_.read(first, std::as_writable_bytes(std::span(some)));
      for (const StoredPiece& piece : some) {
        if (piece.ownChecksum != piece.expectedOwnChecksum() || piece.rows < 1 || piece.rows > maxPieceBytes) fail();
        visit(piece);
      }
    }
  }

  template <class T>
  void read(const StoredPiece& piece, std::vector<T>& values) const {
    values.resize(piece.rows * values_.rowBytes() / sizeof(T));
    values_.read(piece.firstRow, std::as_writable_bytes(std::span(values)));
    if (checksumOf(std::as_bytes(std::span(values))) != piece.checksum) fail();
  }

  [[noreturn]] void fail() const { throw Error(fmt::format("\"{}\" fails its checksum", name_)); }

 private:
  std::string name_;
  hdf5::Table values_;
  hdf5::Table pieces_;
};

/// The rows of `box` out of those of `whole`.
void cutOut(std::span<const std::byte> values, const CellInterval& whole, const CellInterval& box,
            std::vector<std::byte>& part) {
  const std::size_t cellBytes = values.size() / whole.cellCount();
  part.resize(box.cellCount() * cellBytes);
  CellInterval{box.min, {box.min.x, box.max.y, box.max.z}}.forEach([&](const Cell& start) {
    std::memcpy(&part[box.indexOf(start) * cellBytes], &values[whole.indexOf(start) * cellBytes],
                box.size().x * cellBytes);
  });
}

void restoreCells(const StoredPart& stored, const Forest& forest, const CellData& data) {
  std::vector<std::byte> values;
  std::vector<std::byte> part;
  stored.forEachPiece([&](const StoredPiece& piece) {
    if (piece.level < 0 || piece.level >= forest.levels()) refuseAsMismatched("it has finer levels");
    const auto level = static_cast<int>(piece.level);
    const CellInterval domain = CellInterval::ofSize(forest.cells(level));
    if (piece.cells.intersection(domain) != piece.cells || piece.rows != piece.cells.cellCount()) stored.fail();
    values.clear();
    forest.trees().forEachPlace(level, piece.cells, [&](const BlockId& id, const Cell& /*shift*/) {
      const std::optional<int> block = forest.localIndex(forest.find(id).value_or(-1));
      if (!block) return;
      if (values.empty()) stored.read(piece, values);
      const CellInterval box = piece.cells.intersection(forest.interval(id));
      if (box != piece.cells) cutOut(values, piece.cells, box, part);
      data.write(*block, box, box != piece.cells ? part : values);
    });
  });
}

void readWholeField(hid_t file, const std::string& name,
                    const std::function<void(int, const CellInterval&, std::span<const double>)>& visit) {
  const hdf5::Table table = hdf5::Table::open(file, "cells/" + name + "/values");
  for (const ElementType type : {ElementType::float32, ElementType::float64, ElementType::int32, ElementType::uint8}) {
    if (!table.hasType(hdf5::typeOf(type))) continue;
    const StoredPart stored(file, "cells/" + name, name, type, static_cast<int>(table.columns()));
    visitElementType(type, [&]<class Number>(Number) {
      std::vector<Number> values;
      stored.forEachPiece([&](const StoredPiece& piece) {
        if (piece.rows != piece.cells.cellCount() || piece.level < 0 || piece.level > 30) stored.fail();
        stored.read(piece, values);
        visit(static_cast<int>(piece.level), piece.cells, std::vector<double>(values.begin(), values.end()));
      });
    });
    return;
  }
  throw InputError(fmt::format("holds \"{}\" in a type that only a restart reads", name));
}

void restoreList(const StoredPart& stored, const Forest& forest, const ListedData& data) {
  const CellInterval domain = CellInterval::ofSize(forest.cells(data.level));
  CellInterval bounds{domain.max + Cell{1, 1, 1}, {-1, -1, -1}};
  std::unordered_multimap<std::int64_t, std::size_t> wanted;
  for (const Cell& cell : data.cells) {
    bounds = {componentMin(bounds.min, cell), componentMax(bounds.max, cell)};
    wanted.emplace(domain.indexOf(cell), wanted.size());
  }
  std::vector<double> values = data.read();
  std::vector<double> rows;
  stored.forEachPiece([&](const StoredPiece& piece) {
    if (piece.cells.intersection(bounds).empty()) return;
    stored.read(piece, rows);
    for (auto row = rows.begin(); row != rows.end(); row += 3 + data.components) {
      const auto [first, end] = wanted.equal_range(domain.indexOf(Point{row[0], row[1], row[2]}.as<std::int64_t>()));
      for (auto found = first; found != end; ++found) {
        std::copy_n(row + 3, data.components, &values[found->second * data.components]);
      }
      wanted.erase(first, end);
    }
  });
  // Where a level ends, a copy may stand for a cell that nobody lists. It keeps its value.
  if (std::ranges::any_of(wanted, [&](const auto& missing) { return missing.second < data.ownCells().size(); }))
    refuseAsMismatched(fmt::format("its \"{}\" belongs to other cells; has a body changed?", data.name));
  data.write(values);
}

}  // namespace

class CheckpointReader::File {
 public:
  explicit File(const fs::path& file) : handle_(openFile(file)), bytes_(fs::file_size(file)) {
    const htri_t isOurs = H5Aexists(handle_, versionAttribute);
    hdf5::check(isOurs);
    if (isOurs == 0) throw InputError("is an HDF5 file, but no checkpoint");
    if (const std::int64_t version = hdf5::readAttribute(handle_, versionAttribute); version > checkpointVersion) {
      throw InputError(fmt::format("has the format version {}, and this Coppice reads up to {}: use a newer one",
                                   version, checkpointVersion));
    }
    // Some are needed only once the run has begun to change its results.
    if (!hdf5::holds(handle_, "values")) return;
    for (const std::string& name : hdf5::membersOf(handle_, "values", H5I_DATASET)) {
      note<double>("values/" + name, ElementType::float64);
    }
  }

  /// A text or a small array.
  template <class T>
  std::optional<std::vector<T>> note(const std::string& path, ElementType type) const {
    if (!hdf5::holds(handle_, path)) return std::nullopt;
    const hdf5::Table table = hdf5::Table::open(handle_, path);
    const bool fits = table.hasType(hdf5::typeOf(type)) && table.columns() == 1 && std::cmp_less(table.rows(), bytes_);
    std::vector<T> values(fits ? table.rows() : 0);
    table.read(0, std::as_writable_bytes(std::span(values)));
    if (!fits || checksumOf(std::as_bytes(std::span(values))) != hdf5::readAttribute(table.id(), checksumAttribute)) {
      throw Error(fmt::format("\"{}\" fails its checksum", path));
    }
    return values;
  }

  std::vector<std::string> fields() const {
    return hdf5::holds(handle_, "cells") ? hdf5::membersOf(handle_, "cells", H5I_GROUP) : std::vector<std::string>();
  }

  hid_t id() const { return handle_; }

  void restore(const StateRegistry& state) const {
    const std::string& prefix = state.prefix();
    const Point cells = state.forest().cells().as<double>();
    if (note<double>(prefix + "domain", ElementType::float64) != std::vector{cells.x, cells.y, cells.z}) {
      refuseAsMismatched(fmt::format("its domain does not have {} cells", sizeText(state.forest().cells())));
    }
    if (note<double>(prefix + "forest", ElementType::float64).value_or(std::vector<double>()) !=
        storedForest(state.forest())) {
      refuseAsMismatched("it is refined in other places, or in blocks of another shape");
    }
    const auto has = [&](const std::string& group, const std::string& name) {
      const bool found = hdf5::holds(handle_, group + prefix + name);
      if (!found && !state.isRecord(name)) refuseAsMismatched(fmt::format("it holds no \"{}\"", prefix + name));
      return found;
    };
    for (const StateRegistry::Values& entry : state.values()) {
      if (!has("values/", entry.name)) continue;
      const std::vector<double> stored = note<double>("values/" + prefix + entry.name, ElementType::float64).value();
      if (entry.write) {
        entry.write(stored);
      } else if (const std::vector<double> present = entry.read(); stored != present) {
        refuseAsMismatched(fmt::format("its \"{}\" is {:.9g}, not {:.9g}", entry.name, fmt::join(stored, ", "),
                                       fmt::join(present, ", ")));
      }
    }
    for (const CellData& data : state.cellData()) {
      if (!data.write) throw InputError(fmt::format("cannot be restored: \"{}\" can only be read", data.name));
      if (!has("cells/", data.name)) continue;
      restoreCells({handle_, "cells/" + prefix + data.name, data.name, data.type, data.components}, state.forest(),
                   data);
    }
    for (const ListedData& data : state.listedData()) {
      if (!has("lists/", data.name)) continue;
      restoreList({handle_, "lists/" + prefix + data.name, data.name, ElementType::float64, 3 + data.components},
                  state.forest(), data);
    }
    for (const StateRegistry& part : state.parts()) restore(part);
  }

 private:
  hdf5::Handle handle_;
  std::uintmax_t bytes_;
};

CheckpointReader::CheckpointReader(const fs::path& file, Communicator ranks) : ranks_(std::move(ranks)) {
  refusingTogether(ranks_, [&] { file_ = std::make_unique<File>(file); });
}

CheckpointReader::~CheckpointReader() = default;

std::string CheckpointReader::text(const std::string& name) const {
  std::optional<std::vector<char>> letters;
  refusingTogether(ranks_, [&] {
    letters = file_->note<char>("texts/" + name, ElementType::uint8);
    if (!letters) throw Error(fmt::format("it holds no \"{}\"", name));
  });
  return {letters.value().begin(), letters.value().end()};
}

std::optional<std::vector<double>> CheckpointReader::values(const std::string& name) const {
  std::optional<std::vector<double>> found;
  refusingTogether(ranks_, [&] { found = file_->note<double>("values/" + name, ElementType::float64); });
  return found;
}

BlockSet CheckpointReader::splits() const {
  std::vector<double> numbers;
  refusingTogether(ranks_, [&] { numbers = file_->note<double>("forest", ElementType::float64).value_or(numbers); });
  BlockSet blocks;
  for (std::size_t at = 3; at + 4 <= numbers.size(); at += 4) {
    blocks.insert({static_cast<int>(numbers[at]), Point{numbers[at + 1], numbers[at + 2], numbers[at + 3]}.as<int>()});
  }
  return blocks;
}

Cell CheckpointReader::domainCells() const {
  std::vector<double> cells;
  refusingTogether(ranks_, [&] {
    cells = file_->note<double>("domain", ElementType::float64).value_or(cells);
    if (cells.size() != 3) throw Error("it holds no domain");
  });
  return Point{cells[0], cells[1], cells[2]}.as<std::int64_t>();
}

std::vector<std::string> CheckpointReader::fields() const {
  std::vector<std::string> names;
  refusingTogether(ranks_, [&] { names = file_->fields(); });
  return names;
}

void CheckpointReader::readField(
    const std::string& name,
    const std::function<void(int, const CellInterval&, std::span<const double>)>& visit) const {
  refusingTogether(ranks_, [&] { readWholeField(file_->id(), name, visit); });
}

void CheckpointReader::restore(const StateRegistry& state) const {
  refusingTogether(ranks_, [&] { file_->restore(state); });
  for (const auto& action : state.actionsAfterRestore()) action();
}

}  // namespace coppice::detail
