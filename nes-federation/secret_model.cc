#include "nes-federation/secret_model.h"

#include <array>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace nes {
namespace {

using Scope = Secret::Scope;

// Each in the order of its enum.
constexpr std::array kScopes = {"windows of any size and advance",
                                "windows of whole milliseconds, whose advance divides their size",
                                "windows on a time zone's clock",
                                "sessions",
                                "windows of so many rows",
                                "windows that a condition opens and ends",
                                "each row in turn",
                                "the whole input"};
constexpr std::array kContents = {"a row at a window's end is outside it",
                                  "a row at a window's end is inside it"};
constexpr std::array kReports = {"once, as a window closes", "at each change",
                                 "as a window changes, and once more as it closes"};
constexpr std::array kTicks = {"time", "each row"};

Scope ScopeOf(const Window& window) {
  if (window.is_whole()) return Scope::kEverything;
  if (window.zone) return Scope::kLocalClock;
  const Ticks millisecond = absl::Milliseconds(1) / window.tick();
  const bool is_even = window.size % window.advance == 0 && window.advance % millisecond == 0 &&
                       window.offset % millisecond == 0;
  return is_even ? Scope::kEvenMilliseconds : Scope::kGrid;
}

Secret SecretOf(const Runs& runs) {
  if (std::holds_alternative<Sessions>(runs)) return {.scope = Scope::kSessions};
  return {
      .scope = std::holds_alternative<RowWindows>(runs) ? Scope::kRowCounts : Scope::kConditions,
      .tick = Secret::Tick::kRow};
}

}  // namespace

Secret OurSecretOf(const Plan& windowed) {
  const auto* aggregate = windowed.As<Aggregate>();
  if (aggregate != nullptr && aggregate->runs) return SecretOf(*aggregate->runs);
  const bool has_fixed_windows = aggregate != nullptr || windowed.As<plan::Join>() != nullptr ||
                                 !windowed.window()->is_instants();
  if (!has_fixed_windows) return {.scope = Scope::kEachRow, .tick = Secret::Tick::kRow};
  Secret secret{.scope = ScopeOf(*windowed.window())};
  if (aggregate != nullptr && aggregate->early_interval)
    secret.report = Secret::Report::kChangeAndClose;
  return secret;
}

std::string DescribeDifference(const Secret& ours, const Secret& theirs,
                               const std::string& engine) {
  std::vector<std::string> sentences;
  const auto compare = [&](const char* term, auto member, const auto& texts) {
    if (ours.*member == theirs.*member) return;
    sentences.push_back(absl::StrFormat("The %s differs. Here: %s. On %s: %s.", term,
                                        texts[static_cast<size_t>(ours.*member)], engine,
                                        texts[static_cast<size_t>(theirs.*member)]));
  };
  compare("scope", &Secret::scope, kScopes);
  compare("content", &Secret::content, kContents);
  compare("report", &Secret::report, kReports);
  compare("tick", &Secret::tick, kTicks);
  return absl::StrJoin(sentences, " ");
}

}  // namespace nes
