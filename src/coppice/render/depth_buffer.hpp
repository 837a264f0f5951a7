#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "coppice/comm/communicator.hpp"
#include "coppice/render/isosurface.hpp"

namespace coppice::detail {

/// A parallel projection that fits a box into a picture. On the screen x runs right, y down and z away, all in pixels.
class Camera {
 public:
  /// `from` points to the viewer. The axis `up` stands upright, or the one before it if the view is along it.
  Camera(const BoundingBox& box, const Point& from, int up, int maxWidth, int maxHeight);

  int width() const { return width_; }
  int height() const { return height_; }
  /// No point of the box is farther than this.
  double depth() const { return depth_; }
  /// A direction in the screen's axes, with its length.
  Point turned(const Point& direction) const {
    return {dot(direction, right_), dot(direction, down_), dot(direction, away_)};
  }
  Point project(const Point& point) const {
    return scale_ * turned(point - center_) + 0.5 * Point{1.0 * width_, 1.0 * height_, depth_};
  }

 private:
  Point center_;
  Point right_;
  Point down_;
  Point away_;
  double scale_ = 1;
  int width_ = 1;
  int height_ = 1;
  double depth_ = 1;
};

/// The nearest point of all triangles at each pixel. Their order does not show in it, so neither do threads and ranks.
class DepthBuffer {
 public:
  struct Fragment {
    double depth = 0;
    Point normal;  ///< A unit vector in the screen's axes, towards the viewer.
    float value = 0;
  };

  explicit DepthBuffer(const Camera& camera);

  const Camera& camera() const { return camera_; }
  /// Any number of threads may draw at once.
  void draw(const SurfaceTriangle& triangle);
  /// Adds what the other ranks have drawn. Collective.
  void merge(const Communicator& ranks);

  /// Infinite where nothing is drawn, and beyond the picture.
  double depthAt(int x, int y) const;
  std::optional<Fragment> at(int x, int y) const;

 private:
  std::uint64_t wordAt(int x, int y) const;

  Camera camera_;
  std::vector<std::uint64_t> words_;  ///< A fragment in each, with the depth in the highest bits.
};

}  // namespace coppice::detail
