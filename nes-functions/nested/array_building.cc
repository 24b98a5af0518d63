// The functions that make arrays, and the one that makes a text of them.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"

#include "nes-common/conversion/printing/print_value.h"
#include "nes-common/conversion/utf8.h"
#include "nes-common/data/type_dispatch.h"
#include "nes-functions/nested/array_call.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

// A native call sees no NULL marks, so each element takes a second argument for its own.
constexpr size_t kElementsPerCall = NativeCall::kMostArguments / 2;

std::optional<Signature> ResolveArray(CallTypes types) {
  std::optional<Signature> signature = ResolveToCommonType(types);
  if (!signature || IsArray(signature->result)) return std::nullopt;
  signature->result = ArrayOf(signature->result);
  return signature;
}

std::optional<Signature> ResolveConcat(CallTypes types) {
  std::optional<Signature> signature = ResolveToCommonType(types);
  return signature && IsArray(signature->result) ? signature : std::nullopt;
}

Value Pack(ExpressionBuilder& builder, Type type, absl::Span<const Value> values_and_marks) {
  NativeFunction function{.result = type};
  DispatchOnStorage(ElementOf(type), [&]<typename Stored>() {
    function.run = [type, count = values_and_marks.size()](NativeCall& call) {
      ArrayBuilder array(ElementOf(type));
      for (size_t index = 0; index < count; index += 2) {
        if (FromWord<bool>(call.arguments[index + 1])) {
          array.AppendNull();
        } else {
          array.Append(FromWord<Stored>(call.arguments[index]));
        }
      }
      ReturnArray(array, call);
    };
  });
  return builder.Call(function, values_and_marks);
}

// Halves a long list, so that no element is copied more than a few times.
Value Concatenate(ExpressionBuilder& builder, absl::Span<const Value> arrays) {
  if (arrays.size() == 1) return arrays[0];
  if (arrays.size() > NativeCall::kMostArguments) {
    const Value front = Concatenate(builder, arrays.first(arrays.size() / 2));
    const Value back = Concatenate(builder, arrays.subspan(arrays.size() / 2));
    return Concatenate(builder, {front, back});
  }
  const auto run = [type = ElementOf(arrays[0].type), count = arrays.size()](NativeCall& call) {
    ArrayBuilder whole(type);
    for (size_t index = 0; index < count; ++index) {
      const ArrayView part(type, FromWord<Text>(call.arguments[index]));
      whole.AppendRange(part, 0, part.size());
    }
    ReturnArray(whole, call);
  };
  return builder.Call(NativeFunction{.result = arrays[0].type, .run = run}, arrays);
}

Value EmitArray(ExpressionBuilder& builder, Arguments& arguments) {
  std::vector<Value> parts;
  std::vector<Value> pending;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (pending.size() == 2 * kElementsPerCall) {
      parts.push_back(Pack(builder, arguments.result_type(), std::exchange(pending, {})));
    }
    pending.insert(pending.end(), {arguments[index], builder.IsNull(arguments[index])});
  }
  parts.push_back(Pack(builder, arguments.result_type(), pending));
  return Concatenate(builder, parts);
}

Value EmitConcat(ExpressionBuilder& builder, Arguments& arguments) {
  std::vector<Value> arrays(arguments.size());
  for (size_t index = 0; index < arrays.size(); ++index) arrays[index] = arguments[index];
  return Concatenate(builder, arrays);
}

std::optional<Signature> ResolveSplit(CallTypes types) {
  if (!std::ranges::all_of(types.arguments, MayBeText)) return std::nullopt;
  return Signature{.parameters = {Type::kText, Type::kText}, .result = ArrayOf(Type::kText)};
}

void Split(NativeCall& call) {
  absl::string_view text = FromWord<Text>(call.arguments[0]).view();
  const absl::string_view separator = FromWord<Text>(call.arguments[1]).view();
  ArrayBuilder parts(Type::kText);
  if (separator.empty()) {
    while (!text.empty()) {
      const size_t size = SizeOfCharacters(text, 1);
      parts.AppendBytes(text.substr(0, size));
      text.remove_prefix(size);
    }
  } else {
    for (const absl::string_view part : absl::StrSplit(text, separator)) parts.AppendBytes(part);
  }
  ReturnArray(parts, call);
}

Value EmitSplit(ExpressionBuilder& builder, Arguments& arguments) {
  const NativeFunction split{.result = arguments.result_type(), .run = Split};
  return builder.Call(split, {arguments[0], arguments[1]});
}

std::optional<Signature> ResolveJoin(CallTypes types) {
  const std::optional<Type> element = ElementTypeOf(types.arguments[0]);
  if (!element || !MayBeText(types.arguments[1])) return std::nullopt;
  return Signature{.parameters = {ArrayOf(*element), Type::kText}, .result = Type::kText};
}

void Join(const ArrayView& array, NativeCall& call) {
  const ValuePrinter print = PrinterFor(array.element_type());
  absl::string_view separator;
  std::string text;
  DispatchOnStorage(array.element_type(), [&]<typename Stored>() {
    for (size_t index = 0; index < array.size() && text.size() <= kLongestText; ++index) {
      if (array.IsNull(index)) continue;
      text.append(separator.data(), separator.size());
      auto element = array.Get<Stored>(index);
      print({.values = &element}, 0, text);
      separator = FromWord<Text>(call.arguments[1]).view();
    }
  });
  call.ReturnCopyOf(text);
}

Value EmitJoin(ExpressionBuilder& builder, Arguments& arguments) {
  return CallOnArray(builder, {.result = Type::kText, .run = Join}, {arguments[0], arguments[1]});
}

const ScalarRegistration kArray({
    .name = "ARRAY",
    .notation = Notation::kSyntax,
    .fewest_arguments = 0,
    .most_arguments = kAnyNumber,
    .resolve = ResolveArray,
    .takes =
        "values that fit one type, and no arrays (TO_JSON makes elements for a JSON[] of those)",
    .nulls = Nulls::kNever,
    .summary = "An array of these values. The word may be left out.",
    .example = {.sql = "ARRAY[1.5]", .yields = "[1.5]"},
    .emit = EmitArray,
});

const ScalarRegistration kConcat({
    .name = "ARRAY_CONCAT",
    .aliases = {"ARRAY_CAT"},
    .fewest_arguments = 2,
    .most_arguments = kAnyNumber,
    .resolve = ResolveConcat,
    .takes = "arrays whose elements fit one type",
    .summary = "The elements of all the arrays, in order.",
    .example = {.sql = "ARRAY_CONCAT([1], [2, 3]) = [1, 2, 3]", .yields = "true"},
    .emit = EmitConcat,
});

const ScalarRegistration kSplit({
    .name = "STRING_SPLIT",
    .aliases = {"STRING_TO_ARRAY"},
    .fewest_arguments = 2,
    .resolve = ResolveSplit,
    .takes = "a text and a separator",
    .summary =
        "The parts between the separators, as an array. An empty separator gives the characters.",
    .example = {.sql = "STRING_SPLIT('hall/3/door', '/')[3]", .yields = "door"},
    .emit = EmitSplit,
});

const ScalarRegistration kJoin({
    .name = "ARRAY_TO_STRING",
    .fewest_arguments = 2,
    .resolve = ResolveJoin,
    .takes = "an array and a separator",
    .summary = "The elements that are not NULL, as one text with the separator between them.",
    .example = {.sql = "ARRAY_TO_STRING([1, NULL, 3], '-')", .yields = "1-3"},
    .emit = EmitJoin,
});

}  // namespace
}  // namespace nes
