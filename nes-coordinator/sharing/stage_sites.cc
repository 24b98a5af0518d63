#include "nes-coordinator/sharing/stage_sites.h"

#include <map>
#include <utility>

#include "nes-optimizer/distribution/lineage.h"
#include "nes-plan/proto/plan_proto.h"

namespace nes {
namespace {

template <typename Element>
void Append(const std::vector<Element>& more, std::vector<Element>& elements) {
  elements.insert(elements.end(), more.begin(), more.end());
}

// What is known of the rows that leave an operator.
struct Stream {
  bool is_common = true;  // Any query with this plan would get the same.
  bool has_results = false;
  bool has_states = false;
  std::vector<size_t> sites;        // The nearest that they come from.
  std::vector<std::string> labels;  // Between those and here.
  std::vector<size_t> windowless;   // All sites behind them that have yet to lead to a window.

  void Unite(const Stream& other) {
    is_common = is_common && other.is_common;
    has_results = has_results || other.has_results;
    has_states = has_states || other.has_states;
    Append(other.sites, sites);
    Append(other.labels, labels);
    Append(other.windowless, windowless);
  }
};

bool HasFixedWindows(const Plan& plan) {
  const auto* aggregate = plan.As<Aggregate>();
  const bool may_have = aggregate != nullptr ? !aggregate->runs : plan.As<plan::Join>() != nullptr;
  return may_have && !plan.window()->is_whole();
}

class SiteFinder {
 public:
  explicit SiteFinder(absl::FunctionRef<bool(const Plan&)> is_shared) : is_shared_(is_shared) {}

  void AddFragment(const Plan& fragment) {
    worker_ = fragment.worker();
    Visit(fragment);
  }

  std::vector<StageSite> Finish() && { return std::move(sites_); }

 private:
  struct Sent {
    Stream stream;
    uint32_t channel = 0;
  };

  Stream Visit(const Plan& plan) {
    const uint32_t entry = entries_[worker_]++;
    if (const auto* receive = plan.As<plan::Receive>()) return Receive(plan, entry, *receive);
    Stream stream;
    for (const Plan& input : plan.inputs()) stream.Unite(Visit(input));
    if (!plan.label().empty()) stream.labels.push_back(plan.label());
    if (plan.As<plan::Source>() != nullptr) stream.is_common = is_shared_(plan);
    if (plan.is_stateful()) PassOperator(plan, entry, stream);
    if (const auto* send = plan.As<plan::Send>()) Send(plan, entry, *send, stream);
    return stream;
  }

  void PassOperator(const Plan& plan, uint32_t entry, Stream& stream) {
    const auto* aggregate = plan.As<Aggregate>();
    stream.has_states = aggregate != nullptr && aggregate->writes_states;
    stream.is_common = stream.is_common && HasFixedWindows(plan);
    if (stream.is_common) AddSite(plan, entry, stream);
    if (stream.has_states) return;
    stream.has_results = true;
    for (const size_t site : std::exchange(stream.windowless, {}))
      sites_[site].window = LabelOfWhole(plan.label());
  }

  void Send(const Plan& plan, uint32_t entry, const plan::Send& send, Stream& stream) {
    if (stream.has_results || send.targets[0].receiver.empty()) stream.is_common = false;
    if (stream.is_common) AddSite(plan, entry, stream);
    uint32_t channel = 0;
    for (const plan::Send::Target& target : send.targets)
      sent_[target.channel] = {stream, ++channel};
  }

  Stream Receive(const Plan& plan, uint32_t entry, const plan::Receive& receive) {
    auto [stream, channel] = std::move(sent_.at(receive.channel));
    if (!stream.is_common) return stream;
    const size_t sender = std::exchange(stream.sites, {}).front();
    StageSite& site = AddSite(plan, entry, stream);
    site.sender = sender;
    site.channel = channel;
    return stream;
  }

  StageSite& AddSite(const Plan& plan, uint32_t entry, Stream& stream) {
    for (const size_t input : stream.sites) sites_[input].feeds_stage = true;
    stream.windowless.push_back(sites_.size());
    return sites_.emplace_back(StageSite{.plan = plan,
                                         .worker = worker_,
                                         .entry = entry,
                                         .inputs = std::exchange(stream.sites, {sites_.size()}),
                                         .labels = std::exchange(stream.labels, {}),
                                         .has_states = stream.has_states});
  }

  const absl::FunctionRef<bool(const Plan&)> is_shared_;
  std::string worker_;
  std::map<std::string, uint32_t> entries_;  // So far, by worker.
  std::map<ChannelId, Sent> sent_;
  std::vector<StageSite> sites_;
};

void ClearNames(proto::Schema& schema) {
  for (proto::Column& column : *schema.mutable_columns()) column.clear_name();
}

// Names matter only to a source, which finds its columns by them.
void ClearWhatIsTheQuerys(proto::Plan::Node& node) {
  node.clear_label();
  if (node.has_project()) ClearNames(*node.mutable_project()->mutable_schema());
  if (node.has_receive()) node.mutable_receive()->Clear();
  if (node.has_send()) {
    for (auto& target : *node.mutable_send()->mutable_targets()) target.clear_channel();
  }
  if (!node.has_aggregate()) return;
  ClearNames(*node.mutable_aggregate()->mutable_keys());
  for (proto::Aggregate::Call& call : *node.mutable_aggregate()->mutable_calls()) {
    ClearNames(*call.mutable_arguments());
    call.mutable_result()->clear_name();
  }
}

}  // namespace

std::string StageSite::Fingerprint() const {
  proto::Plan message = ToProto(plan);
  for (proto::Plan::Node& node : *message.mutable_nodes()) ClearWhatIsTheQuerys(node);
  return worker + " " + ToBytes(message);
}

std::vector<StageSite> FindStageSites(const std::vector<Plan>& fragments,
                                      absl::FunctionRef<bool(const Plan& source)> is_shared) {
  SiteFinder finder(is_shared);
  for (const Plan& fragment : fragments) finder.AddFragment(fragment);
  return std::move(finder).Finish();
}

}  // namespace nes
