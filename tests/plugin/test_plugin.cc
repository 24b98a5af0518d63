// The kinds of things that examples/plugin does not add: a native function, an aggregate and a
// sink.
#include "absl/strings/ascii.h"

#include "nes-common/file/file_descriptor.h"
#include "nes-plugin/plugin.h"

namespace nes {

NES_PLUGIN("test", "1");

namespace {

double Fahrenheit(double celsius) { return (celsius * 1.8) + 32; }

const ScalarRegistration kFahrenheit(Native<Fahrenheit>({
    .name = "FAHRENHEIT",
    .takes = "a number",
    .summary = "Converts from degrees Celsius.",
}));

const AggregateRegistration kAnyBits({
    .name = "ANY_BITS",
    .resolve = [](absl::Span<const Type> arguments) -> std::optional<AggregateSignature> {
      if (arguments.size() != 1 || arguments[0] != Type::kInt64) return std::nullopt;
      return AggregateSignature{.state = {Type::kInt64}, .result = Type::kInt64};
    },
    .takes = "one INT64",
    .lift = [](ExpressionBuilder& /*builder*/,
               absl::Span<const Value> arguments) { return State{arguments[0]}; },
    .combine = [](ExpressionBuilder& builder, const State& left,
                  const State& right) { return State{builder.Or(left[0], right[0])}; },
});

// Prints the rows with their letters in upper case.
class Shout final : public Sink {
 public:
  absl::Status Start(absl::string_view /*header*/, const std::stop_token& /*stop*/) override {
    return absl::OkStatus();
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    return WriteToStandardOutput(absl::AsciiStrToUpper(bytes), stop);
  }
};

const SinkRegistration kShout({.name = "Shout"},
                              [](const Options& /*options*/, const ConnectorContext& /*context*/)
                                  -> absl::StatusOr<std::unique_ptr<Sink>> {
                                return std::make_unique<Shout>();
                              });

}  // namespace
}  // namespace nes
