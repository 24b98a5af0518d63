#include "nes-optimizer/distribution/fragments.h"

#include <utility>

#include "absl/container/flat_hash_map.h"

namespace nes {
namespace {

class Cutter {
 public:
  explicit Cutter(const Router& router) : router_(router) {}

  std::vector<Plan> CutAll(const Plan& placed) {
    Plan last = Cut(placed, /*is_paced=*/false);
    std::vector<Plan> fragments;
    fragments.reserve(senders_.size() + 1);
    for (const auto& [send, rows] : senders_)
      fragments.emplace_back(send, std::vector{rows}, rows.worker());
    fragments.push_back(std::move(last));
    return fragments;
  }

 private:
  struct Sender {
    plan::Send send;
    Plan rows;
  };

  // Returns the part of `plan` that is on its root's worker.
  Plan Cut(const Plan& plan, bool is_paced) {
    const bool paces_inputs = plan.PacesInputs(is_paced);
    std::vector<Plan> inputs = plan.inputs();
    for (Plan& input : inputs) input = Bring(input, plan.worker(), paces_inputs);
    return plan.WithInputs(std::move(inputs));
  }

  Plan Bring(const Plan& plan, const std::string& worker, bool is_paced) {
    std::vector<Hop> path = router_.Path(router_.IndexOf(plan.worker()), router_.IndexOf(worker));
    const auto* share = plan.As<plan::Share>();
    if (share != nullptr && path.empty()) path.push_back({.to = router_.IndexOf(worker)});
    Plan rows = share != nullptr ? SendShare(plan, path[0], is_paced) : Cut(plan, is_paced);
    for (size_t hop = share != nullptr ? 1 : 0; hop < path.size(); ++hop) {
      senders_.push_back({{.is_paced = is_paced}, rows});
      rows = Connect(senders_.back(), 0, path[hop]);
    }
    return rows;
  }

  // All shares of a stream leave one fragment.
  Plan SendShare(const Plan& plan, const Hop& hop, bool is_paced) {
    const plan::Share& share = *plan.As<plan::Share>();
    if (!sharers_.contains(plan.input().identity())) {
      Plan rows = Bring(plan.input(), plan.worker(), is_paced);
      sharers_[plan.input().identity()] = senders_.size();
      plan::Send send{.key_columns = share.key_columns, .is_paced = is_paced};
      send.targets.resize(share.count);
      senders_.push_back({std::move(send), std::move(rows)});
    }
    return Connect(senders_[sharers_[plan.input().identity()]], share.index, hop);
  }

  // Returns the Receive.
  Plan Connect(Sender& sender, size_t target, const Hop& hop) {
    const ChannelId channel{++channels_};
    const std::string& receiver = router_.NameOf(hop.to);
    sender.send.targets[target] = {channel, receiver, hop.is_upstream};
    return {plan::Receive{channel, sender.rows.worker(), sender.rows.schema(), hop.is_upstream},
            {},
            receiver};
  }

  const Router& router_;
  std::vector<Sender> senders_;
  absl::flat_hash_map<const void*, size_t> sharers_;  // Their positions, by what they share out.
  uint32_t channels_ = 0;
};

}  // namespace

std::vector<Plan> CutIntoFragments(const Plan& placed, const Router& router) {
  return Cutter(router).CutAll(placed);
}

}  // namespace nes
