#include "nes-coordinator/query/diagnosis.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "nes-common/suggestion.h"
#include "nes-plan/plan_text.h"

namespace nes {
namespace {

// A query may have thousands of sources.
constexpr size_t kMostSourceFindings = 10;

// A source that has been silent this long may be worth an idle_timeout.
constexpr uint64_t kNoticeableSilence = 1000;

std::string Elapsed(uint64_t milliseconds) {
  const absl::Duration elapsed = absl::Milliseconds(static_cast<int64_t>(milliseconds));
  return absl::FormatDuration(
      absl::Trunc(elapsed, elapsed < absl::Seconds(1) ? absl::Milliseconds(1) : absl::Seconds(1)));
}

bool IsSource(const OperatorTree& tree) { return tree.plan.As<plan::Source>() != nullptr; }

bool IsPartial(const OperatorTree& tree) {
  const auto* aggregate = tree.plan.As<Aggregate>();
  return aggregate != nullptr && aggregate->writes_states;
}

// The first of the operators that share out a stream speaks for the others.
bool IsLaterShare(const OperatorTree& tree) {
  const OperatorTree* first = &tree;
  while (!first->inputs.empty()) first = first->inputs.data();
  return !IsSource(*first);
}

std::string NameOfSource(const OperatorTree& source) {
  return absl::StrCat(Excerpt(source.report.name()), " on ", source.plan.worker());
}

// The source or windowed operator whose watermark an operator is waiting for.
struct Holder {
  const OperatorTree* tree = nullptr;  // Null if all are idle or have ended.
  uint64_t milliseconds = 0;           // For how long others have been waiting too; 0 if none are.
};

Holder FindHolder(const OperatorTree& waiting) {
  Holder slowest;
  for (const OperatorTree& input : waiting.inputs) {
    // A channel that was cut off stays idle for a moment after its link is back.
    if (input.report.is_idle() && input.plan.As<plan::Receive>() != nullptr) continue;
    Holder own;
    if (!IsSource(input) && (input.plan.window() == nullptr || IsPartial(input))) {
      own = FindHolder(input);
    } else if (!input.report.has_ended() && !input.report.is_idle()) {
      own.tree = &input;
    }
    if (own.tree == nullptr) continue;
    if (input.report.holding_milliseconds() > 0)
      own.milliseconds = input.report.holding_milliseconds();
    if (slowest.tree == nullptr || own.tree->report.watermark() < slowest.tree->report.watermark())
      slowest = own;
  }
  return slowest;
}

std::string DescribeHoldingSource(const OperatorTree& source, uint64_t holding) {
  const proto::Report::Operator& report = source.report;
  const plan::Source& plan = *source.plan.As<plan::Source>();
  if (plan.KeepsArrivalTime()) return "It follows the clock.";
  std::string text = holding > 0 ? absl::StrCat("The source ", NameOfSource(source),
                                                " has been holding it back for ", Elapsed(holding))
                                 : absl::StrCat("It waits for the source ", NameOfSource(source));
  if (report.time() == kStartOfTime || source.clock() == nullptr) {
    absl::StrAppend(&text, ": no row with a time has come from it.");
  } else {
    absl::StrAppend(&text, ": its newest time is ", source.clock()->Print(report.time()),
                    ", and its watermark trails that by ",
                    report.is_live() ? "max_delay." : "16 MiB of the file and max_delay.");
  }
  if (!report.is_live() || report.silent_milliseconds() < kNoticeableSilence) return text;
  absl::StrAppend(&text, " It has been silent for ", Elapsed(report.silent_milliseconds()), ".");
  if (plan.connector.options.Has("idle_timeout")) return text;
  return text + " To let time go on without it, set its idle_timeout.";
}

// Empty unless the operator itself keeps its watermark behind that of its input.
std::string DescribeWhatIsOpen(const OperatorTree& tree) {
  if (tree.report.watermark() == kStartOfTime || tree.report.watermark() >= tree.report.time())
    return "";
  const std::string subject = DescribeOperator(tree.plan);
  if (tree.plan.As<plan::Match>() != nullptr)
    return absl::StrCat("It waits for a partial match that began then, in: ", subject,
                        ". WITHIN limits that.");
  if (tree.plan.As<plan::Resample>() != nullptr)
    return absl::StrCat("It waits for some key's next reading, in: ", subject,
                        ". MAX GAP limits that.");
  const auto* aggregate = tree.plan.As<Aggregate>();
  if (aggregate == nullptr || !aggregate->runs || aggregate->promises != Bound::kStart) return "";
  return absl::StrCat("It waits for a window that began then and is still open, in: ", subject,
                      ". Go by `end` instead of `start`, and it need not.");
}

std::string DescribeHolder(Holder holder) {
  while (holder.tree != nullptr && !IsSource(*holder.tree)) {
    if (std::string open = DescribeWhatIsOpen(*holder.tree); !open.empty()) return open;
    const Holder earlier = FindHolder(*holder.tree);
    holder = {earlier.tree, earlier.milliseconds > 0 ? earlier.milliseconds : holder.milliseconds};
  }
  if (holder.tree == nullptr)
    return "Its sources are idle or have ended, so time runs on by the clock.";
  return DescribeHoldingSource(*holder.tree, holder.milliseconds);
}

std::string DescribeNextClose(const OperatorTree& tree, Ticks watermark) {
  const Window& window = *tree.clock();
  const Ticks due =
      window.is_instants() ? tree.report.due() : window.FirstOpenBound(watermark, Bound::kEnd);
  if (due != kStartOfTime && due != kEndOfTime) {
    const bool is_pattern = tree.plan.As<plan::Match>() != nullptr;
    return absl::StrCat(is_pattern ? " The oldest partial match ends" : " The next window closes",
                        " when it reaches ", tree.clock()->Print(due), ".");
  }
  const auto* aggregate = tree.plan.As<Aggregate>();
  if (aggregate == nullptr || !aggregate->runs) return "";
  if (std::holds_alternative<Sessions>(*aggregate->runs)) return " No session is open.";
  return " A window closes once that has passed the row that ends it.";
}

std::string DescribeWaiting(const OperatorTree& tree) {
  const std::string subject = DescribeOperator(tree.plan);
  if (tree.clock() == nullptr) return subject + ": nothing comes out before its input has ended.";
  const Holder holder = FindHolder(tree);
  // A partial aggregate passes on its watermark only when a window closes.
  const Ticks watermark = std::max<Ticks>(
      tree.report.time(), holder.tree == nullptr ? kStartOfTime : holder.tree->report.watermark());
  const std::string state = watermark == kStartOfTime
                                ? "there is no watermark yet, so no window can close."
                                : absl::StrCat("the watermark is ", tree.clock()->Print(watermark),
                                               ".", DescribeNextClose(tree, watermark));
  const bool finds_no_pair =
      tree.plan.As<plan::Join>() != nullptr && tree.rows_in > 0 && tree.rows_out == 0;
  return absl::StrCat(subject, ": ",
                      finds_no_pair ? "no closed window has had a matching pair, and " : "", state,
                      " ", DescribeHolder(holder));
}

// Empty if nothing stands out.
std::string DescribeSource(const OperatorTree& source, bool is_running, bool is_paused) {
  const proto::Report::Operator& report = source.report;
  const std::string subject = "The source " + NameOfSource(source);
  if (source.rows_in > 0 && source.rows_out == 0)
    return subject + " has had only bad or late rows.";
  const bool has_had_none = source.rows_in == 0 && !report.is_resumed();
  if (!is_running || report.has_ended())
    return has_had_none ? subject + " has ended without a row." : "";
  const std::string connection =
      report.connection().empty() ? "" : " (" + report.connection() + ")";
  if (is_paused) return subject + " is paused until the sources behind it catch up.";
  if (has_had_none) {
    return absl::StrCat(subject, connection, " has delivered no row",
                        report.bytes_read() > 0
                            ? ", though it has had bytes: does each record end its line?"
                            : ".");
  }
  if (report.is_idle())
    return absl::StrCat(subject, connection, " is idle, and holds nothing back.");
  return "";
}

std::string DescribeOutage(const OperatorTree& channel) {
  return absl::StrFormat(
      "%s has had no link from %s for %s. %s", channel.plan.worker(),
      channel.plan.As<plan::Receive>()->sender, Elapsed(channel.report.outage_milliseconds()),
      channel.report.is_idle() ? "That is beyond max_wait, so windows close without its rows."
                               : "Windows wait for its rows.");
}

class Diagnosis {
 public:
  explicit Diagnosis(bool is_running) : is_running_(is_running) {}

