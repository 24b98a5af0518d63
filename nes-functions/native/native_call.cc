#include "nes-functions/native/native_call.h"

#include <algorithm>

#include "nes-common/status.h"

namespace nes {

Word ToWord(const Constant& value, Arena& arena) {
  return IsStoredAsText(value.type) ? ToWord(arena.Copy(value.text)) : ToWord(value.bits);
}

absl::Status CheckTextSize(size_t size) {
  if (size <= kLongestText) return absl::OkStatus();
  return InvalidInput("A function would make a text of more than %d MiB. Give it less to work on.",
                      kLongestText >> 20);
}

char* NativeCall::AllocateResult(size_t size) {
  if (size > std::min(kLongestText, text_bytes_left)) [[unlikely]] {
    status = CheckTextSize(size);
    status.Update(InvalidInput(
        "Functions would make more than %d MiB of text for one batch of rows. Make shorter texts, "
        "or filter the rows first.",
        kTextBytesPerBatch >> 20));
    return nullptr;
  }
  text_bytes_left -= size;
  char* bytes = arena->Allocate<char>(size);
  result = ToWord(Text{.data = bytes, .size = size});
  return bytes;
}

void NativeCall::ReturnCopyOf(absl::string_view text) {
  if (char* bytes = AllocateResult(text.size())) std::ranges::copy(text, bytes);
}

}  // namespace nes
