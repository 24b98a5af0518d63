#include "nes-plan/analysis/plugin_needs.h"

#include "nes-common/program/onnx_runtime.h"
#include "nes-common/program/plugins.h"

namespace nes {
namespace {

struct Needs {
  std::set<std::string> plugins;

  void Add(const Expression& expression) {
    if (expression.kind() == Expression::Kind::kCall)
      plugins.insert(PluginOf(&expression.function()));
    for (const Expression& argument : expression.arguments()) Add(argument);
  }

  void Add(Direction direction, const Connector& connector) {
    plugins.insert(PluginOf(GetConnector(direction, connector.type).value()));
    plugins.insert(PluginOf(ChooseFormat(direction, connector.format(), "").value()));
  }

  void operator()(const plan::Source& source) {
    Add(Direction::kSource, source.connector);
    if (source.event_time) Add(source.event_time->time);
  }

  void operator()(const plan::Project& project) {
    for (const Expression& expression : project.expressions) Add(expression);
  }

  void operator()(const Aggregate& aggregate) {
    for (const AggregateCall& call : aggregate.calls) plugins.insert(PluginOf(call.function));
  }

  void operator()(const plan::Lookup& lookup) {
    Add(Direction::kSource, lookup.table.source.connector);
    Add(lookup.condition);
  }

  void operator()(const plan::Match& match) {
    for (const plan::Match::Variable& variable : match.variables) {
      if (variable.condition) Add(*variable.condition);
    }
  }

  void operator()(const plan::Filter& filter) { Add(filter.condition); }
  void operator()(const plan::Join& join) { Add(join.condition); }
  void operator()(const plan::Apply& apply) { plugins.insert(PluginOf(apply.function)); }
  void operator()(const plan::Sink& sink) { Add(Direction::kSink, sink.connector); }
  void operator()(const auto& /*built_in*/) {}
};

}  // namespace

std::set<std::string> PluginsNeededBy(const Plan& plan) {
  if (plan.As<plan::Infer>() != nullptr) return {kOnnxRuntime};
  Needs needs;
  if (!LoadedPlugins().empty()) std::visit(needs, plan.operation());
  needs.plugins.erase("");
  return needs.plugins;
}

}  // namespace nes
