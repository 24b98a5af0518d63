#include "nes-plan/plan_text.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "nes-common/overloaded.h"
#include "nes-common/time/duration.h"

namespace nes {
namespace {

std::string Describe(const Connector& connector) {
  std::string text = connector.type;
  if (connector.options.Has("file_path")) {
    absl::StrAppend(&text, " '", connector.options.GetText("file_path"), "'");
  }
  return absl::StrCat(text, " as ", connector.format());
}

std::string Describe(const plan::Source& source) {
  std::string text =
      absl::StrCat("Source ", Describe(source.connector), " (", ListNames(source.schema), ")");
  if (source.event_time) {
    absl::StrAppend(&text, ", time = ", source.event_time->time.ToString(source.schema));
  }
  return text;
}

std::string Describe(const plan::Project& project, const Schema& input) {
  std::vector<std::string> items;
  for (size_t index = 0; index < project.schema.size(); ++index) {
    const std::string text = project.expressions[index].ToString(input);
    const std::string& name = project.schema[index].name.spelling;
    items.push_back(text == name ? text : absl::StrCat(text, " AS ", name));
  }
  return absl::StrCat("Project ", absl::StrJoin(items, ", "));
}

std::string Describe(const Aggregate& aggregate) {
  std::string text = "Aggregate";
  if (aggregate.writes_states) {
    text = "Partial aggregate";
  } else if (aggregate.reads_states) {
    text = "Final aggregate";
  }
  for (const AggregateCall& call : aggregate.calls) {
    absl::StrAppend(&text, &call == aggregate.calls.data() ? " " : ", ", call.function->name, "(",
                    call.arguments.empty() ? "*" : ListNames(call.arguments), ")");
  }
  if (!aggregate.keys.empty()) absl::StrAppend(&text, " by ", ListNames(aggregate.keys));
  return absl::StrCat(text, " in tumbling windows of ",
                      DescribeDuration(aggregate.window.tick() * aggregate.window.size));
}

std::string Describe(const plan::Send& send, const Schema& schema) {
  if (send.receiver.empty()) return absl::StrCat("Return (", ListNames(schema), ") to the client");
  return absl::StrCat("Send (", ListNames(schema), ") to ", send.receiver, " on channel ",
                      static_cast<uint32_t>(send.channel));
}

}  // namespace

std::string DescribeOperator(const Plan& plan) {
  return std::visit(
      Overloaded{
          [](const plan::Source& source) { return Describe(source); },
          [&](const plan::Filter& filter) {
            return absl::StrCat("Filter ", filter.condition.ToString(plan.schema()));
          },
          [&](const plan::Project& project) { return Describe(project, plan.input().schema()); },
          [](const plan::Union&) { return std::string("Union"); },
          [](const Aggregate& aggregate) { return Describe(aggregate); },
          [](const plan::Sink& sink) { return absl::StrCat("Sink ", Describe(sink.connector)); },
          [&](const plan::Send& send) { return Describe(send, plan.schema()); },
          [](const plan::Receive& receive) {
            return absl::StrCat("Receive from ", receive.sender, " on channel ",
                                static_cast<uint32_t>(receive.channel));
          },
      },
      plan.operation());
}

std::string DescribePlan(const Plan& plan, size_t indent) {
  std::string text = absl::StrCat(std::string(indent, ' '), DescribeOperator(plan), "\n");
  for (const Plan& input : plan.inputs()) text += DescribePlan(input, indent + 2);
  return text;
}

}  // namespace nes
