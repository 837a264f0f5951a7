#include <cstring>
#include <fstream>
#include <random>

#include "coppice/core/error.hpp"
#include "coppice/io/checkpoint/checkpoint_reader.hpp"
#include "coppice/io/checkpoint/checkpoint_writer.hpp"
#include "support/testing.hpp"

namespace coppice::test {
namespace {

constexpr Cell cells{6, 4, 1};

/// A field, and more small arrays than HDF5 lists in a group's own header.
struct State {
  std::vector<double> field = std::vector<double>(product(cells));
  std::vector<double> numbers = std::vector<double>(10);

  bool operator==(const State&) const = default;

  StateRegistry registry(const Forest& forest) {
    const auto at = [this](const Cell& cell) { return &field.at(CellInterval::ofSize(cells).indexOf(cell)); };
    CellData data{.name = "field", .type = ElementType::float64};
    data.read = [at](int, const CellInterval& box, std::span<std::byte> bytes) {
      box.forEach([&](const Cell& cell) { std::memcpy(&bytes[8 * box.indexOf(cell)], at(cell), 8); });
    };
    data.write = [at](int, const CellInterval& box, std::span<const std::byte> bytes) {
      box.forEach([&](const Cell& cell) { std::memcpy(at(cell), &bytes[8 * box.indexOf(cell)], 8); });
    };
    StateRegistry state(forest);
    state.add(data);
    // The loss of a record would pass unnoticed, if the list of names had no checksum.
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      state.addNumber("number_" + std::to_string(i), numbers[i], StateRegistry::Role::record);
    }
    return state;
  }
};

TEST(Checkpoint, WithAnyByteChangedIsRefusedOrStillRight) {
  const Forest forest(world(), {.cells = cells, .blockCells = {3, 4, 1}});
  std::mt19937 random(1);
  State written;
  for (double& value : written.field) value = static_cast<double>(random());
  for (double& value : written.numbers) value = static_cast<double>(random());
  const ScratchFolder scratch;
  const auto file = scratch.path() / "state.h5";
  detail::writeCheckpoint(file, written.registry(forest), {{"scenario", "some text"}});

  const std::string whole = readFile(file);
  std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
  int refused = 0;
  int right = 0;
  // Every third byte meets every number of four bytes or more.
  for (std::streamoff place = 0; place < std::ssize(whole); place += 3) {
    stream.seekp(place).put(static_cast<char>(whole[place] ^ (1 + random() % 255))).flush();
    try {
      const detail::CheckpointReader reader(file, world());
      State read;
      reader.restore(read.registry(forest));
      ASSERT_TRUE(read == written && reader.text("scenario") == "some text") << "byte " << place;
      ++right;
    } catch (const InputError&) {
      ++refused;
    }
    stream.seekp(place).put(whole[place]);
  }
  EXPECT_GT(refused, 2 * product(cells));
  EXPECT_GT(right, 0) << "not even a change in the padding was taken";
}

}  // namespace
}  // namespace coppice::test
