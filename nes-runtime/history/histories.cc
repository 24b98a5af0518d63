#include "nes-runtime/history/histories.h"

#include <utility>

#include "absl/strings/escaping.h"

#include "nes-common/status.h"

namespace nes {
namespace {

constexpr const char* kFolder = "stream/";

std::string PrefixOf(const std::string& id) { return kFolder + absl::BytesToHexString(id) + "/"; }

}  // namespace

absl::StatusOr<std::shared_ptr<History>> Histories::Provide(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return ProvideAt(PrefixOf(id));
}

absl::StatusOr<std::shared_ptr<History>> Histories::ProvideAt(const std::string& prefix) {
  if (const auto open = histories_.find(prefix); open != histories_.end()) return open->second;
  NES_ASSIGN_OR_RETURN(std::shared_ptr<History> history, History::Open(prefix, journal_));
  return histories_[prefix] = std::move(history);
}

void Histories::Erase(const std::string& id) {
  std::unique_lock lock(mutex_);
  const auto open = histories_.extract(PrefixOf(id));
  lock.unlock();
  if (open) return open.mapped()->Erase();
  Transaction transaction;
  transaction.ErasePrefix(PrefixOf(id));
  if (journal_ != nullptr) journal_->Commit(std::move(transaction));
}

// A damaged one is reported to the query that wants it.
void Histories::Sweep(absl::Time now) {
  const std::scoped_lock lock(mutex_);
  if (journal_ != nullptr && !std::exchange(has_opened_all_, true)) {
    for (const std::string& name : journal_->ListNames(kFolder))
      ProvideAt(name.substr(0, name.rfind('/') + 1)).IgnoreError();
  }
  const bool is_disk_full =
      journal_ != nullptr && !histories_.empty() && journal_->IsDiskNearlyFull();
  for (const auto& [prefix, history] : histories_) history->Sweep(now, is_disk_full);
}

}  // namespace nes
