#include "nes-functions/nested/casting.h"

#include <functional>
#include <string>

#include "nes-common/conversion/from_json.h"
#include "nes-common/conversion/printing/json_printer.h"
#include "nes-common/json/normalize.h"
#include "nes-functions/nested/array_call.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

// Makes the value of some stored JSON the call's result. False if it does not fit.
using JsonReader = std::function<bool(absl::string_view json, NativeCall& call)>;

JsonReader ReaderFor(Type type) {
  if (type == Type::kJson) {
    return [](absl::string_view json, NativeCall& call) {
      call.ReturnCopyOf(json);
      return true;
    };
  }
  if (IsArray(type)) {
    return [type](absl::string_view json, NativeCall& call) {
      ArrayBuilder array(ElementOf(type));
      if (!AppendJsonElements(json, array)) return false;
      ReturnArray(array, call);
      return true;
    };
  }
  return DispatchOnParser(type, [type]<typename Stored>(auto parse) -> JsonReader {
    return [type, parse](absl::string_view json, NativeCall& call) {
      std::string buffer;
      Stored value{};
      if (!ParseUnquoted(type, parse, UnquoteJson(json, buffer), value)) return false;
      call.result = ToWord(value);
      return true;
    };
  });
}

}  // namespace

Value EmitNestedCast(ExpressionBuilder& builder, Value value, Type type, OnBadText on_bad_text) {
  if (value.type == Type::kChar) value = EmitPrint(builder, value);
  if (!IsTextual(value.type)) value = EmitToJson(builder, value);
  const auto run = [type, on_bad_text, is_text = value.type == Type::kText,
                    read = ReaderFor(type)](NativeCall& call) {
    const auto given = FromWord<Text>(call.arguments[0]);
    std::string normalized;
    const bool is_valid = !is_text || AppendNormalizedJson(given.view(), normalized);
    if (is_valid && read(is_text ? normalized : given.view(), call)) return;
    RefuseText(given, type, on_bad_text, call);
  };
  const NativeFunction function{
      .result = type, .may_return_null = on_bad_text == OnBadText::kGiveNull, .run = run};
  return builder.Call(function, {value});
}

Value EmitToJson(ExpressionBuilder& builder, Value value) {
  if (value.type == Type::kJson) return value;
  NativeFunction function{.result = Type::kJson};
  DispatchOnStorage(value.type, [&]<typename Stored>() {
    function.run = [printer = JsonPrinter(value.type)](NativeCall& call) {
      auto stored = FromWord<Stored>(call.arguments[0]);
      std::string json;
      printer.Append({.values = &stored}, 0, json);
      call.ReturnCopyOf(json);
    };
  });
  return builder.Call(function, {value});
}

}  // namespace nes
