#include "coppice/io/files/sample_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace coppice::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "the readers and writers take the host for little-endian");

/// IEEE 754 binary16.
struct Half {
  std::uint16_t bits;

  explicit operator float() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    const float sign = (bits >> 15) != 0 ? -1 : 1;
    if (exponent == 31) {
      return fraction == 0 ? sign * std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
    }
    return sign * std::ldexp(static_cast<float>(exponent == 0 ? 2 * fraction : 1024 + fraction), exponent - 25);
  }
};

template <class T>
void convert(bool bigEndian, const std::byte* samples, std::span<float> values) {
  for (float& value : values) {
    std::array<std::byte, sizeof(T)> bytes{};
    std::memcpy(bytes.data(), samples, sizeof(T));
    if (bigEndian) std::ranges::reverse(bytes);
    value = static_cast<float>(std::bit_cast<T>(bytes));
    samples += sizeof(T);
  }
}

}  // namespace

void convertSamples(const SampleType& type, const std::byte* samples, std::span<float> values) {
  // By kind, and by the logarithm of the size.
  using Converters = std::array<decltype(&convert<float>), 4>;
  static constexpr std::array<Converters, 3> converters{{
      {convert<std::uint8_t>, convert<std::uint16_t>, convert<std::uint32_t>, convert<std::uint64_t>},
      {convert<std::int8_t>, convert<std::int16_t>, convert<std::int32_t>, convert<std::int64_t>},
      {nullptr, convert<Half>, convert<float>, convert<double>},
  }};
  converters.at(static_cast<int>(type.kind))
      .at(std::countr_zero(static_cast<unsigned>(type.bytes)))(type.bigEndian, samples, values);
}

void readSamples(InputFile& file, std::int64_t position, const SampleType& type, std::span<float> values) {
  std::array<std::byte, std::size_t{1} << 16> buffer;
  while (!values.empty()) {
    const std::size_t count = std::min(values.size(), buffer.size() / type.bytes);
    file.read(position, std::span(buffer).first(count * type.bytes));
    convertSamples(type, buffer.data(), values.first(count));
    position += static_cast<std::int64_t>(count) * type.bytes;
    values = values.subspan(count);
  }
}

}  // namespace coppice::detail
