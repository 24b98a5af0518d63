#include "nes-federation/flink/flink_job.h"
#include "nes-federation/flink/flink_query.h"
#include "nes-federation/wrapper.h"

namespace nes::flink {
namespace {

// Its SQL has window functions over event time, and otherwise a table that every row updates.
Secret Describe(const Secret& ours) {
  using enum Secret::Scope;
  if (ours.scope == kSessions) return {.scope = kSessions, .content = Secret::Content::kClosed};
  if (ours.scope != kEverything) return {.scope = kEvenMilliseconds};
  return {.scope = kEverything, .report = Secret::Report::kChange, .tick = Secret::Tick::kRow};
}

const EngineRegistration kFlink(
    {.name = "Flink",
     .summary = "A session cluster of Apache Flink 2, whose REST API is at `url`.",
     .options = JobOptions()},
    {.describe = Describe, .translate = WriteInsert, .open = OpenJob});

}  // namespace
}  // namespace nes::flink
