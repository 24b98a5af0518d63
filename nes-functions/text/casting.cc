#include "nes-functions/text/casting.h"

#include <string>

#include "nes-common/conversion/parse_value.h"
#include "nes-common/conversion/printing/print_value.h"
#include "nes-common/suggestion.h"

namespace nes {

void RefuseText(Text text, Type type, OnBadText on_bad_text, NativeCall& call) {
  if (on_bad_text == OnBadText::kGiveNull) {
    call.is_null = true;
    return;
  }
  call.status = InvalidInput(
      "Cannot convert %s to %s, which is %s. Use TRY_CAST to get NULL for such values.",
      Excerpt(text.view()), NameOf(type), DescribeSyntax(type));
}

Value EmitParse(ExpressionBuilder& builder, Value text, Type type, OnBadText on_bad_text) {
  NativeFunction function{.result = type, .may_return_null = on_bad_text == OnBadText::kGiveNull};
  DispatchOnParser(type, [&]<typename Stored>(auto parse) {
    function.run = [=](NativeCall& call) {
      const auto given = FromWord<Text>(call.arguments[0]);
      if (Stored value{}; parse(given, value)) {
        call.result = ToWord(value);
      } else {
        RefuseText(given, type, on_bad_text, call);
      }
    };
  });
  return builder.Call(function, {text});
}

Value EmitPrint(ExpressionBuilder& builder, Value value) {
  NativeFunction function{.result = Type::kText};
  DispatchOnStorage(value.type, [&]<typename Stored>() {
    function.run = [print = PrinterFor(value.type)](NativeCall& call) {
      auto stored = FromWord<Stored>(call.arguments[0]);
      std::string text;
      print({.values = &stored}, 0, text);
      call.ReturnCopyOf(text);
    };
  });
  return builder.Call(function, {value});
}

}  // namespace nes
