#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "coppice/comm/detail/swap_lists.hpp"
#include "coppice/halo/detail/mailbox.hpp"
#include "coppice/lbm/physics/framework.hpp"

namespace coppice::lbm::detail {

/// A `Value` for each of some routes, on a device. `deliver` brings those of one end to the other, and is collective.
template <class Value>
class Parcels {
 public:
  Parcels() = default;
  explicit Parcels(Mailbox mailbox) : mailbox_(std::move(mailbox)) {}

  Value* data() { return reinterpret_cast<Value*>(mailbox_.data()); }
  std::size_t bytes() const { return mailbox_.bytes(); }
  void deliver() {
    mailbox_.post();
    mailbox_.collect();
  }

 private:
  Mailbox mailbox_;
};

/// Pairs items of one rank with items of any rank. Each end has a place in the `Parcels`: the same one, within a rank.
template <class Label>
class ItemRoutes {
 public:
  struct Addressed {
    int rank;
    Label label;
  };
  struct Arrival {
    Label label;
    std::int64_t place;
  };

  /// Collective.
  ItemRoutes(Communicator ranks, const std::vector<Addressed>& sent) : ranks_(std::move(ranks)) {
    std::map<int, std::vector<Label>> labels;
    for (const auto& [rank, label] : sent) labels[rank].push_back(label);
    std::map<int, std::int64_t> next;
    for (const auto& [rank, list] : labels) {
      next[rank] = places_;
      if (rank == ranks_.rank()) {
        arrive(list);
      } else {
        sends_.push_back({rank, places_, std::ssize(list)});
        places_ += std::ssize(list);
      }
    }
    for (const Addressed& item : sent) departures_.push_back(next[item.rank]++);
    for (const auto& [rank, list] : swapLists(ranks_, labels)) {
      receives_.push_back({rank, places_, std::ssize(list)});
      arrive(list);
    }
  }

  std::int64_t places() const { return places_; }
  /// The place of each item that was sent.
  const std::vector<std::int64_t>& departures() const { return departures_; }
  /// Their order depends on the ranks.
  const std::vector<Arrival>& arrivals() const { return arrivals_; }

  template <class Value>
  Parcels<Value> there(Device device) const {
    return Parcels<Value>({ranks_, device, sizeof(Value), places_, sends_, receives_});
  }
  template <class Value>
  Parcels<Value> back(Device device) const {
    return Parcels<Value>({ranks_, device, sizeof(Value), places_, receives_, sends_});
  }

 private:
  void arrive(const std::vector<Label>& labels) {
    for (const Label& label : labels) arrivals_.push_back({label, places_++});
  }

  Communicator ranks_;
  std::int64_t places_ = 0;
  std::vector<std::int64_t> departures_;
  std::vector<Arrival> arrivals_;
  std::vector<Mailbox::Run> sends_, receives_;
};

}  // namespace coppice::lbm::detail
