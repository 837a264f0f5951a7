#include "coppice/io/checkpoint/checkpoint_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <omp.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <future>
#include <numeric>
#include <random>

#include "coppice/comm/detail/fail_together.hpp"
#include "coppice/comm/mpi.hpp"
#include "coppice/core/error.hpp"
#include "coppice/core/text.hpp"
#include "coppice/field/detail/chunks.hpp"
#include "coppice/io/checkpoint/checkpoint_format.hpp"
#include "coppice/io/checkpoint/hdf5.hpp"
#include "coppice/io/files/descriptor.hpp"

namespace coppice::detail {
namespace {

namespace fs = std::filesystem;

/// One write takes pieces up to this size, or a little more.
constexpr std::int64_t batchBytes = std::int64_t{16} << 20;
/// Few enough that their box stays small.
constexpr std::size_t listedCellsPerPiece = 4096;

/// A rank's share of a field or a list.
struct Part {
  std::string group;
  ElementType type = ElementType::float64;
  int columns = 1;
  std::int64_t rowBytes = 0;
  std::vector<StoredPiece> pieces;  ///< Their rows count from this rank's first.
  std::function<void(const StoredPiece&, std::span<std::byte>)> fill;

  std::int64_t rows() const { return pieces.empty() ? 0 : pieces.back().firstRow + pieces.back().rows; }
  void add(int level, const CellInterval& cells, std::int64_t count) {
    pieces.push_back({level, cells, rows(), count});
  }
};

Part partOf(const std::string& prefix, const Forest& forest, const CellData& data) {
  Part part{"cells/" + prefix + data.name, data.type, data.components, static_cast<std::int64_t>(data.cellBytes())};
  for (const int block : forest.localBlocks()) {
    const BlockId id = forest.localId(block);
    const CellInterval cells = forest.interval(id).intersection(data.region.value_or(forest.interval(id)));
    for (const CellInterval& chunk : chunksOf(cells, std::max<std::int64_t>(maxPieceBytes / part.rowBytes, 1))) {
      part.add(id.level, chunk, chunk.cellCount());
    }
  }
  part.fill = [&forest, &data](const StoredPiece& piece, std::span<std::byte> bytes) {
    const BlockId id = forest.trees().blockAt(static_cast<int>(piece.level), piece.cells.min);
    data.read(forest.localIndex(forest.find(id).value()).value(), piece.cells, bytes);
  };
  return part;
}

/// A row is a cell's indices, and then its values.
Part partOf(const std::string& prefix, const ListedData& data) {
  const int columns = 3 + data.components;
  Part part{"lists/" + prefix + data.name, ElementType::float64, columns,
            columns * static_cast<std::int64_t>(sizeof(double))};
  for (std::span<const Cell> rest = data.ownCells(); !rest.empty();) {
    const std::size_t count = std::min(rest.size(), listedCellsPerPiece);
    CellInterval box{rest.front(), rest.front()};
    for (const Cell& cell : rest.first(count)) box = {componentMin(box.min, cell), componentMax(box.max, cell)};
    part.add(data.level, box, static_cast<std::int64_t>(count));
    rest = rest.subspan(count);
  }
  part.fill = [&data, values = data.read()](const StoredPiece& piece, std::span<std::byte> bytes) {
    std::vector<double> rows;
    for (std::int64_t i = piece.firstRow; i < piece.firstRow + piece.rows; ++i) {
      for (int axis = 0; axis < 3; ++axis) rows.push_back(static_cast<double>(data.cells[i][axis]));
      rows.insert(rows.end(), values.begin() + i * data.components, values.begin() + (i + 1) * data.components);
    }
    std::memcpy(bytes.data(), rows.data(), bytes.size());
  };
  return part;
}

/// A text or a small array, as rank 0 has it.
struct Note {
  std::string path;
  ElementType type;
  std::vector<std::byte> bytes;
};

/// The sum of a count over the ranks before this one, and over all.
std::pair<std::int64_t, std::int64_t> placeAmongRanks(const Communicator& ranks, std::int64_t count) {
  std::vector<std::int64_t> counts = ranks.gather(std::span<const std::int64_t>(&count, 1));
  ranks.broadcast(counts);
  return {std::reduce(counts.begin(), counts.begin() + ranks.rank()), std::reduce(counts.begin(), counts.end())};
}

class Writer {
 public:
  Writer(fs::path file, const StateRegistry& state, const std::map<std::string, std::string>& texts)
      : file_(std::move(file)), ranks_(state.forest().communicator()) {
    // Open MPI names a semaphore after the file, and one that a killed run has left would block the next.
    std::string partial = fmt::format("{}{}{:08x}", file_.string(), partialCheckpointMark, std::random_device()());
    ranks_.broadcast(partial);
    partial_ = fs::absolute(partial);
    failTogether(ranks_, [&] {
      for (const auto& [name, text] : texts) note("texts/" + name, ElementType::uint8, text);
      add(state);
    });
    for (Note& entry : notes_) ranks_.broadcast(entry.bytes);
  }