  // A paused channel holds back all that is before it.
  void Examine(const OperatorTree& tree, bool is_paused) {
    is_paused = is_paused || tree.report.is_paused();
    for (const OperatorTree& input : tree.inputs) Examine(input, is_paused);
    const bool is_waiting = is_running_ && !tree.report.has_ended() &&
                            tree.report.time() != kEndOfTime && !IsLaterShare(tree);
    const bool loses_all = tree.rows_in > 0 && tree.rows_out == 0;
    if (IsSource(tree)) {
      NoteOnSource(DescribeSource(tree, is_running_, is_paused));
    } else if (is_waiting && tree.plan.As<plan::Receive>() != nullptr &&
               tree.report.outage_milliseconds() >= kNoticeableSilence) {
      NoteOnSource(DescribeOutage(tree));
    } else if (tree.plan.As<plan::Filter>() != nullptr && loses_all) {
      NoteOnSource(absl::StrFormat("%s on %s has dropped every row, %d so far.",
                                   DescribeOperator(tree.plan), tree.plan.worker(), tree.rows_in));
    } else if (tree.plan.window() != nullptr && !IsPartial(tree) && is_waiting) {
      findings_.push_back(DescribeWaiting(tree));
    } else if (tree.plan.window() != nullptr && !IsPartial(tree) && loses_all) {
      findings_.push_back(absl::StrCat(DescribeOperator(tree.plan), ": nothing came of its ",
                                       CountOf(tree.rows_in, "row"), "."));
    }
  }

  std::vector<std::string> Conclude() && {
    if (on_sources_ > kMostSourceFindings) {
      findings_.push_back(
          absl::StrCat(CountOf(on_sources_ - kMostSourceFindings, "further finding"),
                       " on sources and filters left out."));
    }
    return std::move(findings_);
  }

 private:
  void NoteOnSource(std::string finding) {
    if (!finding.empty() && ++on_sources_ <= kMostSourceFindings)
      findings_.push_back(std::move(finding));
  }

  const bool is_running_;
  std::vector<std::string> findings_;
  size_t on_sources_ = 0;
};

}  // namespace

std::vector<std::string> Diagnose(const OperatorTree& query, bool is_running) {
  Diagnosis diagnosis(is_running);
  diagnosis.Examine(query, /*is_paused=*/false);
  return std::move(diagnosis).Conclude();
}

}  // namespace nes
