// Conversions to and from text. They read and write what data files hold.
#pragma once

#include <cstdint>

#include "nes-functions/expression_builder.h"
#include "nes-functions/native/native_call.h"

namespace nes {

enum class OnBadText : uint8_t { kFail, kGiveNull };

// Ends a call that could not read `text` as `type`.
void RefuseText(Text text, Type type, OnBadText on_bad_text, NativeCall& call);

Value EmitParse(ExpressionBuilder& builder, Value text, Type type, OnBadText on_bad_text);

Value EmitPrint(ExpressionBuilder& builder, Value value);

}  // namespace nes
