// Sources, sinks and formats as the coordinator knows them: by name and options. nes-runtime has
// the registries of their implementations, which also fill these.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/data/schema.h"
#include "nes-common/options.h"

namespace nes {

enum class Direction : uint8_t { kSource, kSink };

// How a source's bytes are divided.
enum class Framing : uint8_t {
  kStream,     // Not at all: they are cut anywhere.
  kDocuments,  // Into streams that have nothing to do with each other, such as requests.
  kMessages,   // As nes-runtime/message.h has it. Each block has whole ones.
};

// Of a connector, which moves bytes, or of a format, which gives them meaning.
struct Declaration {
  std::string name;
  std::string summary;
  std::vector<OptionDeclaration> options;
  std::vector<std::string> file_endings;  // For a format: the files that default to it.
  bool is_always_live = false;    // For a source: whatever its options, it has no end in sight.
  bool is_always_shared = false;  // For a source; its registration fills this in.
  // For a connector: common options and format options that can have only this value with it.
  Options::Values fixed_options;
  // For a connector with a fixed format: that is its own affair, and scripts cannot set its
  // options.
  bool hides_format = false;
  bool is_internal = false;  // Plans may have it, but scripts cannot name it.

  Framing framing = Framing::kStream;

  // For a source of messages: the columns that their attributes fill, in order.
  std::vector<std::string> (*attribute_columns)(const Options& options) = nullptr;

  // For a source: whether it may have several parts, which only its worker can list.
  bool (*has_parts)(const Options& options) = nullptr;
  // Whether the options, each of which is valid, go together.
  absl::Status (*check_options)(const Options& options) = nullptr;
  // For a source or an input format: whether it can fill these columns.
  absl::Status (*check_columns)(const Options& options, const Schema& schema) = nullptr;
};

void DeclareConnector(Direction direction, Declaration declaration);
void DeclareFormat(Direction direction, Declaration declaration);

// Without the internal ones.
std::vector<const Declaration*> DeclaredConnectors(Direction direction);
std::vector<const Declaration*> DeclaredFormats(Direction direction);

// The error suggests another name.
absl::StatusOr<const Declaration*> GetConnector(Direction direction, absl::string_view name);

// The format that the ending of `path` stands for, before a `.gz` if it has one.
std::optional<std::string> FormatForEnding(absl::string_view path);

// The format called `name`. Without one, the format that the ending of `path` suggests, else CSV.
absl::StatusOr<const Declaration*> ChooseFormat(Direction direction,
                                                const std::optional<std::string>& name,
                                                absl::string_view path);

// An option that upstream's scripts may give, but that has no bearing on anything here.
OptionDeclaration HintOption(std::string name, OptionKind kind);

// A source with this option is polled. Each query asks for an interval of its own, so only the
// option's presence is part of the source's identity.
inline constexpr const char* kPollInterval = "poll_interval";
OptionDeclaration PollIntervalOption(std::string summary);

// A shared source of messages with this option leaves out those that repeat the values of these
// columns.
inline constexpr const char* kDeduplicateBy = "deduplicate_by";

// A source with these options is a table with a stream of its inserts, and the sink of the same
// name writes to it. docs/tables.md tells what each means.
inline constexpr const char* kTableName = "table";
inline constexpr const char* kTableRows = "rows";
inline constexpr const char* kTableKey = "key";
inline constexpr const char* kCursorColumn = "cursor_column";
inline constexpr const char* kAfterCursor = "after";

// The type of a table that names none.
inline constexpr const char* kMemoryConnector = "Memory";

// The one option that a table has beside those of its source and its sink.
OptionDeclaration TableRefreshOption();

// The position of the column that an option names.
absl::StatusOr<size_t> FindNamedColumn(absl::string_view name, const Schema& schema);

// The same for an option that lists columns with commas. Empty if it is not given.
absl::StatusOr<std::vector<size_t>> FindListedColumns(const Options& options,
                                                      const std::string& option,
                                                      const Schema& schema);

// The options that every source, or every sink, takes.
std::vector<OptionDeclaration> CommonOptions(Direction direction);

// The common options, the connector's and, unless it hides that, the format's.
std::vector<OptionDeclaration> AllOptions(Direction direction, const Declaration& connector,
                                          const Declaration& format);

// A source or sink with its settings checked and its defaults filled in.
struct Connector {
  std::string type;
  Options options;

  static absl::StatusOr<Connector> Make(Direction direction, absl::string_view type,
                                        Options::Values given);

  // See Declaration::has_parts.
  bool HasParts() const;

  // REQUIRES: it is a source.
  const Declaration& declaration() const;

  // See Declaration::attribute_columns.
  std::vector<std::string> AttributeNames() const;
  absl::StatusOr<std::vector<size_t>> FindAttributeColumns(const Schema& schema) const;

  // The same with further options, or other values for them.
  absl::StatusOr<Connector> With(Direction direction, Options::Values changed) const;

  // Whether a source can fill the columns of `schema`.
  absl::Status CheckColumns(const Schema& schema) const;

  // For a source: the options that say where its bytes come from, and with `and_format` how they
  // are read. The type is among them, under an empty name.
  Options::Values Identity(bool and_format) const;

  const std::string& format() const { return options.GetText("format"); }

  // The worker that it must run on; empty for the default one.
  std::string host() const { return options.Has("host") ? options.GetText("host") : ""; }

  bool operator==(const Connector&) const = default;
};

}  // namespace nes
