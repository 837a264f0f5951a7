#pragma once

#include <array>

#include "coppice/core/direction.hpp"
#include "coppice/lbm/physics/moments.hpp"

// Streaming, one axis at a time: split the three moments along the axis into the parts that move up, move down and
// stay, shift them, and merge them into moments again. The 27 populations are never formed. The CPU and the GPU differ
// only in how they shift.
namespace coppice::lbm::detail {

/// The parts that move along one axis, for `Count` combinations of orders along the other two. To save multiplications,
/// `up` and `down` are doubled, and so are the first and second moments that they merge into.
template <class N, int Count>
struct Streams {
  std::array<N, Count> up, down, stay;

  COPPICE_KERNEL void split(int i, const std::array<N, 3>& moments) {
    up[i] = moments[2] + moments[1];
    down[i] = moments[2] - moments[1];
    stay[i] = moments[0] - moments[2];
  }

  COPPICE_KERNEL std::array<N, 3> merged(int i) const {
    const N moving = up[i] + down[i];
    return {fma(N(0.5), moving, stay[i]), up[i] - down[i], moving};
  }
};

/// What undoes that doubling in a moment of `mergeAlongZ`.
struct StreamedShare {
  constexpr float operator()(int k) const { return k == 0 ? 1.0F : (k < 7 ? 0.5F : 0.25F); }
};

/// Indexed by 3 * (order in y) + (order in z).
template <class N>
COPPICE_KERNEL Streams<N, 9> splitAlongX(const RawMoments<N>& m) {
  Streams<N, 9> x;
  COPPICE_UNROLL
  for (int i = 0; i < 9; ++i) x.split(i, {m[0][i / 3][i % 3], m[1][i / 3][i % 3], m[2][i / 3][i % 3]});
  return x;
}

/// Merges what has arrived along x and splits it along y, in place, for the order `r` in z. The index's order in y
/// becomes that in x. Each `r` stands alone, so that a CPU need not hold all 27 numbers at once.
template <class N>
COPPICE_KERNEL void turnToY(Streams<N, 9>& streams, int r) {
  const std::array<std::array<N, 3>, 3> m{streams.merged(r), streams.merged(3 + r), streams.merged(6 + r)};
  COPPICE_UNROLL
  for (int p = 0; p < 3; ++p) streams.split(3 * p + r, {m[0][p], m[1][p], m[2][p]});
}

/// The three orders in z of the orders in x and y that are stored: (0,0), (0,1), (0,2), (1,0), (1,1) and (2,0).
template <class N>
using MomentsAlongZ = std::array<std::array<N, 3>, 6>;

/// Merges what has arrived along y, for the order `r` in z.
template <class N>
COPPICE_KERNEL void mergeAlongY(const Streams<N, 9>& streams, int r, MomentsAlongZ<N>& m) {
  const std::array<N, 3> order0 = streams.merged(r);
  const std::array<N, 3> order1 = streams.merged(3 + r);
  m[0][r] = order0[0];
  m[1][r] = order0[1];
  m[2][r] = order0[2];
  m[3][r] = order1[0];
  m[4][r] = order1[1];
  m[5][r] = streams.merged(6 + r)[0];
}

/// The new state, from what has arrived along z. Each moment is still to be multiplied by its `StreamedShare`.
template <class N>
COPPICE_KERNEL Moments<N> mergeAlongZ(const Streams<N, 6>& z) {
  const std::array<N, 3> m00 = z.merged(0);
  const std::array<N, 3> m01 = z.merged(1);
  const std::array<N, 3> m10 = z.merged(3);
  return {m00[0], m10[0], m01[0], m00[1], z.merged(5)[0], z.merged(2)[0], m00[2], z.merged(4)[0], m10[1], m01[1]};
}

/// The populations, by direction index, for boundary rules.
template <class N>
COPPICE_KERNEL std::array<N, directionCount> populationsOf(const RawMoments<N>& m) {
  const auto part = [](const auto& streams, int side, int i) {
    return side == 0 ? streams.down[i] : (side == 1 ? streams.stay[i] : streams.up[i]);
  };
  std::array<N, directionCount> populations;
  const Streams<N, 9> x = splitAlongX(m);
  COPPICE_UNROLL
  for (int i = 0; i < 3; ++i) {
    Streams<N, 3> y;
    COPPICE_UNROLL
    for (int r = 0; r < 3; ++r) y.split(r, {part(x, i, r), part(x, i, 3 + r), part(x, i, 6 + r)});
    COPPICE_UNROLL
    for (int j = 0; j < 3; ++j) {
      Streams<N, 1> z;
      z.split(0, {part(y, j, 0), part(y, j, 1), part(y, j, 2)});
      COPPICE_UNROLL
      for (int k = 0; k < 3; ++k) {
        const int doublings = (i == 1 ? 0 : 1) + (j == 1 ? 0 : 1) + (k == 1 ? 0 : 1);
        populations[i + 3 * j + 9 * k] = part(z, k, 0) * N(1.0 / (1 << doublings));
      }
    }
  }
  return populations;
}

/// Adds to the state what `amount` more of one population would.
template <class N>
COPPICE_KERNEL void addPopulation(Moments<N>& s, const Direction& c, N amount) {
  const std::array<int, momentCount> factor{1,         c.x,       c.y,       c.z,       c.x * c.x,
                                            c.y * c.y, c.z * c.z, c.x * c.y, c.x * c.z, c.y * c.z};
  COPPICE_UNROLL
  for (int k = 0; k < momentCount; ++k) s[k] = fma(static_cast<N>(factor[k]), amount, s[k]);
}

}  // namespace coppice::lbm::detail
