#include "nes-runtime/dataflow/confluence.h"

#include <algorithm>

namespace nes {

size_t Confluence::AddInput() {
  inputs_.emplace_back();
  return inputs_.size() - 1;
}

void Confluence::Note(size_t input, const Progress& progress, uint64_t rows) {
  Input& noted = inputs_[input];
  noted.progress = progress;
  noted.lead_rows += rows;
  if (!noted.lead.empty() && noted.lead.back().watermark >= progress.watermark) {
    noted.lead.back() = {progress.watermark, noted.lead.back().rows + rows};
  } else if (rows > 0) {
    noted.lead.push_back({progress.watermark, rows});
  }

  merged_ = Progress::OfNothing();
  Ticks foremost = kStartOfTime;
  for (const Input& each : inputs_) {
    merged_ = Merge(merged_, each.progress);
    foremost = std::max(foremost, each.progress.watermark);
  }
  for (Input& each : inputs_) Reassess(each, foremost);
}

void Confluence::Reassess(Input& input, Ticks foremost) const {
  const bool is_behind = input.progress.watermark <= merged_.watermark;
  while (!input.lead.empty() && (is_behind || input.lead.front().watermark <= merged_.watermark)) {
    input.lead_rows -= input.lead.front().rows;
    input.lead.pop_front();
  }
  if (!is_behind || input.progress.silence || foremost == merged_.watermark) {
    input.holding_since.reset();
  } else if (!input.holding_since) {
    input.holding_since = Clock::now();
  }
}

absl::Duration Confluence::HoldingFor(size_t input) const {
  const std::optional<Clock::time_point>& since = inputs_[input].holding_since;
  return since ? absl::FromChrono(Clock::now() - *since) : absl::ZeroDuration();
}

}  // namespace nes