  std::int64_t write() {
    std::int64_t bytes = 0;
    for (const Part& part : parts_)
      bytes += part.rows() * part.rowBytes + std::ssize(part.pieces) * sizeof(StoredPiece);
    bytes = ranks_.allReduce(bytes, std::plus{});
    for (const Note& entry : notes_) bytes += std::ssize(entry.bytes);
    try {
      failTogether(ranks_, [&] { requireRoom(bytes); });
      fillFile();
      onFirstRank(ranks_, [&] {
        Descriptor(partial_, O_WRONLY).synchronize();
        fs::rename(partial_, file_);
        Descriptor(partial_.parent_path(), O_RDONLY).synchronize();
      });
    } catch (const Error&) {
      std::error_code ignored;
      fs::remove(partial_, ignored);
      throw;
    }
    return bytes;
  }

 private:
  void add(const StateRegistry& state) {
    const std::string& prefix = state.prefix();
    for (const auto& entry : state.values()) note("values/" + prefix + entry.name, ElementType::float64, entry.read());
    const Point cells = state.forest().cells().as<double>();
    note(prefix + "domain", ElementType::float64, std::array{cells.x, cells.y, cells.z});
    if (state.forest().levels() > 1) note(prefix + "forest", ElementType::float64, storedForest(state.forest()));
    for (const CellData& data : state.cellData()) parts_.push_back(partOf(prefix, state.forest(), data));
    for (const ListedData& data : state.listedData()) parts_.push_back(partOf(prefix, data));
    for (const StateRegistry& part : state.parts()) add(part);
  }

  template <class Container>
  void note(std::string path, ElementType type, const Container& values) {
    const auto bytes = std::as_bytes(std::span(values));
    notes_.push_back({std::move(path), type, {bytes.begin(), bytes.end()}});
  }

  /// MPI's own report of a full disk or a forbidden folder names no cause.
  void requireRoom(std::int64_t bytes) const {
    constexpr std::size_t forHeaders = 1 << 16;
    const double needed = static_cast<double>(bytes) + forHeaders;
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<double>(limit.rlim_cur) < needed) {
      throw Error(std::strerror(EFBIG));
    }
    if (ranks_.rank() > 0) return;
    const fs::space_info space = fs::space(partial_.parent_path());
    if (space.capacity > 0 && static_cast<double>(space.available) < needed) {
      throw Error(fmt::format("{}: it needs {}, and {} are free", std::strerror(ENOSPC), bytesText(needed),
                              bytesText(static_cast<double>(space.available))));
    }
    // A quota shows only in a write.
    Descriptor(partial_, O_WRONLY | O_CREAT).write(std::vector<std::byte>(forHeaders));
  }

