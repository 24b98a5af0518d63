// What an input format implements. It looks at the start of an input once, to see how that is
// written. From then on it splits bytes into records, and records into fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/data/batch.h"
#include "nes-common/options.h"
#include "nes-common/registry.h"
#include "nes-plan/connector.h"

namespace nes {

inline constexpr size_t kLongestRecord = size_t{16} << 20;

// How much of an input detection and inference see.
inline constexpr size_t kSampleSize = size_t{1} << 20;

// Why a field gave no value.
enum class Flaw : uint8_t {
  kNull,
  kMalformed,
  kAmbiguous,  // It could be read in two ways. That makes its record bad, whatever the column.
};

// The records of one block, split but not yet converted. Used by one task.
class Records {
 public:
  virtual ~Records() = default;

  virtual size_t size() const = 0;

  // What CountLines gives for the block, by which later blocks know their line numbers.
  virtual size_t lines() const = 0;

  // Converts one column of the selected records into `output`, at their own positions. Fills the
  // empty `unread`, in order, with the records that give no value; the caller decides on those. One
  // that is plainly NULL may be marked so instead, if `output` allows. See convert_fields.h.
  virtual void Convert(size_t column, Selection records, ColumnData output,
                       std::vector<uint32_t>& unread) = 0;

  // These two are for unread fields. The explanation is in whole sentences.
  virtual Flaw Judge(size_t column, uint32_t record) = 0;
  virtual std::string Explain(size_t column, uint32_t record) = 0;

  // Where a record starts in the block.
  virtual size_t OffsetOf(uint32_t record) const = 0;

  // A warning about the block as a whole, if there is one.
  virtual std::string Remark() const { return ""; }
};

// Of one input, for one query. Safe for concurrent use.
class InputFormat {
 public:
  // Takes a record's offset, and a function that says what is wrong with it.
  using ReportBad = absl::FunctionRef<void(size_t, absl::FunctionRef<std::string()>)>;

  virtual ~InputFormat() = default;

  // The size of the whole records at the start of `bytes`, which start with a record. The one step
  // that runs for a block at a time, so it should be quick.
  virtual size_t MeasureWholeRecords(absl::string_view bytes) const = 0;

  // The same, but without waiting for a record that may never end, such as one with an unclosed
  // quote. Split then reports that record as bad, and reads those after it.
  virtual size_t MeasureWithoutWaiting(absl::string_view bytes) const {
    return MeasureWholeRecords(bytes);
  }

  // With its terminator, if it has one.
  virtual size_t MeasureFirstRecord(absl::string_view bytes) const = 0;

  // What `rejects` has of a record.
  virtual absl::string_view ShowRecord(absl::string_view record) const { return record; }

  // Appends the records of one message, such that those of the next can follow. A format whose
  // records end with a terminator adds that, if it is missing.
  virtual void AppendPayload(absl::string_view payload, std::string& records) const {
    records.append(payload.data(), payload.size());
  }

  // The line ends in `bytes`. A format without lines counts its records.
  virtual size_t CountLines(absl::string_view bytes) const = 0;

  // Leaves out, and reports, the records that do not split into the schema's fields. The input's
  // last record may lack its terminator. `position` is the size of all records since the preamble.
  virtual std::unique_ptr<Records> Split(Text records, uint64_t position, Arena& arena,
                                         ReportBad report) const = 0;
};

// The start of an input. For a text format it is in UTF-8, without a byte-order mark.
struct Sample {
  Text bytes;
  bool is_whole = false;  // Otherwise its last record may be cut off.
};

// What a query expects of an input.
struct Expectation {
  Options options;
  Schema schema;
  bool is_inferred = false;  // The schema is, so values must be of the kind that the sample had.
  Framing framing = Framing::kStream;
  std::vector<size_t> attribute_columns;  // Of messages. The format is not asked for these.
};

// How an input is written.
struct Detection {
  // A live input is shown again, with more bytes, until this is kFull or it has waited too long.
  enum class Certainty : uint8_t {
    kTooEarly,  // The preamble is not over, so it must be shown again however long that takes.
    kNone,      // Nothing fits so far. This serves to report those records, and is then replaced.
    kFair,      // It would do.
    kFull,
  };

  std::shared_ptr<const InputFormat> format;
  size_t preamble = 0;  // The bytes before the data, such as a header.
  Certainty certainty = Certainty::kFull;
  bool has_header = false;           // It has said where the columns are.
  std::vector<std::string> guesses;  // As the options that would say the same.
  std::vector<std::string> warnings;
};

struct Inference {
  Schema schema;  // Empty if the sample has no record. A column without a value has the type NULL.
  Options::Values options;  // That the schema needs.
};

struct InputFormatFactory {
  std::string name;
  absl::StatusOr<Detection> (*detect)(const Sample& sample, const Expectation& expected) = nullptr;
  absl::StatusOr<Inference> (*infer)(const Sample& sample, const Options& options) = nullptr;
  // Whether an input that names no format surely has this one. May be null.
  bool (*recognizes)(absl::string_view start) = nullptr;
  bool is_text = true;  // Then it must declare EncodingOption.
};

// Makes a format known to the binder and to workers. Define one as a constant at namespace scope.
struct InputFormatRegistration {
  InputFormatRegistration(const Declaration& declaration, InputFormatFactory factory) {
    DeclareFormat(Direction::kSource, declaration);
    factory.name = declaration.name;
    Registry<InputFormatFactory>::Add(std::move(factory));
  }
};

}  // namespace nes
