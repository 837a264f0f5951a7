#include "coppice/field/state_registry.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstdint>

#include "coppice/core/detail/mix_bits.hpp"
#include "coppice/core/error.hpp"
#include "coppice/field/detail/chunks.hpp"

namespace coppice {
namespace {

using detail::mixBits;

std::uint64_t seedOf(const std::string& name) {
  std::uint64_t seed = name.size();
  for (const char letter : name) seed = mixBits(seed + static_cast<unsigned char>(letter));
  return seed;
}

/// A sum of one hash for each value, so that the order does not matter.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  void add(std::uint64_t place, double value) {
    const std::uint64_t hash = mixBits(mixBits(place) + std::bit_cast<std::uint64_t>(value + 0.0));  // -0 counts as 0.
    high += hash;
    low += mixBits(hash ^ place);
  }
  friend Digest operator+(const Digest& a, const Digest& b) { return {a.high + b.high, a.low + b.low}; }
};
#pragma omp declare reduction(+ : Digest : omp_out = omp_out + omp_in) initializer(omp_priv = Digest{})

template <class T>
Digest digestOf(const Forest& forest, const CellData& data) {
  Digest digest;
  std::vector<T> values;
  for (const int block : forest.localBlocks()) {
    const BlockId id = forest.localId(block);
    const CellInterval domain = CellInterval::ofSize(forest.cells(id.level));
    const std::uint64_t seed = mixBits(seedOf(data.name) + id.level);
    for (const CellInterval& chunk : detail::chunksOf(forest.interval(id).intersection(data.region.value_or(domain)))) {
      values.resize(chunk.cellCount() * data.components);
      data.read(block, chunk, std::as_writable_bytes(std::span(values)));
      const std::int64_t rowLength = chunk.size().x * data.components;
#pragma omp parallel for reduction(+ : digest)
      for (std::int64_t row = 0; row < chunk.size().y * chunk.size().z; ++row) {
        const std::uint64_t first = seed + domain.indexOf(chunk.cellAt(row * chunk.size().x)) * data.components;
        for (std::int64_t i = 0; i < rowLength; ++i) {
          // Skipping the absent value makes it all the same whether a block is stored or left out.
          if (const double value = values[row * rowLength + i]; value != data.absent) digest.add(first + i, value);
        }
      }
    }
  }
  return digest;
}

/// The same as that of cell data with these values.
Digest digestOf(const Forest& forest, const detail::ListedData& data) {
  Digest digest;
  const std::vector<double> values = data.read();
  const CellInterval domain = CellInterval::ofSize(forest.cells(data.level));
  const std::uint64_t seed = mixBits(seedOf(data.name) + data.level);
  auto value = values.begin();
  for (const Cell& cell : data.ownCells()) {
    for (int k = 0; k < data.components; ++k, ++value) {
      if (*value != 0) digest.add(seed + domain.indexOf(cell) * data.components + k, *value);
    }
  }
  return digest;
}

}  // namespace

void StateRegistry::claim(const std::string& name, Role role) {
  if (!names_.insert(name).second) throw UsageError(fmt::format("the state already has a part named \"{}\"", name));
  if (role == Role::record) records_.insert(name);
}

void StateRegistry::add(CellData data, Role role) {
  claim(data.name, role);
  cellData_.push_back(std::move(data));
}

void StateRegistry::add(std::string name, std::function<std::vector<double>()> read,
                        std::function<void(std::span<const double>)> write, Role role) {
  claim(name, role);
  values_.push_back({std::move(name), std::move(read), std::move(write)});
}

void StateRegistry::addNumbers(std::string name, std::vector<double>& numbers, Role role) {
  add(
      std::move(name), [&numbers] { return numbers; },
      [&numbers](std::span<const double> stored) { numbers.assign(stored.begin(), stored.end()); }, role);
}

void StateRegistry::add(detail::ListedData data, Role role) {
  claim(data.name, role);
  listedData_.push_back(std::move(data));
}

void StateRegistry::addPart(std::string prefix, StateRegistry part) {
  claim(prefix, Role::record);
  part.prefix_ = std::move(prefix);
  afterRestore_.insert(afterRestore_.end(), part.afterRestore_.begin(), part.afterRestore_.end());
  parts_.push_back(std::move(part));
}

std::string StateRegistry::digest() const {
  Digest digest;
  for (const CellData& data : cellData_) {
    if (isRecord(data.name)) continue;
    digest = digest + visitElementType(data.type, [&](auto zero) { return digestOf<decltype(zero)>(forest_, data); });
  }
  for (const detail::ListedData& data : listedData_) {
    if (!isRecord(data.name)) digest = digest + digestOf(forest_, data);
  }
  digest = forest_.communicator().allReduce(digest, std::plus{});
  for (const Values& entry : values_) {
    if (isRecord(entry.name)) continue;
    std::uint64_t place = seedOf(entry.name);
    for (const double value : entry.read()) digest.add(place++, value);
  }
  return fmt::format("{:016x}{:016x}", digest.high, digest.low);
}

}  // namespace coppice
