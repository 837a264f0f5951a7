#include "coppice/app/run/field_set.hpp"

#include <algorithm>

#include "coppice/app/platform/block_shape.hpp"
#include "coppice/app/platform/memory_check.hpp"
#include "coppice/app/platform/restart.hpp"
#include "coppice/forest/default_blocks.hpp"

namespace coppice::detail {

FieldSet::FieldSet(const Invocation& invocation, Residents& residents)
    : invocation_(&invocation),
      residents_(&residents),
      domain_(readDomain(invocation.scenario["domain"], invocation.log)),
      blockCells_(componentMin(domain_.block.value_or(defaultBlockCells(domain_.grid.cells, invocation.world.size())),
                               domain_.grid.cells)) {}

void FieldSet::allowRefinement(const Words& gradientFields) {
  if (layout_ || corner_ || allowsRefinement_) {
    throw UsageError("App::allowRefinement is called once, before App::addField, App::reserveMemory and App::forest");
  }
  allowsRefinement_ = true;
  refinement_ = readRefine(invocation_->scenario["refine"], domain_, {.gradientFields = gradientFields});
  if (refinement_.refines()) {
    blockCells_ = componentMin(chooseRefinedBlockCells(*invocation_, domain_), domain_.grid.cells);
  }
}

ForestOptions FieldSet::fixedLayout() const {
  ForestOptions options{.cells = domain_.grid.cells, .blockCells = blockCells_, .periodic = domain_.periodic};
  if (!refinement_.regions.empty()) options.split = splitRuleFor(domain_.grid, refinement_.regions);
  return options;
}

const Forest& FieldSet::layout() {
  if (layout_) return *layout_;
  if (!allowsRefinement_ && invocation_->scenario.value().find("refine") != nullptr) {
    invocation_->scenario["refine"].refuse("cannot be used: this app, or its chosen scheme, needs a uniform grid");
  }
  requireGridFits(*invocation_, domain_, std::max(1.0, bytesPerCell_));
  ForestOptions options = fixedLayout();
  if (refinement_.refines()) {
    requireRegionsFit(*invocation_, domain_, refinement_, blockCells_,
                      std::max(1.0, bytesOfBlock() / product(blockCells_.as<double>())));
    if (invocation_->restart) options.split = invocation_->restart->splitRule();
  } else {
    options.blockCells = chooseBlockCells(*invocation_, domain_, blockCells_);
  }
  return layout_.emplace(invocation_->world, options);
}

const Forest& FieldSet::forest() {
  if (!invocation_->options.check) return layout();
  if (corner_) return *corner_;
  const Cell cells = componentMin(domain_.grid.cells, Cell{16, 16, 16});
  corner_.emplace(invocation_->world, ForestOptions{.cells = cells, .blockCells = cells, .periodic = domain_.periodic});
  residents_->setStandIn(*corner_);
  return *corner_;
}

void FieldSet::reserve(double bytesPerCell) {
  bytesPerCell_ += bytesPerCell;
  if (layout().levels() > 1) return requireRefinedBytesFit(*invocation_, bytes());
  requireBytesFit(*invocation_, domain_, bytes());
}

void FieldSet::reserveAtLeast(double bytesPerCell) {
  const double lacking = fieldBytesPerCell_ + bytesPerCell - bytesPerCell_;
  if (lacking <= 0) return;
  // In a run it has been allocated by now, and the free memory shows that.
  if (invocation_->options.check) return reserve(lacking);
  bytesPerCell_ += lacking;
}

double FieldSet::bytesOfBlock() const {
  const double bytes = product(blockCells_.as<double>()) * bytesPerCell_;
  // An allowance for the cells and fluxes at level borders, and for the tables, which count where blocks are small.
  return refinement_.refines() ? 1.25 * bytes + 8192 : bytes;
}

double FieldSet::bytes() { return layout().localBlockCount() * bytesOfBlock(); }

double FieldSet::bytesToRegridBlock() const {
  // A block that changes its rank lies in two messages too.
  return bytesOfBlock() + (invocation_->world.size() == 1 ? 1 : 3) * largestFieldBytes_;
}

std::vector<LevelUse> FieldSet::levelUses() {
  const Forest& blocks = layout();
  std::vector<LevelUse> levels(blocks.levels());
  for (std::int64_t global = 0; global < blocks.blockCount(); ++global) {
    const BlockId block = blocks.id(global);
    LevelUse& use = levels[block.level];
    ++use.blocks;
    use.bytes += bytesOfBlock();
    if (blocks.isLeaf(block)) use.cells += blocks.interval(block).cellCount();
  }
  return levels;
}

void FieldSet::moveTo(const Forest& forest) {
  list_.moveTo(forest);
  *layout_ = forest;
}

const AppField& FieldSet::add(const std::string& name, ElementType type, const FieldOptions& options) {
  const FieldBytes bytes(blockCells_, type, options);
  const double bytesPerCell = bytes.all / product(blockCells_.as<double>());
  largestFieldBytes_ = std::max(largestFieldBytes_, bytes.buffer);
  fieldBytesPerCell_ += bytesPerCell;
  reserve(bytesPerCell);
  AppField& field =
      list_.add(name, type, options, forest(), invocation_->resources.device, invocation_->scenario, domain_);
  if (refinement_.adapts() && !invocation_->restart) field.initialDigest = digestOf(field);
  return field;
}

}  // namespace coppice::detail
