// What an input format implements: it splits bytes into records, and records into fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/data/batch.h"
#include "nes-common/options.h"
#include "nes-common/registry.h"
#include "nes-plan/connector.h"

namespace nes {

// The records of one block, split but not yet converted. Used by one task.
class Records {
 public:
  virtual ~Records() = default;

  virtual size_t size() const = 0;

  // The number of line feeds in the block, by which later blocks know their line numbers.
  virtual size_t line_feeds() const = 0;

  // Converts one column of the selected records into `output`, at their own positions. Appends to
  // `unread`, in order, the records whose field is empty or malformed; the caller decides on those.
  // See ConvertFields.
  virtual void Convert(size_t column, Selection records, ColumnData output,
                       std::vector<uint32_t>& unread) = 0;

  // A field as it was offered to the conversion.
  virtual Text Field(size_t column, uint32_t record) = 0;

  // Why a field was unread, as a sentence.
  virtual std::string Explain(size_t column, uint32_t record) = 0;

  // Where a record starts in the block.
  virtual size_t OffsetOf(uint32_t record) const = 0;
};

// Of one source, for one query.
class InputFormat {
 public:
  struct Preamble {
    size_t size = 0;          // Bytes to skip.
    bool is_complete = true;  // Otherwise it may go on in the next records.
  };

  // Takes a record's offset, and a function that says what is wrong with it.
  using ReportBad = absl::FunctionRef<void(size_t, absl::FunctionRef<std::string()>)>;

  virtual ~InputFormat() = default;

  // The size of the whole records at the start of `bytes`, which start with a record. The one step
  // that runs for a block at a time, so it should be quick.
  virtual size_t MeasureWholeRecords(absl::string_view bytes) const = 0;

  // The same, but without waiting for a record that may never end, such as one with an unclosed
  // quote. Split then reports that record as bad, and reads those after it.
  virtual size_t MeasureWithoutWaiting(absl::string_view bytes) const = 0;

  // Reads what precedes the data, such as a header, from the first whole records. Has returned
  // before Split is called on any data.
  virtual absl::StatusOr<Preamble> ReadPreamble(Text records) = 0;

  // Leaves out, and reports, the records that do not split into the schema's fields. The input's
  // last record may lack its terminator. Safe for concurrent use.
  virtual std::unique_ptr<Records> Split(Text records, Arena& arena, ReportBad report) const = 0;
};

struct InputFormatFactory {
  std::string name;
  std::unique_ptr<InputFormat> (*create)(const Options& options, const Schema& schema) = nullptr;
};

// Makes a format known to the binder and to workers. Define one as a constant at namespace scope.
struct InputFormatRegistration {
  InputFormatRegistration(const Declaration& declaration,
                          decltype(InputFormatFactory::create) create) {
    DeclareFormat(Direction::kSource, declaration);
    Registry<InputFormatFactory>::Add({.name = declaration.name, .create = create});
  }
};

}  // namespace nes
