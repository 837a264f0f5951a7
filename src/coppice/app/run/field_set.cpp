#include "coppice/app/run/field_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "coppice/app/platform/block_shape.hpp"
#include "coppice/app/platform/memory_check.hpp"
#include "coppice/app/run/restart.hpp"
#include "coppice/app/scenario/field_settings.hpp"
#include "coppice/field/state_registry.hpp"
#include "coppice/forest/default_blocks.hpp"
#include "coppice/transfer/regrid.hpp"

namespace coppice::detail {
namespace {

/// Names become keys of the scenario, which `--set` must be able to reach, and columns of CSV files.
void checkName(const std::string& name, const Words& taken) {
  const auto isPlain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (name.empty() || !std::ranges::all_of(name, isPlain)) {
    throw UsageError(fmt::format("a field's name is made of letters, digits and \"_\", unlike {}", inQuotes(name)));
  }
  if (std::ranges::count(taken, lowerCase(name), lowerCase) > 0) {
    throw UsageError(fmt::format("the app already has a field named {}", inQuotes(name)));
  }
}

}  // namespace

FieldSet::FieldSet(const Invocation& invocation)
    : invocation_(&invocation),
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
  return corner_.emplace(invocation_->world,
                         ForestOptions{.cells = cells, .blockCells = cells, .periodic = domain_.periodic});
}

void FieldSet::reserve(double bytesPerCell) {
  bytesPerCell_ += bytesPerCell;
  if (layout().levels() > 1) return requireRefinedBytesFit(*invocation_, bytes());
  requireBytesFit(*invocation_, domain_, bytes());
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
  for (const AppField& field : fields_) {
    std::visit([&](const auto& values) { coppice::regrid(values, forest); }, field.values);
  }
  *layout_ = forest;
}

void FieldSet::restrictLevels() {
  for (const AppField& field : fields_) {
    std::visit([](const auto& values) { coppice::restrictLevels(values); }, field.values);
  }
}

const AppField& FieldSet::add(const std::string& name, ElementType type, const FieldOptions& options) {
  checkName(name, names());
  visitElementType(type, [&]<class T>(T /*zero*/) {
    // A sweep that reads and writes a field keeps a second buffer. Integers are mostly masks, which none writes.
    const double buffers = std::is_floating_point_v<T> ? 2 : 1;
    const auto elements = static_cast<double>(FieldShape(blockCells_, sizeof(T), options).allocatedElements());
    largestFieldBytes_ = std::max(largestFieldBytes_, elements * sizeof(T));
    reserve(buffers * elements * sizeof(T) / product(blockCells_.as<double>()));
    const ForestField<T> field(forest(), invocation_->resources.device, options);
    fields_.push_back({field, field.cellData(name)});
  });
  setInitialValues(fields_.back(), invocation_->scenario["initial"], domain_);
  setFaces(fields_.back(), invocation_->scenario["boundary"], domain_);
  if (refinement_.adapts() && !invocation_->restart) fields_.back().initialDigest = digestOf(fields_.back());
  return fields_.back();
}

const AppField& FieldSet::named(const std::string& name) const {
  return *std::ranges::find(fields_, name, [](const AppField& field) { return field.data.name; });
}

Words FieldSet::names() const {
  Words names;
  for (const AppField& field : fields_) names.push_back(field.data.name);
  return names;
}

std::string digestOf(const AppField& field) {
  return std::visit(
      [&](const auto& values) {
        coppice::restrictLevels(values);
        StateRegistry state(values.forest());
        state.add(field.data);
        return state.digest();
      },
      field.values);
}

}  // namespace coppice::detail
