#pragma once

#include <cstdint>
#include <filesystem>

#include "coppice/lbm/flow.hpp"
#include "coppice/lbm/flow_plan.hpp"

// The flows that are timed, in lattice units on a cube, and what each must satisfy afterwards.
namespace coppice::bench {

/// An oblique shear wave in a uniform stream, on a periodic domain: an exact solution of Navier and Stokes.
lbm::FlowProblem shearWave(std::int64_t size);

/// The largest error of any cell's velocity, as a share of the largest change since the start. Collective.
double shearWaveError(const Forest& forest, const lbm::Flow& flow);

/// That wave in a Carreau fluid whose viscosity stays within 20% of the same. All rheologies cost the same.
lbm::FlowProblem shearWaveWithRheology(std::int64_t size);

/// That wave with a slight drag of Darcy's and Forchheimer's, in a cube that holds a tenth of the domain.
lbm::FlowProblem shearWaveWithZone(std::int64_t size);

/// What the stream has lost there, over what it should have. Collective.
double zoneLossShare(lbm::Flow& flow);

/// A mesh between an inlet, an outflow and four walls, with the turbulence model. Without a file, the mesh is a sphere
/// of a million triangles.
lbm::FlowProblem tunnel(std::int64_t size, const std::filesystem::path& mesh);

/// Whether the stream still runs at about its speed, and the body feels it. Collective.
bool isPlausibleTunnel(lbm::Flow& flow);

/// TRT on D3Q19, driven through a periodic pack of overlapping spheres that leaves a fifth of the cells fluid.
lbm::FlowProblem porousMedium(std::int64_t size);

/// Whether the porosity is right, and the fluid moves forwards more slowly than it would fall. Collective.
bool isPlausibleSeepage(const lbm::FlowPlan& plan, lbm::Flow& flow);

}  // namespace coppice::bench
