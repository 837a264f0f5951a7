#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>

#include "coppice/comm/communicator.hpp"
#include "coppice/core/detail/infinity.hpp"
#include "coppice/reduce/detail/reproducible_sum.hpp"

// The partial results of the built-in reducers, and the steps that those with the same one share.
namespace coppice::detail {

template <int Count>
struct Sums {
  std::array<ReproducibleSum, Count> part;

  COPPICE_KERNEL void add(const std::array<double, Count>& terms) {
    COPPICE_UNROLL
    for (int i = 0; i < Count; ++i) part[i].add(terms[i]);
  }

  COPPICE_KERNEL friend Sums operator+(Sums a, const Sums& b) {
    COPPICE_UNROLL
    for (int i = 0; i < Count; ++i) a.part[i] = a.part[i] + b.part[i];
    return a;
  }

  std::array<double, Count> values() const {
    std::array<double, Count> result{};
    for (int i = 0; i < Count; ++i) result[i] = part[i].value();
    return result;
  }

  /// Collective.
  std::array<double, Count> valuesOver(const Communicator& ranks) const {
    return ranks.allReduce(*this, std::plus{}).values();
  }
};

/// For reducers whose `op` gives a term for each of `Count` reproducible sums.
template <int Count>
struct Summing {
  using Terms = std::array<double, Count>;
  using Partial = Sums<Count>;

  COPPICE_KERNEL static Partial initial() { return {}; }
  COPPICE_KERNEL static void update(Partial& sums, const Terms& terms) { sums.add(terms); }
  template <std::size_t N>
  COPPICE_KERNEL static void updateMany(Partial& sums, const std::array<Terms, N>& terms) {
    COPPICE_UNROLL_ON_GPU
    for (int sum = 0; sum < Count; ++sum) {
      std::array<double, N> ofSum;
      COPPICE_UNROLL_ON_GPU
      for (std::size_t i = 0; i < N; ++i) ofSum[i] = terms[i][sum];
      sums.part[sum].add(ofSum);
    }
  }
  COPPICE_KERNEL static Partial merge(const Partial& a, const Partial& b) { return a + b; }
};

/// For reducers whose result is the sum of what `op` gives.
struct Totalling : Summing<1> {
  static double postProcess(const Partial& sums, std::int64_t /*count*/) { return sums.part[0].value(); }
};

/// For reducers whose `op` gives 0 or 1.
struct Counting {
  COPPICE_KERNEL static std::int64_t initial() { return 0; }
  COPPICE_KERNEL static void update(std::int64_t& hits, int hit) { hits += hit; }
  COPPICE_KERNEL static std::int64_t merge(std::int64_t a, std::int64_t b) { return a + b; }
  static std::int64_t postProcess(std::int64_t hits, std::int64_t /*count*/) { return hits; }
};

/// Integers in the order of the doubles that they stand for, with -0 below 0. Unlike the doubles', that order is total.
struct OrderKey {
  static constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();

  COPPICE_KERNEL static std::int64_t ofMagnitude(double value) { return bitsOf(value) & highest; }
  /// All NaNs are equal, and above infinity.
  COPPICE_KERNEL static std::int64_t of(double value) { return value != value ? highest : flipped(bitsOf(value)); }
  static double valueOf(std::int64_t key);

 private:
  COPPICE_KERNEL static std::int64_t flipped(std::int64_t bits) { return bits < 0 ? bits ^ highest : bits; }
};

/// For reducers that look for the largest OrderKey.
struct Maximising {
  COPPICE_KERNEL static std::int64_t initial() { return OrderKey::of(-infinity); }
  COPPICE_KERNEL static void update(std::int64_t& largest, std::int64_t key) { largest = merge(largest, key); }
  COPPICE_KERNEL static std::int64_t merge(std::int64_t a, std::int64_t b) { return a < b ? b : a; }
  static double postProcess(std::int64_t largest, std::int64_t /*count*/) { return OrderKey::valueOf(largest); }
};

/// For reducers that look for the first element with the largest OrderKey.
struct Locating {
  struct Partial {
    std::int64_t key;
    std::int64_t index;
  };

  /// Adding 0 makes -0 tie with 0.
  COPPICE_KERNEL static Partial candidate(double value, std::int64_t index) {
    return {OrderKey::of(value + 0.0), index};
  }
  COPPICE_KERNEL static Partial initial() { return candidate(-infinity, OrderKey::highest); }
  COPPICE_KERNEL static void update(Partial& best, const Partial& next) { best = merge(best, next); }
  COPPICE_KERNEL static Partial merge(Partial a, Partial b) {
    return a.key > b.key || (a.key == b.key && a.index < b.index) ? a : b;
  }
};

/// A reproducible sum of exponentials that cannot overflow.
///
/// Exponents are grouped by the nearest multiple of `width`, their level, and taken relative to it. Only the highest
/// level and the one below are kept, as all others are smaller by e^-width.
class ExponentialSum {
 public:
  COPPICE_KERNEL void add(double exponent) {
    if (exponent - exponent != 0) {
      if (exponent != -infinity) notFinite_ += exponent;
      return;
    }
    const double level = std::rint(exponent / width);
    const double term = std::exp(exponent - level * width);
    raiseTo(level);
    if (level == level_) top_.add(term);
    if (level_ - level == 1) below_.add(term);
  }

  COPPICE_KERNEL friend ExponentialSum operator+(ExponentialSum a, ExponentialSum b) {
    a.raiseTo(b.level_);
    b.raiseTo(a.level_);
    a.top_ = a.top_ + b.top_;
    a.below_ = a.below_ + b.below_;
    a.notFinite_ += b.notFinite_;
    return a;
  }

  double logarithm() const;

 private:
  static constexpr double width = 128;

  COPPICE_KERNEL void raiseTo(double level) {
    if (level <= level_) return;
    below_ = top_;
    if (level - level_ != 1) below_ = ReproducibleSum();
    top_ = ReproducibleSum();
    level_ = level;
  }

  double level_ = -infinity;
  double notFinite_ = 0;
  ReproducibleSum top_;
  ReproducibleSum below_;
};

}  // namespace coppice::detail
