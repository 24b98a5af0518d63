#include "nes-common/data/batch_codec.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "nes-common/data/array.h"
#include "nes-common/status.h"

namespace nes {
namespace {

// Bounds what a peer can make us allocate for a batch without columns.
constexpr uint32_t kMostRows = uint32_t{1} << 25;

void AppendBytes(const void* bytes, size_t size, std::string& output) {
  output.append(static_cast<const char*>(bytes), size);
}

void AppendCount(size_t count, std::string& output) {
  const auto narrow = static_cast<uint32_t>(count);
  AppendBytes(&narrow, sizeof(narrow), output);
}

void EncodeTexts(absl::Span<const Text> texts, std::string& output) {
  for (const Text& text : texts) AppendCount(text.size, output);
  for (const Text& text : texts) output.append(text.data, text.size);
}

bool AreArraysOf(Type element_type, absl::Span<const Text> texts) {
  return std::ranges::all_of(
      texts, [&](Text packed) { return ArrayView(element_type, packed).is_well_formed(); });
}

// Copies pieces of the input into an arena, where they are aligned and padded.
class Reader {
 public:
  Reader(absl::string_view bytes, Arena& arena) : bytes_(bytes), arena_(arena) {}

  bool done() const { return bytes_.empty(); }

  absl::StatusOr<Batch> ReadBatch(const Schema& schema) {
    NES_ASSIGN_OR_RETURN(const uint32_t* rows, Read<uint32_t>(sizeof(uint32_t)));
    if (*rows > kMostRows) return Malformed();
    const Batch batch = AllocateColumnList(schema.size(), *rows, arena_);
    for (size_t index = 0; index < schema.size(); ++index) {
      NES_ASSIGN_OR_RETURN(batch.columns[index], ReadColumn(schema[index], *rows));
    }
    return batch;
  }

 private:
  static absl::Status Malformed() { return absl::DataLossError("Received a malformed batch."); }

  template <typename Element>
  absl::StatusOr<Element*> Read(size_t size) {
    if (size > bytes_.size()) return Malformed();
    void* copy = arena_.AllocateBytes(size, 16);
    std::memcpy(copy, bytes_.data(), size);
    bytes_.remove_prefix(size);
    return static_cast<Element*>(copy);
  }

  absl::StatusOr<ColumnData> ReadColumn(const Column& column, size_t rows) {
    ColumnData data;
    if (column.nullable) {
      NES_ASSIGN_OR_RETURN(data.validity, Read<uint8_t>(ValidityBytes(rows)));
    }
    if (IsStoredAsText(column.type)) {
      NES_ASSIGN_OR_RETURN(data.values, ReadTexts(rows));
    } else {
      NES_ASSIGN_OR_RETURN(data.values, Read<void>(rows * WidthOf(column.type)));
    }
    if (IsArray(column.type) && !AreArraysOf(ElementOf(column.type), {data.As<Text>(), rows})) {
      return Malformed();
    }
    return data;
  }

  absl::StatusOr<Text*> ReadTexts(size_t rows) {
    NES_ASSIGN_OR_RETURN(const uint32_t* sizes, Read<uint32_t>(rows * sizeof(uint32_t)));
    size_t total = 0;
    for (size_t row = 0; row < rows; ++row) total += sizes[row];
    NES_ASSIGN_OR_RETURN(const char* characters, Read<char>(total));
    Text* texts = arena_.Allocate<Text>(rows);
    for (size_t row = 0; row < rows; ++row) {
      texts[row] = {.data = characters, .size = sizes[row]};
      characters += sizes[row];
    }
    return texts;
  }

  absl::string_view bytes_;
  Arena& arena_;
};

}  // namespace

void EncodeBatch(const Schema& schema, const Batch& batch, std::string& output) {
  AppendCount(batch.size, output);
  for (size_t index = 0; index < schema.size(); ++index) {
    const ColumnData& data = batch.columns[index];
    if (schema[index].nullable) AppendBytes(data.validity, ValidityBytes(batch.size), output);
    if (IsStoredAsText(schema[index].type)) {
      EncodeTexts({data.As<Text>(), batch.size}, output);
    } else {
      AppendBytes(data.values, batch.size * WidthOf(schema[index].type), output);
    }
  }
}

absl::StatusOr<Batch> DecodeBatch(const Schema& schema, absl::string_view bytes, Arena& arena) {
  Reader reader(bytes, arena);
  NES_ASSIGN_OR_RETURN(const Batch batch, reader.ReadBatch(schema));
  if (!reader.done()) return absl::DataLossError("A batch is followed by other bytes.");
  return batch;
}

absl::Status DecodeBatches(const Schema& schema, absl::string_view bytes, Arena& arena,
                           absl::FunctionRef<absl::Status(const Batch&)> consume) {
  Reader reader(bytes, arena);
  while (!reader.done()) {
    const Arena::Scope scope(arena);
    NES_ASSIGN_OR_RETURN(const Batch batch, reader.ReadBatch(schema));
    NES_RETURN_IF_ERROR(consume(batch));
  }
  return absl::OkStatus();
}

}  // namespace nes
