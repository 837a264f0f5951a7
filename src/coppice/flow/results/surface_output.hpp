#pragma once

#include <filesystem>
#include <span>

#include "coppice/flow/case/flow_case.hpp"
#include "coppice/geometry/triangle_mesh.hpp"
#include "coppice/lbm/flow_results.hpp"

namespace coppice::flow {

/// The sides of the bodies that the fluid touches, with its pressure and shear stress, as a `.vtp` file. A sheet
/// appears twice, a fiftieth of a cell apart. Each rank gives its own samples, and rank 0 holds the triangles.
/// A tunnel also gets two pictures beside the file. Collective.
void writeSurfaceLoads(const std::filesystem::path& file, const FlowCase& flowCase, const Forest& forest,
                       std::span<const lbm::SurfaceSample> samples);

/// About what `writeSurfaceLoads` takes at its peak.
double surfaceOutputBytes(const FlowCase& flowCase);

/// Of a body within the domain, without what lies in the domain's faces. 0 for a staircase.
double wettedArea(const FlowCase& flowCase, std::size_t body);

}  // namespace coppice::flow