  void fillFile() {
    hdf5::start();
    const hdf5::Handle access(H5Pcreate(H5P_FILE_ACCESS));
    hdf5::check(H5Pset_fapl_mpio(access, mpiOf(ranks_), MPI_INFO_NULL));
    // The headers of this version have checksums.
    hdf5::check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    hdf5::check(H5Pset_alignment(access, 1 << 20, 1 << 12));
    // ROMIO takes what precedes a colon for a file system's name, and Open MPI 4 overruns a buffer with a long path.
    const Descriptor folder(partial_.parent_path(), O_PATH);
    const bool isPlain = partial_.native().find(':') == std::string::npos && partial_.native().size() < 200;
    const fs::path name = isPlain ? partial_ : folder.alias() / partial_.filename();
    // No handle owns it, and a failure leaves it open: closing is collective, and writes again.
    const hid_t file = H5Fcreate(name.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hdf5::check(file);
    hdf5::writeAttribute(file, versionAttribute, checkpointVersion);
    std::vector<std::function<void()>> jobs = makeTables(file);
    // A write that fails within a collective call can hang HDF5, so the headers go first, while there is room.
    explained([&] { hdf5::check(H5Fflush(file, H5F_SCOPE_LOCAL)); });
    failTogether(ranks_, [&] {
      for (const auto& job : jobs) job();
      Descriptor(partial_, O_WRONLY).synchronize();
    });
    jobs.clear();
    explained([&] { hdf5::check(H5Fclose(file)); });
    ranks_.barrier();
  }

  /// Collective. The jobs that fill the tables are not.
  std::vector<std::function<void()>> makeTables(hid_t file) {
    const auto make = [&](const std::string& path, hid_t type, std::int64_t rows, std::int64_t columns) {
      return std::make_shared<hdf5::Table>(hdf5::Table::create(file, path, type, rows, columns));
    };
    std::vector<std::function<void()>> jobs;
    for (const Note& entry : notes_) {
      const hid_t type = hdf5::typeOf(entry.type);
      const auto table = make(entry.path, type, static_cast<std::int64_t>(entry.bytes.size() / H5Tget_size(type)), 1);
      hdf5::writeAttribute(table->id(), checksumAttribute, checksumOf(entry.bytes));
      jobs.emplace_back([this, table, &entry] {
        if (ranks_.rank() == 0) explained([&] { table->write(0, entry.bytes); });
      });
    }
    for (Part& part : parts_) {
      const auto rows = placeAmongRanks(ranks_, part.rows());
      const auto count = placeAmongRanks(ranks_, std::ssize(part.pieces));
      const auto values = make(part.group + "/values", hdf5::typeOf(part.type), rows.second, part.columns);
      const auto pieces = make(part.group + "/pieces", H5T_NATIVE_INT64, count.second, StoredPiece::columns);
      jobs.emplace_back([=, this, &part] {
        writeValues(part, *values, rows.first);
        for (StoredPiece& piece : part.pieces) {
          piece.firstRow += rows.first;
          piece.ownChecksum = piece.expectedOwnChecksum();
        }
        explained([&] { pieces->write(count.first, std::as_bytes(std::span(part.pieces))); });
      });
    }
    return jobs;
  }

  /// MPI reports a short write without its cause, which the system gives for the next. The file is lost anyway.
  void explained(const std::function<void()>& write) const {
    try {
      write();
    } catch (const Error&) {
      Descriptor(partial_, O_WRONLY | O_APPEND).write(std::vector<std::byte>(batchBytes));
      throw;
    }
  }

  static void fillBatch(const Part& part, std::span<StoredPiece> batch, std::vector<std::byte>& bytes) {
    const std::int64_t first = batch.front().firstRow;
    bytes.resize((batch.back().firstRow + batch.back().rows - first) * part.rowBytes);
    const auto bytesOf = [&](const StoredPiece& piece) {
      return std::span(bytes).subspan((piece.firstRow - first) * part.rowBytes, piece.rows * part.rowBytes);
    };
    for (const StoredPiece& piece : batch) part.fill(piece, bytesOf(piece));
#pragma omp parallel for schedule(dynamic)
    for (std::size_t i = 0; i < batch.size(); ++i) batch[i].checksum = checksumOf(bytesOf(batch[i]));
  }

  /// Only this thread may call MPI, so another reads the next batch meanwhile.
  void writeValues(Part& part, const hdf5::Table& values, std::int64_t firstRow) const {
    std::vector<std::span<StoredPiece>> batches;
    for (std::span rest(part.pieces); !rest.empty(); rest = rest.subspan(batches.back().size())) {
      const auto end = std::ranges::lower_bound(rest, rest.front().firstRow + 1 + batchBytes / part.rowBytes, {},
                                                &StoredPiece::firstRow);
      batches.emplace_back(rest.begin(), end);
    }
    if (batches.empty()) return;
    const Descriptor onDisk(partial_, O_WRONLY);
    std::array<std::vector<std::byte>, 2> buffers;
    fillBatch(part, batches.front(), buffers[0]);
    for (std::size_t i = 0; i < batches.size(); ++i) {
      std::future<void> next;
      if (i + 1 < batches.size()) {
        next = std::async(std::launch::async, [&, threads = omp_get_max_threads()] {
          omp_set_num_threads(threads);
          fillBatch(part, batches[i + 1], buffers[(i + 1) % 2]);
        });
      }
      explained([&] { values.write(firstRow + batches[i].front().firstRow, buffers[i % 2]); });
      onDisk.startWriting();
      if (next.valid()) next.get();
    }
  }

  fs::path file_;
  fs::path partial_;
  Communicator ranks_;
  std::vector<Note> notes_;
  std::vector<Part> parts_;
};

}  // namespace

void prepareCheckpoints() { hdf5::start(); }

std::int64_t writeCheckpoint(const fs::path& file, const StateRegistry& state,
                             const std::map<std::string, std::string>& texts) {
  try {
    return Writer(file, state, texts).write();
  } catch (const Error& error) {
    throw Error(fmt::format("cannot write {}: {}", file.string(), error.what()));
  }
}

}  // namespace coppice::detail
