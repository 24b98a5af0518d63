#include "nes-runtime/dataflow/confluence.h"

#include <algorithm>

namespace nes {

size_t Confluence::AddInput() {
  inputs_.emplace_back();
  tree_.resize(2 * inputs_.size());
  return inputs_.size() - 1;
}

void Confluence::Note(size_t input, const Progress& progress, uint64_t rows) {
  const Since was_holding_since = HoldingSince(input);
  SetProgress(input, progress);
  Input& noted = inputs_[input];
  noted.holding_since = HoldingSince(input) ? was_holding_since : std::nullopt;

  std::deque<Delivery>& lead = noted.lead;
  if (!lead.empty() && lead.back().watermark >= progress.watermark) {
    while (lead.size() > 1 && lead.end()[-2].watermark >= progress.watermark) lead.pop_back();
    lead.back().watermark = progress.watermark;
  } else if (rows > 0) {
    lead.push_back({.watermark = progress.watermark, .rows_before = noted.rows});
  }
  noted.rows += rows;
  while (!lead.empty() && lead.front().watermark <= merged().watermark) lead.pop_front();
}

void Confluence::SetProgress(size_t input, const Progress& progress) {
  const Ticks merged_before = merged().watermark;
  size_t node = inputs_.size() + input;
  tree_[node] = {.progress = progress, .foremost = progress.watermark};
  for (node /= 2; node >= kRoot; node /= 2) {
    const Node& left = tree_[2 * node];
    const Node& right = tree_[(2 * node) + 1];
    tree_[node] = {.progress = Merge(left.progress, right.progress),
                   .foremost = std::max(left.foremost, right.foremost)};
  }
  if (tree_[kRoot].foremost == merged().watermark) {
    stalled_since_.reset();
  } else if (!stalled_since_ || merged().watermark != merged_before) {
    stalled_since_ = Clock::now();
  }
}

bool Confluence::IsFarAhead(size_t input) const {
  const auto& [rows, lead, holding_since] = inputs_[input];
  const auto first = std::ranges::upper_bound(lead, merged().watermark, {}, &Delivery::watermark);
  return first != lead.end() && rows - first->rows_before > kLongestLead;
}

Confluence::Since Confluence::HoldingSince(size_t input) const {
  const bool is_behind = progress(input).watermark <= merged().watermark;
  if (!stalled_since_ || !is_behind || progress(input).silence) return std::nullopt;
  return inputs_[input].holding_since.value_or(*stalled_since_);
}

absl::Duration Confluence::HoldingFor(size_t input) const {
  const Since since = HoldingSince(input);
  return since ? absl::FromChrono(Clock::now() - *since) : absl::ZeroDuration();
}

}  // namespace nes
