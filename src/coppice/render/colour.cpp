#include "coppice/render/colour.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace coppice::detail {
namespace {

std::uint8_t encodeSrgb(double linear) {
  const double encoded = linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
  return static_cast<std::uint8_t>(std::lround(255 * std::clamp(encoded, 0.0, 1.0)));
}

/// From the perceptual colour space Oklab (Ottosson 2020).
Colour fromOklab(const Point& lab) {
  const auto cubed = [](double value) { return value * value * value; };
  const Point cones{cubed(dot(lab, {1, 0.3963377774, 0.2158037573})),
                    cubed(dot(lab, {1, -0.1055613458, -0.0638541728})),
                    cubed(dot(lab, {1, -0.0894841775, -1.2914855480}))};
  return {encodeSrgb(dot(cones, {4.0767416621, -3.3077115913, 0.2309699292})),
          encodeSrgb(dot(cones, {-1.2684380046, 2.6097574011, -0.3413193965})),
          encodeSrgb(dot(cones, {-0.0041960863, -0.7034186147, 1.7076147010}))};
}

}  // namespace

Colour scaleColour(double fraction) {
  const double t = std::clamp(fraction, 0.0, 1.0);
  const double lightness = std::lerp(0.26, 0.94, t);
  const double hue = std::lerp(305.0, 102.0, t) * std::numbers::pi / 180;
  // A screen has no vivid teal, so the helix narrows there.
  const double chroma = 0.095 + 0.2 * (t - 0.4) * (t - 0.4);
  return fromOklab({lightness, chroma * std::cos(hue), chroma * std::sin(hue)});
}

Colour signedColour(double fraction) {
  const double strength = std::min(std::abs(2 * fraction - 1), 1.0);
  const double hue = fraction < 0.5 ? std::lerp(235.0, 262.0, strength) : std::lerp(55.0, 25.0, strength);
  const double angle = hue * std::numbers::pi / 180;
  const double chroma = 0.16 * std::sin(1.9 * strength);
  return fromOklab({std::lerp(0.97, 0.42, strength), chroma * std::cos(angle), chroma * std::sin(angle)});
}

}  // namespace coppice::detail
