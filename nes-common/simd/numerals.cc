// Each 64-bit lane holds eight characters of one field, the first in its lowest byte. A field of up
// to 16 takes a lane in each of two vectors; if no field needs the second, that work is left out.
#include "nes-common/simd/numerals.h"

#include <algorithm>
#include <bit>
#include <limits>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nes-common/simd/numerals.cc"
#include "hwy/foreach_target.h"
#include "nes-common/simd/strides.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace nes::HWY_NAMESPACE {

constexpr Tag<uint64_t> kWords;
constexpr Tag<int64_t> kIntegers;
constexpr Tag<double> kDoubles;
constexpr Tag<uint8_t> kBytes;
using Words = simd::Vec<Tag<uint64_t>>;
using Doubles = simd::Vec<Tag<double>>;

// A condition is a lane of all ones or all zeros.
HWY_INLINE Words All(uint64_t word) { return simd::Set(kWords, word); }
HWY_INLINE Words Equal(Words left, uint64_t right) {
  return simd::VecFromMask(kWords, simd::Eq(left, All(right)));
}
HWY_INLINE Words Greater(Words left, Words right) {
  const auto holds = simd::Gt(simd::BitCast(kIntegers, left), simd::BitCast(kIntegers, right));
  return simd::BitCast(kWords, simd::VecFromMask(kIntegers, holds));
}
HWY_INLINE Words Choose(Words bits, Words if_set, Words otherwise) {
  return simd::Or(simd::And(bits, if_set), simd::AndNot(bits, otherwise));
}
HWY_INLINE Words FirstByte(Words words) { return simd::And(words, All(0xFF)); }
HWY_INLINE Words Times(Words small, uint32_t factor) {
  return simd::MulEven(simd::BitCast(Tag<uint32_t>(), small), simd::Set(Tag<uint32_t>(), factor));
}

// Whether it is like 007.
HWY_INLINE Words HasLeadingZero(Words unsigned_head, Words unsigned_size, char decimal_mark) {
  const Words precedes_mark = Equal(FirstByte(simd::ShiftRight<8>(unsigned_head)), decimal_mark);
  return simd::AndNot(precedes_mark, simd::And(Equal(FirstByte(unsigned_head), '0'),
                                               Greater(unsigned_size, All(1))));
}

// Gives the digits' values, after zeros that make them 16, with the last eight in `low`. A minus
// counts as a zero.
template <bool IsLong>
HWY_INLINE void Align(const Numerals& fields, size_t index, NumeralRules rules, Words& high,
                      Words& low, Words& is_negative, Words& is_bad) {
  const Words zeros = All(0x3030303030303030);
  const Words size = simd::Load(kWords, &fields.sizes[index]);
  const Words head = simd::Load(kWords, &fields.heads[index]);
  is_negative = Equal(FirstByte(head), '-');
  const Words unsigned_size = simd::Add(size, is_negative);
  is_bad = Greater(All(1), unsigned_size);
  if (rules.is_wary) {
    const Words unsigned_head = Choose(is_negative, simd::ShiftRight<8>(head), head);
    is_bad = simd::Or(is_bad, HasLeadingZero(unsigned_head, unsigned_size, rules.decimal_mark));
  }

  const Words shift = simd::And(simd::ShiftLeft<3>(simd::Sub(All(0), size)), All(63));
  const Words digits = simd::Xor(simd::Xor(head, zeros), simd::And(is_negative, All('-' ^ '0')));
  low = simd::Shl(digits, shift);
  high = All(0);
  if constexpr (IsLong) {
    const Words tail = simd::Xor(simd::Load(kWords, &fields.tails[index]), zeros);
    const Words spilled = simd::Shr(simd::ShiftRight<1>(digits), simd::Sub(All(63), shift));
    const Words is_long = Greater(size, All(8));
    high = simd::And(is_long, low);
    low = Choose(is_long, simd::Or(simd::Shl(tail, shift), spilled), low);
    const uint64_t longest = rules.is_wary ? std::numeric_limits<double>::digits10 : 16;
    is_bad = simd::Or(is_bad, Greater(size, All(longest)));
  }
}

