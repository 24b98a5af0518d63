// SEQUENCE and NORMAL_DISTRIBUTION. Where a value would leave its type, it stays at the limit.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <type_traits>

#include "absl/strings/str_cat.h"

#include "nes-common/conversion/parse_value.h"
#include "nes-common/conversion/printing/print_value.h"
#include "nes-common/data/arena.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/generator/value_generator.h"

namespace nes {
namespace {

template <typename Number>
using Limits = std::numeric_limits<Number>;

template <typename Number>
void AppendNumber(Number number, std::string& text) {
  if constexpr (std::is_floating_point_v<Number>) {
    AppendFloat(number, text);
  } else {
    absl::StrAppend(&text, +number);
  }
}

template <typename Number>
std::string Spell(Number number) {
  std::string text;
  AppendNumber(number, text);
  return text;
}

template <typename Number>
absl::StatusOr<Number> ReadNumber(absl::string_view word, absl::string_view role, Type type) {
  Arena arena;
  Number number = 0;
  if constexpr (std::is_floating_point_v<Number>) {
    if (ParseFloat(arena.Copy(word), number) && std::isfinite(number)) return number;
  } else {
    if (ParseInteger(arena.Copy(word), number)) return number;
  }
  return InvalidInput("Its %s is %s, but must be %s.", role, Excerpt(word), DescribeSyntax(type));
}

template <typename Number>
Number Advance(Number value, Number step) {
  if constexpr (std::is_floating_point_v<Number>) {
    const Number sum = std::clamp(value + step, Limits<Number>::lowest(), Limits<Number>::max());
    // A step too small to move a large value would keep the sequence from ever finishing.
    return sum == value && step > 0 ? std::nextafter(value, Limits<Number>::max()) : sum;
  } else {
    if (Number sum = 0; !__builtin_add_overflow(value, step, &sum)) return sum;
    return step > 0 ? Limits<Number>::max() : Limits<Number>::lowest();
  }
}

template <typename Number>
Number Nearest(double value) {
  if constexpr (std::is_integral_v<Number>) value = std::round(value);
  if (value >= static_cast<double>(Limits<Number>::max())) return Limits<Number>::max();
  if (value <= static_cast<double>(Limits<Number>::lowest())) return Limits<Number>::lowest();
  return static_cast<Number>(value);
}

template <typename Number>
class Sequence final : public ValueGenerator {
 public:
  Sequence(Number start, Number end, Number step) : value_(start), end_(end), step_(step) {}

  static MadeGenerator Make(const EntryWords& words, Type type) {
    NES_ASSIGN_OR_RETURN(const Number start, ReadNumber<Number>(words[1], "start", type));
    NES_ASSIGN_OR_RETURN(const Number end, ReadNumber<Number>(words[2], "end", type));
    NES_ASSIGN_OR_RETURN(const Number step, ReadNumber<Number>(words[3], "step", type));
    if (start > end && step < 0) {
      return InvalidInput(
          "A sequence cannot count down to its end. Count up, and subtract in the query.");
    }
    return std::make_unique<Sequence>(start, end, step);
  }

  void Append(Random& /*random*/, std::string& row) override {
    AppendNumber(value_, row);
    if (!is_finished()) value_ = Advance(value_, step_);
  }

  std::vector<std::string> Samples() const override {
    if constexpr (std::is_integral_v<Number>) {
      if (!is_finished() && step_ > 0) {
        const uint64_t span = static_cast<uint64_t>(+end_) - static_cast<uint64_t>(+value_) - 1;
        const uint64_t last = static_cast<uint64_t>(+value_) + span - (span % step_);
        return {Spell(value_), Spell(static_cast<Number>(last))};
      }
    }
    return {Spell(value_)};
  }

  bool can_finish() const override { return true; }
  bool is_finished() const override { return value_ >= end_; }

 private:
  Number value_;
  Number end_;
  Number step_;
};

template <typename Number>
class NormalDistribution final : public ValueGenerator {
 public:
  NormalDistribution(double mean, double deviation) : mean_(mean), deviation_(deviation) {}

  static MadeGenerator Make(const EntryWords& words, Type type) {
    constexpr Type kReal = Type::kFloat64;
    NES_ASSIGN_OR_RETURN(const double mean, ReadNumber<double>(words[1], "mean", kReal));
    NES_ASSIGN_OR_RETURN(const double deviation, ReadNumber<double>(words[2], "stddev", kReal));
    if (deviation < 0) return InvalidInput("Its stddev cannot be negative.");
    if (mean < static_cast<double>(Limits<Number>::lowest()) ||
        mean > static_cast<double>(Limits<Number>::max())) {
      return InvalidInput("Its mean does not fit %s. Choose another type.", NameOf(type));
    }
    return std::make_unique<NormalDistribution>(mean, deviation);
  }

  void Append(Random& random, std::string& row) override {
    AppendNumber(Nearest<Number>(mean_ + (deviation_ * standard_(random))), row);
  }

  std::vector<std::string> Samples() const override {
    return {Spell(Nearest<Number>(mean_ - deviation_)), Spell(Nearest<Number>(mean_ + deviation_))};
  }

 private:
  double mean_;
  double deviation_;
  std::normal_distribution<double> standard_;
};

// The first word names the type.
template <template <typename> typename Generator>
MadeGenerator MakeTyped(const EntryWords& words) {
  const std::optional<Type> type = FindType(words[0]);
  if (!type || !IsNumber(*type)) {
    return InvalidInput("%s is not a type of number, such as UINT64, INT32 or FLOAT64.",
                        Excerpt(words[0]));
  }
  return DispatchOnStorage(*type, [&]<typename Stored>() -> MadeGenerator {
    if constexpr (std::is_arithmetic_v<Stored>) return Generator<Stored>::Make(words, *type);
    NES_UNREACHABLE();
  });
}

}  // namespace

MadeGenerator MakeSequence(const EntryWords& words) { return MakeTyped<Sequence>(words); }

MadeGenerator MakeNormalDistribution(const EntryWords& words) {
  return MakeTyped<NormalDistribution>(words);
}

}  // namespace nes
