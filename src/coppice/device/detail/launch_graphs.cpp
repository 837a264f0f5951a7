#include "coppice/device/detail/launch_graphs.hpp"

#if COPPICE_HAS_CUDA
#include <cuda_runtime_api.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "coppice/core/detail/environment.hpp"
#include "coppice/core/error.hpp"
#endif

namespace coppice::detail {

#if COPPICE_HAS_CUDA

namespace {

struct Node {
  const void* function = nullptr;
  unsigned tiles = 0, threads = 0, sharedBytes = 0;
  std::vector<std::byte> argument;
  bool waits = true;  ///< Otherwise it runs beside the node before it.

  bool operator==(const Node&) const = default;

  template <class Call>
  cudaError_t withParameters(const Call& call) {
    void* first = argument.data();
    return call(cudaKernelNodeParams{const_cast<void*>(function), tiles, threads, sharedBytes, &first, nullptr});
  }
};

/// Groups of kernels that run one after the other.
class Graph {
 public:
  explicit Graph(int turn) : turn_(turn) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() {
    if (ready_ != nullptr) cudaGraphExecDestroy(ready_);
    if (graph_ != nullptr) cudaGraphDestroy(graph_);
  }

  bool serves(int turn, std::span<const Node> nodes) const {
    return turn == turn_ && std::ranges::equal(nodes, nodes_, [](const Node& a, const Node& b) {
             return a.function == b.function && a.waits == b.waits;
           });
  }

  cudaError_t launch(std::span<const Node> nodes) {
    const cudaError_t result = ready_ == nullptr ? build(nodes) : update(nodes);
    return result == cudaSuccess ? cudaGraphLaunch(ready_, nullptr) : result;
  }

 private:
  cudaError_t build(std::span<const Node> nodes) {
    nodes_.assign(nodes.begin(), nodes.end());
    handles_.resize(nodes.size());
    cudaError_t result = cudaGraphCreate(&graph_, 0);
    std::span<const cudaGraphNode_t> groupBefore;
    std::size_t groupStart = 0;
    for (std::size_t i = 0; i < nodes.size() && result == cudaSuccess; ++i) {
      if (nodes[i].waits) {
        groupBefore = std::span(handles_).subspan(groupStart, i - groupStart);
        groupStart = i;
      }
      result = nodes_[i].withParameters([&](const cudaKernelNodeParams& parameters) {
        return cudaGraphAddKernelNode(&handles_[i], graph_, groupBefore.empty() ? nullptr : groupBefore.data(),
                                      groupBefore.size(), &parameters);
      });
    }
    return result == cudaSuccess ? cudaGraphInstantiate(&ready_, graph_, 0) : result;
  }

  /// CUDA leaves the launches that are under way as they were.
  cudaError_t update(std::span<const Node> nodes) {
    cudaError_t result = cudaSuccess;
    for (std::size_t i = 0; i < nodes.size() && result == cudaSuccess; ++i) {
      if (nodes_[i] == nodes[i]) continue;
      nodes_[i] = nodes[i];
      result = nodes_[i].withParameters([&](const cudaKernelNodeParams& parameters) {
        return cudaGraphExecKernelNodeSetParams(ready_, handles_[i], &parameters);
      });
    }
    return result;
  }

  int turn_;
  std::vector<Node> nodes_;
  std::vector<cudaGraphNode_t> handles_;
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t ready_ = nullptr;
};

}  // namespace

class LaunchGraphs::Queue {
 public:
  /// The one that this thread is filling.
  static thread_local Queue* open;

  explicit Queue(Device device) : device_(device) {}

  void run(int turn, const std::function<void()>& work) {
    const DeviceGuard guard(device_);
    const std::unique_ptr<Queue, void (*)(Queue*)> closing(this, [](Queue* queue) {
      queue->flush();
      open = nullptr;
    });
    open = this;
    turn_ = turn;
    launchedTogether_.reset();
    work();
  }