HWY_INLINE Words AreDigits(Words high, Words low) {
  const auto greater = simd::Max(simd::BitCast(kBytes, high), simd::BitCast(kBytes, low));
  return Equal(simd::BitCast(kWords, simd::SaturatedSub(greater, simd::Set(kBytes, 9))), 0);
}

// Each step joins neighbours, into numbers of two, four and eight digits.
HWY_INLINE Words Join(Words digits) {
  const Tag<uint16_t> halves;
  const Tag<uint32_t> wholes;
  const auto twos = simd::ShiftRight<8>(
      simd::Mul(simd::BitCast(halves, digits), simd::Set(halves, 1 + (10 << 8))));
  const auto fours = simd::ShiftRight<16>(
      simd::Mul(simd::BitCast(wholes, twos), simd::Set(wholes, 1 + (100 << 16))));
  const Words both = simd::BitCast(kWords, fours);
  return simd::Add(Times(both, 10'000), simd::ShiftRight<32>(both));
}

// Exact, except that the addition rounds 16 digits as reading them should.
template <bool IsLong>
HWY_INLINE Doubles JoinAsDouble(Words high, Words low) {
  // A small integer in the low bits of 2^52 adds itself to that.
  const auto convert = [](Words small) HWY_ATTR {
    const Doubles base = simd::Set(kDoubles, 0x1p52);
    return simd::Sub(simd::Or(simd::BitCast(kDoubles, small), base), base);
  };
  if constexpr (!IsLong) return convert(Join(low));
  return simd::MulAdd(convert(Join(high)), simd::Set(kDoubles, 1e8), convert(Join(low)));
}

// A digit 1 where the first mark is.
HWY_INLINE Words FindMark(Words digits, char decimal_mark) {
  const auto is_mark =
      simd::Eq(simd::BitCast(kBytes, digits), simd::Set(kBytes, decimal_mark ^ '0'));
  const Words marks = simd::BitCast(kWords, simd::VecFromMask(kBytes, is_mark));
  return simd::And(marks, simd::Sub(All(0), marks));
}

HWY_INLINE Words BytesUpTo(Words mark) {
  return simd::AndNot(Equal(mark, 0), simd::Sub(simd::ShiftLeft<8>(mark), All(1)));
}

// Moves the digits before the mark onto it, and returns the power of ten that makes up for that.
template <bool IsLong>
HWY_INLINE Doubles RemoveMark(char decimal_mark, Words& high, Words& low, Words& has_mark) {
  const Words low_mark = FindMark(low, decimal_mark);
  const Words is_not_low = Equal(low_mark, 0);
  const Words high_mark = IsLong ? simd::And(is_not_low, FindMark(high, decimal_mark)) : All(0);
  const Words moved_low = simd::Or(simd::ShiftLeft<8>(low), simd::ShiftRight<56>(high));
  low = Choose(BytesUpTo(low_mark), moved_low, low);
  high =
      Choose(simd::Or(simd::Not(is_not_low), BytesUpTo(high_mark)), simd::ShiftLeft<8>(high), high);
  has_mark = simd::Not(Equal(simd::Or(low_mark, high_mark), 0));
  const Words last_digit = All(uint64_t{1} << 56);
  return JoinAsDouble<IsLong>(high_mark, Choose(has_mark, low_mark, last_digit));
}

template <bool IsLong>
HWY_INLINE Words IntegersAt(const Numerals& fields, size_t index, NumeralRules rules, int64_t least,
                            int64_t most) {
  Words high, low, is_negative, is_bad;
  Align<IsLong>(fields, index, rules, high, low, is_negative, is_bad);
  const Words magnitude = IsLong ? simd::Add(Times(Join(high), 100'000'000), Join(low)) : Join(low);
  const Words value = simd::Sub(simd::Xor(magnitude, is_negative), is_negative);
  is_bad = simd::Or3(is_bad, Greater(All(least), value), Greater(value, All(most)));
  return Choose(simd::AndNot(is_bad, AreDigits(high, low)), value, All(Numerals::kUnread));
}

// With a mark there are at most 15 digits. Those and the power of ten are exact as doubles, so
// their quotient is correctly rounded.
template <bool IsLong>
HWY_INLINE Words DecimalsAt(const Numerals& fields, size_t index, NumeralRules rules) {
  Words high, low, is_negative, is_bad, has_mark;
  Align<IsLong>(fields, index, rules, high, low, is_negative, is_bad);
  const Doubles scale = RemoveMark<IsLong>(rules.decimal_mark, high, low, has_mark);
  const Words bits = simd::BitCast(kWords, simd::Div(JoinAsDouble<IsLong>(high, low), scale));
  const Words size = simd::Load(kWords, &fields.sizes[index]);
  const Words lacks_digits = Equal(simd::Add(size, simd::Add(is_negative, has_mark)), 0);
  // Only halfway between two floats could rounding twice differ from rounding once.
  const Words is_halfway = Equal(simd::And(bits, All((1 << 29) - 1)), 1 << 28);
  is_bad = simd::Or3(is_bad, lacks_digits, is_halfway);
  const Words value = simd::Or(bits, simd::ShiftLeft<63>(is_negative));
  return Choose(simd::AndNot(is_bad, AreDigits(high, low)), value, All(Numerals::kUnread));
}

// Fills up the last vector, and tells whether any field needs two words.
bool Prepare(Numerals& fields, size_t count) {
  static constexpr std::array<char, kTextPadding> kFiller = {'0'};
  for (; count % simd::Lanes(kWords) != 0; ++count) fields.Set(count, {kFiller.data(), 1});
  Words any_long = All(0);
  for (size_t index = 0; index < count; index += simd::Lanes(kWords)) {
    any_long = simd::Or(any_long, Greater(simd::Load(kWords, &fields.sizes[index]), All(8)));
  }
  return !simd::AllTrue(kWords, simd::Eq(any_long, All(0)));
}

template <typename ValuesAt>
HWY_INLINE bool ReadAll(Numerals& fields, size_t count, ValuesAt values_at) {
  Words any_unread = All(0);
  for (size_t index = 0; index < count; index += simd::Lanes(kWords)) {
    const Words values = values_at(index);
    simd::Store(values, kWords, &fields.values[index]);
    any_unread = simd::Or(any_unread, Equal(values, Numerals::kUnread));
  }
  return simd::AllTrue(kWords, simd::Eq(any_unread, All(0)));
}

bool ReadIntegers(Numerals& fields, size_t count, NumeralRules rules, int64_t least, int64_t most) {
  if (Prepare(fields, count)) {
    return ReadAll(fields, count, [&](size_t index) HWY_ATTR {
      return IntegersAt<true>(fields, index, rules, least, most);
    });
  }
  return ReadAll(fields, count, [&](size_t index) HWY_ATTR {
    return IntegersAt<false>(fields, index, rules, least, most);
  });
}

bool ReadDecimals(Numerals& fields, size_t count, NumeralRules rules) {
  if (Prepare(fields, count)) {
    return ReadAll(fields, count,
                   [&](size_t index) HWY_ATTR { return DecimalsAt<true>(fields, index, rules); });
  }
  return ReadAll(fields, count,
                 [&](size_t index) HWY_ATTR { return DecimalsAt<false>(fields, index, rules); });
}

}  // namespace nes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nes {

HWY_EXPORT(ReadIntegers);
HWY_EXPORT(ReadDecimals);

bool Numerals::ReadIntegers(size_t count, NumeralRules rules, int64_t least, int64_t most) {
  return HWY_DYNAMIC_DISPATCH(ReadIntegers)(*this, count, rules, least, most);
}

bool Numerals::ReadDecimals(size_t count, NumeralRules rules) {
  return HWY_DYNAMIC_DISPATCH(ReadDecimals)(*this, count, rules);
}

}  // namespace nes
#endif
