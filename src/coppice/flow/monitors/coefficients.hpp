#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "coppice/flow/case/flow_case.hpp"
#include "coppice/lbm/flow_results.hpp"

namespace coppice::flow {

/// Of the forces along the wind, upwards and to the side, and of the moments about the wind, the side and the upright
/// axis. The wind, the side and up are right-handed in this order.
inline constexpr std::array<const char*, 6> coefficientNames{"drag", "lift", "side", "roll", "pitch", "yaw"};
inline constexpr std::size_t drag = 0;
inline constexpr std::size_t lift = 1;

/// Not finite where the dynamic pressure or the area is 0.
using Coefficients = std::array<double, coefficientNames.size()>;

/// What has coefficients: a body, a group of its mesh, or all bodies in a tunnel.
struct Account {
  enum class Kind : std::uint8_t { body, group, total };

  Kind kind = Kind::body;
  std::string name;  ///< "BODY", "BODY.GROUP" or "total".
  std::size_t body = 0;
  std::vector<int> parts;  ///< Of a group, among those of all bodies.
  double velocity = 0;
  double area = 0;
  double chord = 0;
};

/// The bodies in their order, then their groups, and last any total.
std::vector<Account> accountsOf(const FlowCase& flowCase);

/// From the loads on all bodies, and on all their parts.
lbm::BodyLoad loadOn(const Account& account, const FlowCase& flowCase, std::span<const lbm::BodyLoad> bodies,
                     std::span<const lbm::BodyLoad> parts);

Coefficients coefficientsOf(const Account& account, const FlowCase& flowCase, const lbm::BodyLoad& load);

}  // namespace coppice::flow
