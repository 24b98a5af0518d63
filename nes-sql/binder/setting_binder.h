// From SET(...) to checked options, with each error at the setting that caused it.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-common/options.h"
#include "nes-plan/connector.h"
#include "nes-plan/engine.h"
#include "nes-sql/tree/setting.h"

namespace nes::sql {

// Whether `setting` gives the option declared as `option`.
bool Sets(const Setting& setting, const OptionDeclaration& option);

// `groups` are the prefixes that a key may carry, in upper case. An option may be given under
// several of them, with one value.
absl::StatusOr<Options::Values> BindSettings(absl::Span<const Setting> settings,
                                             const std::vector<OptionDeclaration>& declared,
                                             absl::Span<const std::string> groups);

// Fails with Unavailable unless `name` is one of `workers`, since that worker may yet register.
absl::Status CheckWorkerIsKnown(const std::string& name, Location location,
                                absl::Span<const std::string> workers);

// Checks the connector's `host` against `workers`.
absl::StatusOr<Connector> BindConnector(Direction direction, const ConnectorClause& clause,
                                        absl::Span<const std::string> workers);

absl::StatusOr<Engine> BindEngine(Name name, const ConnectorClause& clause,
                                  absl::Span<const std::string> workers);

// Whether a source's options, or the ending of its file, say which format it has.
bool NamesFormat(const ConnectorClause& clause);

// Takes the SCHEMA(...) out of an inline source's or sink's settings, if it has one.
absl::StatusOr<std::optional<Schema>> TakeSchema(ConnectorClause& clause);

}  // namespace nes::sql
