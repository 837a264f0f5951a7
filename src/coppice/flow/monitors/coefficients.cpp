#include "coppice/flow/monitors/coefficients.hpp"

namespace coppice::flow {

std::vector<Account> accountsOf(const FlowCase& flowCase) {
  std::vector<Account> accounts;
  for (const BodyReference& body : flowCase.bodies)
    accounts.push_back({Account::Kind::body, body.name, accounts.size(), {}, body.velocity, body.area, body.chord});
  int firstPart = 0;
  for (std::size_t body = 0; body < flowCase.bodies.size(); ++body) {
    for (const auto& [name, parts] : flowCase.bodies[body].groups) {
      Account& group = accounts.emplace_back(accounts[body]);
      group.kind = Account::Kind::group;
      group.name += "." + name;
      for (const int part : parts) group.parts.push_back(firstPart + part);
    }
    firstPart += flowCase.problem.bodies[body].parts.count;
  }
  if (const std::optional<Tunnel>& tunnel = flowCase.tunnel)
    accounts.push_back({Account::Kind::total, "total", 0, {}, tunnel->wind.speed, tunnel->area, tunnel->length});
  return accounts;
}

lbm::BodyLoad loadOn(const Account& account, const FlowCase& flowCase, std::span<const lbm::BodyLoad> bodies,
                     std::span<const lbm::BodyLoad> parts) {
  if (account.kind == Account::Kind::body) return bodies[account.body];
  lbm::BodyLoad sum;
  for (const int part : account.parts) sum = {sum.force + parts[part].force, sum.torque + parts[part].torque};
  for (std::size_t body = 0; body < bodies.size() && account.kind == Account::Kind::total; ++body) {
    const Point arm = flowCase.problem.bodies[body].torqueCenter - flowCase.tunnel.value().momentCenter;
    sum = {sum.force + bodies[body].force, sum.torque + bodies[body].torque + cross(arm, bodies[body].force)};
  }
  return sum;
}

Coefficients coefficientsOf(const Account& account, const FlowCase& flowCase, const lbm::BodyLoad& load) {
  const double dynamicPressure = flowCase.problem.density * account.velocity * account.velocity / 2;
  const double unit = flowCase.domain.depth() * dynamicPressure * account.area;
  const Point force = load.force / unit;
  const Point moment = load.torque / (unit * account.chord);
  const Point& ahead = flowCase.wind.direction;
  const Point up = flowCase.wind.liftDirection(flowCase.domain.dimensions);
  const Point side = cross(up, ahead);
  return {dot(force, ahead), dot(force, up), dot(force, side), dot(moment, ahead), dot(moment, side), dot(moment, up)};
}

}  // namespace coppice::flow
