#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "coppice/forest/forest.hpp"
#include "coppice/lbm/flow_problem.hpp"
#include "coppice/lbm/physics/framework.hpp"

namespace coppice::lbm::detail {

struct BlockCount {
  std::int64_t solidCells = 0;
  std::int64_t wallSides = 0;  ///< The sides of its fluid cells that touch a solid cell.
  std::int64_t conductingCells = 0;

  friend BlockCount operator+(const BlockCount& a, const BlockCount& b) {
    return {a.solidCells + b.solidCells, a.wallSides + b.wallSides, a.conductingCells + b.conductingCells};
  }
};

/// The solid cells in the blocks of a problem's levels.
class Census {
 public:
  /// Takes in the blocks that are new, and forgets those that are gone. There is a problem for each level. Each rank
  /// looks at one run of the blocks that lie near a body, and gets the counts of all. Collective.
  void update(std::span<const FlowProblem> problems, const Communicator& ranks, const Octrees& trees);

  BlockCount countOf(const BlockId& block) const;
  /// For each body, in the leaves of a level. Collective.
  std::vector<std::int64_t> bodyCells(const Communicator& ranks, int level, std::size_t bodies) const;

 private:
  struct Counted {
    BlockId block;
    BlockCount count;
  };
  struct BodyShare {
    BlockId block;
    int body = 0;
    std::int64_t cells = 0;
  };

  void count(const FlowProblem& problem, const Communicator& ranks, const std::vector<BlockId>& blocks);

  std::optional<Octrees> trees_;
  std::vector<Counted> counts_;    ///< In `BlockOrder`, and only those near a body.
  std::vector<BodyShare> shares_;  ///< Those that this rank has looked at.
};

/// The time that a step spends on a block's walls and on the domain's faces, in updates of one bulk cell.
double boundaryWork(const FlowProblem& problem, bool storesFluidAlone, const CellInterval& cells,
                    const BlockCount& count);

}  // namespace coppice::lbm::detail
