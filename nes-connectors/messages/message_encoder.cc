#include "nes-connectors/messages/message_encoder.h"

#include "absl/strings/strip.h"

#include "nes-common/conversion/printing/print_value.h"
#include "nes-runtime/message.h"

namespace nes {
namespace {

class MessageEncoder final : public OutputFormat {
 public:
  MessageEncoder(std::unique_ptr<OutputFormat> format, Schema schema,
                 std::vector<AttributeWriter> attributes)
      : format_(std::move(format)),
        schema_(std::move(schema)),
        attributes_(std::move(attributes)) {}

  std::string Header() const override { return format_->Header(); }

  void Encode(const Batch& batch, Arena& arena, std::string& output) const override {
    std::string payload;
    std::vector<std::string> values(attributes_.size());
    std::vector<absl::string_view> views(attributes_.size());
    for (uint32_t row = 0; row < batch.size; ++row) {
      const Arena::Scope scope(arena);
      const Batch single = AllocateColumnList(schema_.size(), 1, arena);
      for (size_t column = 0; column < schema_.size(); ++column)
        single.columns[column] = Gather(schema_[column], batch.columns[column], {&row, 1}, arena);
      payload.clear();
      format_->Encode(single, arena, payload);

      for (size_t index = 0; index < attributes_.size(); ++index) {
        values[index].clear();
        attributes_[index](batch, row, values[index]);
        views[index] = values[index];
      }
      AppendMessage(absl::StripSuffix(payload, "\n"), views, output);
    }
  }

 private:
  const std::unique_ptr<OutputFormat> format_;
  const Schema schema_;
  const std::vector<AttributeWriter> attributes_;
};

}  // namespace

AttributeWriter WriteColumn(const Schema& schema, size_t column) {
  return [column, print = PrinterFor(schema[column].type)](const Batch& batch, size_t row,
                                                           std::string& output) {
    if (!batch.columns[column].IsNull(row)) print(batch.columns[column], row, output);
  };
}

std::unique_ptr<OutputFormat> EncodeAsMessages(std::unique_ptr<OutputFormat> format, Schema schema,
                                               std::vector<AttributeWriter> attributes) {
  return std::make_unique<MessageEncoder>(std::move(format), std::move(schema),
                                          std::move(attributes));
}

}  // namespace nes
