#include "nes-runtime/input/faults/straggler_log.h"

#include "absl/strings/str_cat.h"

#include "nes-common/conversion/printing/json_printer.h"
#include "nes-common/conversion/utf8.h"

namespace nes {
namespace {

void AppendObject(const Schema& schema, const Batch& batch, size_t row, std::string& json) {
  UniqueNames names;
  json += '{';
  for (size_t index = 0; index < schema.size(); ++index) {
    if (index > 0) json += ',';
    AppendJsonString(names.Claim(schema[index].name).spelling, json);
    json += ':';
    if (batch.columns[index].IsNull(row)) {
      json += "null";
    } else {
      JsonPrinter(schema[index].type).Append(batch.columns[index], row, json);
    }
  }
  json += '}';
}

}  // namespace

void StragglerLog::Write(const Schema& schema, const Batch& batch, size_t begin, size_t end) {
  if (file_->is_full()) return;
  std::string lines;
  for (size_t row = begin; row < end; ++row) {
    lines += R"({"kind":"late","reason":"Its window had closed without it.","row":)";
    AppendObject(schema, batch, row, lines);
    lines += "}\n";
  }
  Note(file_->Write(lines));
}

void StragglerLog::Note(const absl::Status& outcome) {
  if (outcome.ok() && !file_->is_full()) return;
  statistics_.Warn(
      "stragglers",
      outcome.ok() ? file_->name() + " is full, so late rows are only counted. Raise rejects_size."
                   : absl::StrCat("Some late rows were only counted. ", outcome.message()));
}

}  // namespace nes
