#include "nes-federation/delegation.h"

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

#include "nes-common/status.h"
#include "nes-federation/wrapper.h"
#include "nes-plan/plan_text.h"

namespace nes {
namespace {

bool IsStateless(const Plan& plan) {
  return plan.As<plan::Filter>() != nullptr || plan.As<plan::Project>() != nullptr;
}

class Delegator {
 public:
  Delegator(Delegation& delegation, std::string host)
      : delegation_(delegation),
        wrapper_(*Registry<EngineWrapper>::Find(delegation.engine.type)),
        host_(std::move(host)) {}

  Plan Rewrite(const Plan& plan) { return Finish(Visit(plan)); }

 private:
  // A plan, whose top may be on its way to the engine.
  struct Part {
    Plan plan;
    std::optional<Plan> windowed;  // Set if so.
    Delegation::Job job;
  };

  Part Visit(const Plan& plan) {
    if (IsStateless(plan)) return Extend(plan, Visit(plan.input()));
    std::vector<Plan> inputs = plan.inputs();
    for (Plan& input : inputs) input = Rewrite(input);
    const Plan own = plan.WithInputs(std::move(inputs));
    if (own.window() == nullptr) return {.plan = own};
    absl::StatusOr<Part> begun = Begin(own);
    if (begun.ok()) return *std::move(begun);
    Keep(own, begun.status());
    return {.plan = own};
  }

  absl::StatusOr<Part> Begin(const Plan& windowed) const {
    const Secret ours = OurSecretOf(windowed);
    const std::string difference = DescribeDifference(ours, wrapper_.describe(ours), wrapper_.name);
    if (!difference.empty()) return absl::FailedPreconditionError(difference);
    const Plan rest = BeginOnOtherWorkers(windowed);
    NES_ASSIGN_OR_RETURN(std::string query, wrapper_.translate(rest));
    return Part{rest, rest, {{DescribeOperator(rest)}, std::move(query)}};
  }

  Plan BeginOnOtherWorkers(const Plan& windowed) const {
    bool is_local = true;
    windowed.ForEach([&](const Plan& step) {
      is_local = is_local && (!step.inputs().empty() || step.worker() == host_);
    });
    if (is_local || windowed.As<Aggregate>() == nullptr) return windowed;
    Aggregate partial = *windowed.As<Aggregate>();
    Aggregate rest = partial;
    partial.writes_states = rest.reads_states = true;
    return {std::move(rest), {Plan(std::move(partial), windowed.inputs())}};
  }

  Part Extend(const Plan& step, Part below) {
    const Plan extended = step.WithInputs({below.plan});
    if (!below.windowed) return {.plan = extended};
    absl::StatusOr<std::string> query = wrapper_.translate(extended);
    if (!query.ok()) {
      Keep(extended, query.status());
      return {.plan = step.WithInputs({Finish(std::move(below))})};
    }
    below.plan = extended;
    below.job.operators.push_back(DescribeOperator(extended));
    below.job.query = *std::move(query);
    return below;
  }

  Plan Finish(Part part) {
    if (!part.windowed) return part.plan;
    const Plan& windowed = *part.windowed;
    plan::Delegate delegate{.window = *windowed.window(),
                            .schema = part.plan.schema(),
                            .engine = delegation_.engine,
                            .subject = part.job.operators.front(),
                            .query = part.job.query};
    if (const auto* join = windowed.As<plan::Join>()) {
      delegate.promises = join->promises;
      delegate.time_columns.assign(join->time_columns.begin(), join->time_columns.end());
    } else {
      delegate.promises = windowed.As<Aggregate>()->promises;
      delegate.time_columns = {0};
    }
    delegation_.jobs.push_back(std::move(part.job));
    return {std::move(delegate), windowed.inputs(), host_};
  }

  void Keep(const Plan& step, const absl::Status& reason) {
    delegation_.kept.push_back(
        {DescribeOperator(step), std::string(reason.message()), step.window() != nullptr});
  }

  Delegation& delegation_;
  const EngineWrapper& wrapper_;
  const std::string host_;
};

constexpr const char* kNoWindow = "It has no window, and all else is quicker here.";

}  // namespace

Plan Delegate(const Plan& rows, const std::string& default_worker, Delegation& delegation) {
  const std::string host = delegation.engine.host();
  return Delegator(delegation, host.empty() ? default_worker : host).Rewrite(rows);
}

std::string Delegation::Explain() const {
  std::string text = absl::StrCat("Engine ", engine.name.spelling, ":\n");
  if (jobs.empty() && kept.empty()) absl::StrAppend(&text, "  Nothing. ", kNoWindow, "\n");
  for (const Job& job : jobs) {
    for (const std::string& step : job.operators) absl::StrAppend(&text, "  Takes: ", step, "\n");
    absl::StrAppend(&text, "    ", absl::StrReplaceAll(job.query, {{"\n", "\n    "}}), "\n");
  }
  for (const Kept& one : kept)
    absl::StrAppend(&text, "  Stays here: ", one.subject, "\n    ", one.reason, "\n");
  return text;
}

std::vector<std::string> Delegation::Notes() const {
  const std::string& name = engine.name.spelling;
  if (jobs.empty() && kept.empty())
    return {absl::StrFormat("No part of the query goes to `%s`. %s", name, kNoWindow)};
  std::vector<std::string> notes;
  for (const Kept& one : kept) {
    if (one.has_window)
      notes.push_back(
          absl::StrFormat("\"%s\" does not go to `%s`. %s", one.subject, name, one.reason));
  }
  return notes;
}

}  // namespace nes
