#include "coppice/render/depth_buffer.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <span>

#include "coppice/geometry/detail/boxes.hpp"

namespace coppice::detail {
namespace {

// From the top: 22 bits of depth, 8 for each of the normal's x and y, and the first 26 of the value as a float.
constexpr int depthShift = 42;
constexpr int normalShift = 26;
constexpr int droppedValueBits = 32 - normalShift;
constexpr double depthSteps = (1 << 22) - 2;
constexpr std::uint64_t nothing = ~std::uint64_t{0};

Point unit(const Point& vector) { return vector / std::max(magnitude(vector), 1e-100); }

std::uint64_t pack(double depthShare, const Point& normal, double value) {
  const auto steps = [](double share, double count) {
    return static_cast<std::uint64_t>(std::lrint(std::clamp(share, 0.0, 1.0) * count));
  };
  return steps(depthShare, depthSteps) << depthShift | steps((normal.x + 1) / 2, 254) << (normalShift + 8) |
         steps((normal.y + 1) / 2, 254) << normalShift |
         std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> droppedValueBits;
}

}  // namespace

Camera::Camera(const BoundingBox& box, const Point& from, int up, int maxWidth, int maxHeight)
    : center_(box.center()), away_(-unit(from)) {
  Point upward;
  upward[std::abs(away_[up]) < 1 - 1e-9 ? up : (up + 2) % 3] = 1;
  right_ = unit(cross(away_, upward));
  down_ = cross(away_, right_);
  const Point size = box.max - box.min;
  const auto extentAlong = [&](const Point& axis) {
    return sumOfMagnitudes({axis.x * size.x, axis.y * size.y, axis.z * size.z});
  };
  scale_ = std::min(maxWidth / extentAlong(right_), maxHeight / extentAlong(down_));
  width_ = std::clamp(static_cast<int>(std::ceil(scale_ * extentAlong(right_))), 1, maxWidth);
  height_ = std::clamp(static_cast<int>(std::ceil(scale_ * extentAlong(down_))), 1, maxHeight);
  depth_ = scale_ * extentAlong(away_);
}

DepthBuffer::DepthBuffer(const Camera& camera)
    : camera_(camera), words_(static_cast<std::size_t>(camera.width()) * camera.height(), nothing) {}

void DepthBuffer::draw(const SurfaceTriangle& triangle) {
  const std::array corners{camera_.project(triangle[0].position), camera_.project(triangle[1].position),
                           camera_.project(triangle[2].position)};
  if (!std::ranges::all_of(corners, isFinite)) return;
  const BoundingBox bounds =
      intersection(boundsOf(corners), {{0, 0, -infinity}, {1.0 * camera_.width(), 1.0 * camera_.height(), infinity}});
  for (auto y = static_cast<int>(std::ceil(bounds.min.y - 0.5)); y + 0.5 <= bounds.max.y; ++y) {
    for (auto x = static_cast<int>(std::ceil(bounds.min.x - 0.5)); x + 0.5 <= bounds.max.x; ++x) {
      // Two triangles get the same area for the side that they share, but for its sign, so no pixel falls between them.
      const Point pixel{x + 0.5, y + 0.5, 0};
      const auto area = [&](int a, int b) { return cross(corners[a] - pixel, corners[b] - pixel).z; };
      const Point areas{area(1, 2), area(2, 0), area(0, 1)};
      const double whole = areas.x + areas.y + areas.z;
      if (whole == 0 || std::min({areas.x * whole, areas.y * whole, areas.z * whole}) < 0) continue;

      const Point weights = areas / whole;
      const double depth = dot(weights, {corners[0].z, corners[1].z, corners[2].z});
      const Point normal =
          weights.x * triangle[0].normal + weights.y * triangle[1].normal + weights.z * triangle[2].normal;
      const std::uint64_t word = pack(depth / camera_.depth(), unit(camera_.turned(normal)),
                                      dot(weights, {triangle[0].value, triangle[1].value, triangle[2].value}));
      const std::atomic_ref nearest(words_[static_cast<std::size_t>(y) * camera_.width() + x]);
      std::uint64_t seen = nearest.load(std::memory_order_relaxed);
      while (word < seen && !nearest.compare_exchange_weak(seen, word, std::memory_order_relaxed)) {
      }
    }
  }
}

void DepthBuffer::merge(const Communicator& ranks) {
  ranks.allReduce(std::span(words_), [](std::uint64_t a, std::uint64_t b) { return std::min(a, b); });
}

std::uint64_t DepthBuffer::wordAt(int x, int y) const {
  if (x < 0 || x >= camera_.width() || y < 0 || y >= camera_.height()) return nothing;
  return words_[static_cast<std::size_t>(y) * camera_.width() + x];
}

double DepthBuffer::depthAt(int x, int y) const {
  const std::uint64_t word = wordAt(x, y);
  return word == nothing ? infinity : static_cast<double>(word >> depthShift) * (camera_.depth() / depthSteps);
}

std::optional<DepthBuffer::Fragment> DepthBuffer::at(int x, int y) const {
  const std::uint64_t word = wordAt(x, y);
  if (word == nothing) return std::nullopt;
  const auto part = [word](int shift) { return static_cast<double>(word >> shift & 255) / 127 - 1; };
  Point normal{part(normalShift + 8), part(normalShift), 0};
  normal.z = -std::sqrt(std::max(1 - dot(normal, normal), 0.0));
  return Fragment{depthAt(x, y), normal, std::bit_cast<float>(static_cast<std::uint32_t>(word << droppedValueBits))};
}

}  // namespace coppice::detail
