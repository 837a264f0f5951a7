#include "coppice/lbm/coupling.hpp"

#include "coppice/lbm/engine/engine.hpp"

namespace coppice::lbm {

std::int64_t FlowLevel::stepCount() const { return engine->stepCount(); }

}  // namespace coppice::lbm
