// What a source connector implements. A source only moves bytes; a format gives them meaning.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-common/options.h"
#include "nes-common/registry.h"
#include "nes-plan/connector.h"
#include "nes-runtime/connector_context.h"
#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/place.h"

namespace nes {

// The numbers of these are stored.
enum class Ending : uint8_t {
  kMore,
  kEnd,      // The input has run out.
  kDrained,  // The source was asked to end, perhaps in the middle of a record.
  // Only of a live source: these bytes end one stream, and what follows begins another, from line
  // 1. So it may have a header and a byte-order mark of its own.
  kRestart,
};

// Tells a shared source that a block is safe, so that it may acknowledge it to its peer: on disk if
// a durable query reads it, and else at once. It is called on any thread, and must not block.
using Receipt = std::function<void()>;

// The next bytes of a source.
struct Block {
  size_t size = 0;  // At most.
  Ending ending = Ending::kMore;
  // Copies the bytes to `destination`, and returns their number. Runs within a task, in parallel
  // with other blocks' reads. Null for a block without bytes.
  absl::AnyInvocable<absl::StatusOr<size_t>(char* destination)> read;

  Receipt receipt;  // May be null.

  // When a live source's first bytes came. If it does not say, they count as new.
  Instant arrival = kUnknownInstant;

  bool is_last() const { return ending == Ending::kEnd || ending == Ending::kDrained; }
};

class Source {
 public:
  virtual ~Source() = default;

  // For messages, such as a file's path.
  virtual std::string name() const = 0;

  // A live source has no end in sight and cannot be read ahead. Any other delivers messages, or
  // blocks of exactly the context's block size, until its bytes run out.
  virtual bool is_live() const = 0;

  // In bytes, if it is known from the start.
  virtual std::optional<uint64_t> size() const { return std::nullopt; }

  // Quick, and safe to call from any thread.
  virtual Connection connection() const { return {}; }

  // These follow the rules of Feed's methods. Claim is not called again after the last block.
  virtual void Start(Wake wake) = 0;
  virtual std::optional<Block> Claim() = 0;
  virtual void Drain() = 0;

  // For a durable query. The place is that after the blocks so far, which have all been read; a
  // shared source's is logged with them. Resume comes before Start.
  virtual Place place() const { return {}; }
  // NOLINTNEXTLINE(performance-unnecessary-value-param): overrides take it apart.
  virtual absl::Status Resume(Place /*place*/) {
    return absl::FailedPreconditionError("The source cannot go on after a restart.");
  }

  // For a polled source, which ends each sample with kRestart: how often its queries want one now.
  virtual void SetPollInterval(absl::Duration /*interval*/) {}

  // A wish that a live source gather no more than this into a block. Quick, and safe to call from
  // any thread.
  virtual void LimitBlocks(size_t /*bytes*/) {}

  // At a cut of a durable query that has the source to itself. The result, unless it is null, is
  // called once the present place is on disk. Until then the query may come back to an earlier one.
  virtual Receipt NoteCut() { return nullptr; }
};

// One of the streams that a source's options stand for, such as one file of a glob.
struct SourcePart {
  Options::Values options;  // In place of the source's own.
  bool is_live = false;
  // A query that opened it later would miss what came before, so all can read it together.
  bool is_shared = false;
};

struct SourceConnector {
  std::string name;
  // Checks what it can, so that a missing file is reported before the query starts. Uses up no
  // input.
  absl::StatusOr<std::unique_ptr<Source>> (*open)(const Options& options,
                                                  const ConnectorContext& context) = nullptr;
  // Lists at least one part, in order, and opens none. Null if the source is always one part,
  // which is live and shared.
  absl::StatusOr<std::vector<SourcePart>> (*list)(const Options& options,
                                                  const ConnectorContext& context) = nullptr;

  // For a source that knows its columns, so that they need not be inferred from its data. It may
  // wait for a few seconds.
  absl::StatusOr<Schema> (*describe)(const Options& options,
                                     const ConnectorContext& context) = nullptr;
};

// Makes a source known to the binder and to workers. Define one as a constant at namespace scope.
struct SourceRegistration {
  SourceRegistration(Declaration declaration, decltype(SourceConnector::open) open,
                     decltype(SourceConnector::list) list = nullptr,
                     decltype(SourceConnector::describe) describe = nullptr) {
    declaration.is_always_shared = list == nullptr;
    DeclareConnector(Direction::kSource, declaration);
    Registry<SourceConnector>::Add(
        {.name = declaration.name, .open = open, .list = list, .describe = describe});
  }
};

}  // namespace nes
