#pragma once

#include <optional>

#include "coppice/app/platform/invocation.hpp"
#include "coppice/flow/case/tunnel.hpp"

namespace coppice::flow {

/// Reads [tunnel], and fills in each key of the other sections that the scenario leaves to it. Collective.
std::optional<Tunnel> readTunnel(const detail::Invocation& invocation);

/// A mesh file and `--speed` in place of a scenario.
detail::Shorthand tunnelShorthand();

}  // namespace coppice::flow
