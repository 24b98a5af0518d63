#include "nes-connectors/json/splitting/measure_object.h"

#include <bit>
#include <bitset>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nes-connectors/json/splitting/measure_object.cc"
#include "hwy/foreach_target.h"
#include "nes-common/simd/strides.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace nes::HWY_NAMESPACE {

// Looks only at the brackets that lie outside strings.
class ObjectScanner {
 public:
  explicit ObjectScanner(absl::string_view bytes) : bytes_(bytes) {}

  HWY_INLINE std::optional<size_t> Measure() {
    Stride::Room room;
    for (size_t offset = 0; offset < bytes_.size();) {
      const Stride stride = Stride::At(bytes_, offset, room);
      const uint64_t inside = Parities(stride.Matches('"')) ^ (is_in_string_ ? UINT64_MAX : 0);
      // From the first of these on, the quotes' parity means nothing.
      const uint64_t upsets = inside & (stride.Matches('\\') | stride.Matches('\n'));
      uint64_t brackets =
          stride.Matches('{') | stride.Matches('}') | stride.Matches('[') | stride.Matches(']');
      for (brackets &= ~inside & (upsets ^ (upsets - 1)); brackets != 0; brackets &= brackets - 1) {
        if (const auto size = TakeBracket(offset + std::countr_zero(brackets))) return size;
      }
      is_in_string_ = (inside >> 63) != 0;
      offset = upsets == 0 ? offset + Stride::kSize : SkipUpset(offset + std::countr_zero(upsets));
    }
    return std::nullopt;
  }

 private:
  // Returns the object's size if it ends here.
  HWY_INLINE std::optional<size_t> TakeBracket(size_t position) {
    const char bracket = bytes_[position];
    if (bracket == '}' || bracket == ']') {
      return --depth_ == 0 ? std::optional(position + 1) : std::nullopt;
    }
    if (bracket == '{' && position > 0 && !MayBeValue(position)) return position;
    is_array_[++depth_ % is_array_.size()] = bracket == '[';
    return std::nullopt;
  }

  bool MayBeValue(size_t position) const {
    while (position > after_break_ && static_cast<uint8_t>(bytes_[position - 1]) <= ' ') --position;
    if (position == after_break_) return false;
    const char previous = bytes_[position - 1];
    return previous == ':' || previous == '[' ||
           (previous == ',' && is_array_[depth_ % is_array_.size()]);
  }

  size_t SkipUpset(size_t position) {
    is_in_string_ = bytes_[position] == '\\';
    if (is_in_string_) return position + 2;
    after_break_ = position + 1;
    return after_break_;
  }

  absl::string_view bytes_;
  std::bitset<256> is_array_;  // For each level. Deeper ones are refused later.
  size_t depth_ = 0;
  size_t after_break_ = 0;  // Where the last broken string has ended.
  bool is_in_string_ = false;
};

std::optional<size_t> MeasureObject(absl::string_view bytes) {
  return ObjectScanner(bytes).Measure();
}

}  // namespace nes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nes {

HWY_EXPORT(MeasureObject);

std::optional<size_t> MeasureObject(absl::string_view bytes) {
  return HWY_DYNAMIC_DISPATCH(MeasureObject)(bytes);
}

}  // namespace nes
#endif