  void add(const Launch& launch) {
    if (count_ == held_.size()) held_.emplace_back();
    Node& node = held_[count_++];
    node.function = launch.function;
    node.tiles = launch.tiles;
    node.threads = launch.threads;
    node.sharedBytes = launch.sharedBytes;
    node.argument.assign(launch.argument.begin(), launch.argument.end());
    node.waits = !launchedTogether_ || (*launchedTogether_)++ == 0;
  }

  void together(const std::function<void()>& work) {
    launchedTogether_ = 0;
    work();
    launchedTogether_.reset();
  }

  void flush() {
    const std::span<Node> nodes(held_.data(), std::exchange(count_, 0));
    if (nodes.size() >= fewestInGraph) {
      note(graphFor(nodes).launch(nodes));
      return;
    }
    for (Node& node : nodes) {
      note(node.withParameters([](const cudaKernelNodeParams& p) {
        return cudaLaunchKernel(p.func, p.gridDim, p.blockDim, p.kernelParams, p.sharedMemBytes, nullptr);
      }));
    }
  }

  void throwFailure() {
    if (failure_ == cudaSuccess) return;
    graphs_.clear();
    cudaGetLastError();  // Clears the error.
    throw Error(std::string("CUDA could not launch a step's kernels: ") +
                cudaGetErrorString(std::exchange(failure_, cudaSuccess)));
  }

 private:
  static constexpr std::size_t fewestInGraph = 3;
  static constexpr std::size_t mostGraphs = 256;

  /// CUDA's last error would not do, as other calls clear it.
  void note(cudaError_t result) {
    if (failure_ == cudaSuccess) failure_ = result;
  }

  Graph& graphFor(std::span<const Node> nodes) {
    const auto found = std::ranges::find_if(graphs_, [&](const auto& graph) { return graph->serves(turn_, nodes); });
    if (found != graphs_.end()) return **found;
    if (graphs_.size() == mostGraphs) graphs_.clear();
    return *graphs_.emplace_back(std::make_unique<Graph>(turn_));
  }

  Device device_;
  int turn_ = 0;
  cudaError_t failure_ = cudaSuccess;
  std::vector<Node> held_;  ///< The first `count_` of them. The rest keep their memory for later.
  std::size_t count_ = 0;
  std::optional<int> launchedTogether_;  ///< Within `together`.
  std::vector<std::unique_ptr<Graph>> graphs_;
};

thread_local LaunchGraphs::Queue* LaunchGraphs::Queue::open = nullptr;

LaunchGraphs::LaunchGraphs(Device device) {
  const auto wanted = environmentSwitch("COPPICE_GRAPHS", "set it to 1 for CUDA graphs, to 0 for single launches");
  if (device.isGpu() && wanted.value_or(true)) queue_ = std::make_unique<Queue>(device);
}

void LaunchGraphs::run(int turn, const std::function<void()>& work) {
  if (!queue_ || Queue::open != nullptr) return work();
  queue_->run(turn, work);
  queue_->throwFailure();
}

void LaunchGraphs::together(const std::function<void()>& work) {
  Queue::open != nullptr ? Queue::open->together(work) : work();
}

bool LaunchGraphs::holdBack(const Launch& launch) {
  if (Queue::open != nullptr) Queue::open->add(launch);
  return Queue::open != nullptr;
}

void LaunchGraphs::flush() noexcept {
  if (Queue::open != nullptr) Queue::open->flush();
}

#else

class LaunchGraphs::Queue {};

LaunchGraphs::LaunchGraphs(Device /*device*/) {}
// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
void LaunchGraphs::run(int /*turn*/, const std::function<void()>& work) { work(); }
void LaunchGraphs::together(const std::function<void()>& work) { work(); }
bool LaunchGraphs::holdBack(const Launch& /*launch*/) { return false; }
void LaunchGraphs::flush() noexcept {}

#endif

LaunchGraphs::~LaunchGraphs() = default;

}  // namespace coppice::detail
