#pragma once

#include <array>

#include "coppice/device/kernel.hpp"

namespace coppice::lbm::detail {

/// Nine numbers for each of `Count` threads in shared memory, moved in 16-byte words without bank conflicts.
template <class T, int Count>
class SharedNines {
 public:
  COPPICE_KERNEL void store(int index, const std::array<T, 9>& values) {
    COPPICE_UNROLL
    for (int w = 0; w < 8 / perWord; ++w) {
      Word word;
      COPPICE_UNROLL
      for (int i = 0; i < perWord; ++i) word.value[i] = values[w * perWord + i];
      words_[w][index] = word;
    }
    last_[index] = values[8];
  }

  COPPICE_KERNEL std::array<T, 9> load(int index) const {
    std::array<T, 9> values;
    COPPICE_UNROLL
    for (int w = 0; w < 8 / perWord; ++w) {
      const Word word = words_[w][index];
      COPPICE_UNROLL
      for (int i = 0; i < perWord; ++i) values[w * perWord + i] = word.value[i];
    }
    values[8] = last_[index];
    return values;
  }

 private:
  static constexpr int perWord = 16 / sizeof(T);
  struct alignas(16) Word {
    std::array<T, perWord> value;
  };

  std::array<std::array<Word, Count>, 8 / perWord> words_;
  std::array<T, Count> last_;
};

}  // namespace coppice::lbm::detail
