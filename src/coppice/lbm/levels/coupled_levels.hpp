#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "coppice/lbm/coupling.hpp"

namespace coppice::lbm::detail {

/// A flow's levels and what is coupled to them, whatever its precision.
class CoupledLevels {
 public:
  CoupledLevels(const Forest& forest, Device device) : flow_{forest, device} {}
  virtual ~CoupledLevels() = default;

  /// One step of a level, and all that the finer ones make meanwhile. Collective.
  virtual void advance(int level) = 0;

  void couple(std::shared_ptr<Coupling> coupling) {
    coupling->start(flow_);
    couplings_.push_back(std::move(coupling));
  }
  const std::vector<std::shared_ptr<Coupling>>& couplings() const { return couplings_; }
  const FlowLevels& flow() const { return flow_; }
  const Forest& forest() const { return flow_.forest; }

 protected:
  FlowLevels& changingFlow() { return flow_; }

 private:
  FlowLevels flow_;
  std::vector<std::shared_ptr<Coupling>> couplings_;
};

}  // namespace coppice::lbm::detail
