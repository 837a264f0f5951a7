#include "coppice/lbm/couplings/scalars/scalar_transfer.hpp"

#include "coppice/field/detail/chunks.hpp"

namespace coppice::lbm::detail {

template <class T>
ScalarTransfer<T>::ScalarTransfer(const Forest& whole, Device device, int from, int to,
                                  const std::function<Boxes(const BlockId&)>& cellsOf)
    : prolongs_(to > from) {
  const Octrees& trees = whole.trees();
  std::vector<BlockChunk> targets;
  std::vector<LevelBox> sources;
  for (int local = whole.firstLocalOf(to); local < whole.firstLocalOf(to + 1); ++local) {
    for (const CellInterval& cells : cellsOf(whole.localId(local))) {
      targets.push_back({local, cells});
      sources.push_back({0, prolongs_ ? trees.coarsened(cells) : trees.refined(cells)});
    }
  }
  fetch_ = BoxFetch(whole.level(from), device, sizeof(T),
                    prolongs_ ? Fetched::countToProlong : Fetched::countToRestrict, sources);

  std::vector<TransferredBox> boxes;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const auto& [local, cells] = targets[i];
    const Cell origin = whole.interval(whole.localId(local)).min;
    const Cell corner = prolongs_ ? trees.refined(sources[i].cells).min : cells.min;
    for (const CellInterval& chunk : chunksOf(cells, boxTileCells)) {
      boxes.push_back({slotOf(local - whole.firstLocalOf(to)), (chunk.min - origin).as<int>(), chunk.size().as<int>(),
                       (chunk.min - corner).as<int>(), fetch_.boxes()[i]});
    }
  }
  boxes_ = Buffer(device, boxes);
}

template <class T>
void ScalarTransfer<T>::run(ScalarLevel<T>& from, ScalarLevel<T>& to) {
  if (prolongs_) from.exchange();
  fetch_.start<T>(FetchScalar<T>{from.view(), from.axes(), prolongs_});
  fetch_.finish();
  forEachCellOf(boxes_,
                TransferScalar<T>{to.state().view(), to.flags().constView(), fetch_.data<T>(), to.axes(), prolongs_});
}

template class ScalarTransfer<float>;
template class ScalarTransfer<double>;

}  // namespace coppice::lbm::detail
