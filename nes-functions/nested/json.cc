// The functions that look into JSON values, and the one that makes them.
#include <optional>
#include <string>

#include "nes-common/json/json_parts.h"
#include "nes-common/json/normalize.h"
#include "nes-functions/native/native_function.h"
#include "nes-functions/nested/array_call.h"
#include "nes-functions/nested/casting.h"
#include "nes-functions/nested/json_path.h"

namespace nes {
namespace {

using PathParameter = native_internal::Parameter<const JsonPath&>;
using Found = std::optional<absl::string_view>;

bool MayBeJson(Type type) { return type == Type::kJson || type == Type::kNull; }

absl::string_view JsonOf(const NativeCall& call) {
  return FromWord<Text>(call.arguments[0]).view();
}

template <Type Result>
std::optional<Signature> ResolveOfJson(CallTypes types) {
  if (!MayBeJson(types.arguments[0])) return std::nullopt;
  return Signature{.parameters = {Type::kJson}, .result = Result};
}

template <Type Result>
std::optional<Signature> ResolveExtract(CallTypes types) {
  const Type way = types.arguments[1];
  if (!MayBeJson(types.arguments[0]) || (!MayBeText(way) && !IsInteger(way))) return std::nullopt;
  return Signature{.parameters = {Type::kJson, IsInteger(way) ? WidestOfKind(way) : Type::kText},
                   .result = Result};
}

absl::Status CheckPath(Literals literals) {
  if (literals[1] == nullptr || IsInteger(literals[1]->type)) return absl::OkStatus();
  return PathParameter::Check(literals[1]);
}

void ReturnPart(Found part, NativeCall& call) {
  call.is_null = !part;
  if (part) call.result = ToWord(Text{.data = part->data(), .size = part->size()});
}

void ReturnUnquoted(Found part, NativeCall& call) {
  const absl::string_view json = part.value_or("null");
  call.is_null = json == "null";
  if (call.is_null) return;
  std::string text;
  AppendUnquotedJson(json, text);
  call.ReturnCopyOf(text);
}

template <auto Return>
Value EmitExtract(ExpressionBuilder& builder, Arguments& arguments) {
  NativeFunction function{.result = arguments.result_type(), .may_return_null = true};
  if (IsInteger(arguments[1].type)) {
    function.run = [](NativeCall& call) {
      Return(FindJsonElement(JsonOf(call), FromWord<int64_t>(call.arguments[1])), call);
    };
    return builder.Call(function, {arguments[0], SaturateToInt64(builder, arguments[1])});
  }
  function.run = [read = PathParameter::Bind(arguments.literals()[1])](NativeCall& call) {
    const PathParameter::Held path = read(call, 1);
    if (call.status.ok()) Return(static_cast<const JsonPath&>(path).Find(JsonOf(call)), call);
  };
  return builder.Call(function, {arguments[0], arguments[1]});
}

std::string KindOf(absl::string_view json) {
  if (json.empty() || json == "null") return "null";
  if (json == "true" || json == "false") return "boolean";
  if (json.front() == '{') return "object";
  if (json.front() == '[') return "array";
  return json.front() == '"' ? "string" : "number";
}

void ListKeys(NativeCall& call) {
  JsonParts parts(JsonOf(call));
  call.is_null = !parts.is_object();
  if (call.is_null) return;
  ArrayBuilder keys(Type::kText);
  while (const std::optional<JsonParts::Part> part = parts.Next()) {
    std::string key;
    AppendUnquotedJson(part->key, key);
    keys.AppendBytes(key);
  }
  ReturnArray(keys, call);
}

Value EmitKeys(ExpressionBuilder& builder, Arguments& arguments) {
  const NativeFunction list{
      .result = arguments.result_type(), .may_return_null = true, .run = ListKeys};
  return builder.Call(list, {arguments[0]});
}

template <auto Function>
Value EmitOfJson(ExpressionBuilder& builder, Arguments& arguments) {
  return CallNative<Function>(builder, {arguments[0]});
}

std::optional<Signature> ResolveToJson(CallTypes types) {
  return Signature{.parameters = {types.arguments[0]}, .result = Type::kJson};
}

constexpr const char* kTakesJson = "JSON, which x::JSON makes of a text";
constexpr const char* kTakesWay =
    "JSON, which x::JSON makes of a text, and then a key, a path or an index";

const ScalarRegistration kExtract({
    .name = "->",
    .aliases = {"JSON_EXTRACT"},
    .notation = Notation::kInfix,
    .fewest_arguments = 2,
    .resolve = ResolveExtract<Type::kJson>,
    .check = CheckPath,
    .takes = kTakesWay,
    .nulls = Nulls::kAtLeast,
    .summary = "The part of a JSON value at a key, a path or an index from 0, as JSON. NULL if "
               "there is none.",
    .example = {.sql = R"(JSON '{"a": [5, 6]}' -> 'a' -> 0)", .yields = "5"},
    .emit = EmitExtract<ReturnPart>,
});

const ScalarRegistration kExtractText({
    .name = "->>",
    .aliases = {"JSON_EXTRACT_STRING"},
    .notation = Notation::kInfix,
    .fewest_arguments = 2,
    .resolve = ResolveExtract<Type::kText>,
    .check = CheckPath,
    .takes = kTakesWay,
    .nulls = Nulls::kAtLeast,
    .summary = "Like `->`, but as text: a string loses its quotes, and null is NULL.",
    .example = {.sql = R"(JSON '{"a": ["on"]}' ->> '$.a[0]')", .yields = "on"},
    .emit = EmitExtract<ReturnUnquoted>,
});

const ScalarRegistration kType({
    .name = "JSON_TYPE",
    .aliases = {"JSON_TYPEOF"},
    .resolve = ResolveOfJson<Type::kText>,
    .takes = kTakesJson,
    .summary = "One of object, array, string, number, boolean and null.",
    .example = {.sql = "JSON_TYPE(JSON '1.5')", .yields = "number"},
    .emit = EmitOfJson<KindOf>,
});

const ScalarRegistration kKeys({
    .name = "JSON_KEYS",
    .resolve = ResolveOfJson<ArrayOf(Type::kText)>,
    .takes = kTakesJson,
    .nulls = Nulls::kAtLeast,
    .summary = "The keys of an object, as an array of texts. NULL for other values.",
    .example = {.sql = R"(JSON_KEYS(JSON '{"rpm": 900}')[1])", .yields = "rpm"},
    .emit = EmitKeys,
});

const ScalarRegistration kLength({
    .name = "JSON_ARRAY_LENGTH",
    .resolve = ResolveOfJson<Type::kInt64>,
    .takes = kTakesJson,
    .nulls = Nulls::kAtLeast,
    .summary = "The number of elements of a JSON array. NULL for other values.",
    .example = {.sql = "JSON_ARRAY_LENGTH(JSON '[1, [2, 3]]')", .yields = "2"},
    .emit = EmitOfJson<CountJsonElements>,
});

const ScalarRegistration kToJson({
    .name = "TO_JSON",
    .resolve = ResolveToJson,
    .takes = "one value",
    .summary = "A value as the JSON format writes it. Unlike `CAST`, it makes a string of a text.",
    .example = {.sql = "JSON_TYPE(TO_JSON('12'))", .yields = "string"},
    .emit = [](ExpressionBuilder& builder,
               Arguments& arguments) { return EmitToJson(builder, arguments[0]); },
});

}  // namespace
}  // namespace nes
