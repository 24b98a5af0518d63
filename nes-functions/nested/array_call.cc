#include "nes-functions/nested/array_call.h"

#include <utility>

#include "nes-common/data/type_dispatch.h"

namespace nes {

Value CallOnArray(ExpressionBuilder& builder, ArrayFunction function,
                  absl::Span<const Value> arguments) {
  NativeFunction native{.result = function.result, .may_return_null = function.may_return_null};
  native.run = [type = ElementOf(arguments[0].type),
                run = std::move(function.run)](NativeCall& call) {
    run(ArrayView(type, FromWord<Text>(call.arguments[0])), call);
  };
  return builder.Call(native, arguments);
}

void ReturnArray(const ArrayBuilder& array, NativeCall& call) {
  if (array.packed_size() > kLongestText) {
    call.status = InvalidInput(
        "An array may take %d MiB, and this one would take more. Make it of fewer elements.",
        kLongestText >> 20);
  } else if (char* bytes = call.AllocateResult(array.packed_size())) {
    array.PackInto(bytes);
  }
}

void ReturnElement(const ArrayView& array, size_t index, NativeCall& call) {
  call.is_null = array.IsNull(index);
  call.result = DispatchOnStorage(
      array.element_type(), [&]<typename Stored>() { return ToWord(array.Get<Stored>(index)); });
}

}  // namespace nes
