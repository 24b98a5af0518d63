#include "nes-operators/lookup/table_caches.h"

#include <condition_variable>
#include <vector>

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {

// Readings are numbered from 1, in the order in which they begin.
class TableCache : public std::enable_shared_from_this<TableCache> {
 public:
  TableCache(plan::CachedTable table, ConnectorContext context)
      : table_(std::move(table)), context_(std::move(context)) {
    context_.shelf = nullptr;  // Its thread may outlive that.
  }

  // Whether a view of `table` may use it. If so, that has been counted.
  bool Admit(const plan::CachedTable& table) {
    const std::scoped_lock lock(mutex_);
    const bool is_alike = table.source.connector == table_.source.connector &&
                          table.source.schema == table_.source.schema &&
                          table.refresh == table_.refresh;
    if (!is_alike || stop_.stop_requested()) return false;
    ++views_;
    return true;
  }

  void RemoveView() {
    const std::scoped_lock lock(mutex_);
    if (--views_ == 0) stop_.request_stop();
  }

  // Returns the number of the reading that this brings about.
  uint64_t AskForReading(Wake wake) {
    const std::scoped_lock lock(mutex_);
    if (wake) waiting_.emplace(begun_ + 1, std::move(wake));
    if (std::exchange(wanted_, begun_ + 1) == 0)
      context_.io.RunAside(std::bind_front(&TableCache::KeepReading, shared_from_this()));
    changed_.notify_all();
    return wanted_;
  }

  void AwaitReading(uint64_t number, absl::Time deadline) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, stop_.get_token(), absl::ToChronoTime(deadline),
                        [&] { return ended_ >= number; });
  }

  absl::StatusOr<bool> HasRead(uint64_t number) const {
    const std::scoped_lock lock(mutex_);
    if (rows_ != nullptr) return ended_ >= number || connection_.has_failed;
    if (ended_ < number || absl::IsUnavailable(failure_)) return false;
    return WithContext(failure_, absl::StrCat("Cannot read the table `", table_.name, "`"));
  }

  std::shared_ptr<const TableRows> rows() const {
    const std::scoped_lock lock(mutex_);
    return rows_;
  }

  Connection connection() const {
    const std::scoped_lock lock(mutex_);
    if (connection_.has_failed || rows_ == nullptr) return connection_;
    return {.description = CountOf(rows_->rows.size(), "row") + " in the table"};
  }

 private:
  void KeepReading() {
    const std::stop_token stop = stop_.get_token();
    const auto show = [this](Connection connection) {
      if (connection.has_failed) Note(std::move(connection));
    };
    while (!stop.stop_requested()) {
      std::unique_lock lock(mutex_);
      ++begun_;
      lock.unlock();
      Adopt(ReadTable(table_.source, context_, stop, show));

      lock.lock();
      const absl::Duration longest = rows_ == nullptr ? absl::Seconds(1) : absl::Hours(24 * 366);
      changed_.wait_for(lock, stop, absl::ToChronoNanoseconds(std::min(table_.refresh, longest)),
                        [&] { return wanted_ > begun_; });
    }
  }

  void Adopt(const absl::StatusOr<std::shared_ptr<const TableRows>>& read) {
    std::unique_lock lock(mutex_);
    ended_ = begun_;
    failure_ = read.status();
    if (read.ok()) rows_ = *read;
    lock.unlock();
    Note(read.ok() ? Connection()
                   : Connection::Failing(absl::StrCat("cannot read the table `", table_.name,
                                                      "` again: ", read.status().message())));
  }

  void Note(Connection connection) {
    std::unique_lock lock(mutex_);
    connection_ = std::move(connection);
    const std::multimap<uint64_t, Wake> waiting = waiting_;
    if (rows_ != nullptr) waiting_.erase(waiting_.begin(), waiting_.upper_bound(ended_));
    changed_.notify_all();
    lock.unlock();
    for (const auto& [reading, wake] : waiting) wake();
  }

  const plan::CachedTable table_;
  ConnectorContext context_;
  std::stop_source stop_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  size_t views_ = 0;
  uint64_t wanted_ = 0;
  uint64_t begun_ = 0;
  uint64_t ended_ = 0;
  std::multimap<uint64_t, Wake> waiting_;  // By the reading that they wait for.
  std::shared_ptr<const TableRows> rows_;
  absl::Status failure_;  // Of the latest reading.
  Connection connection_{.is_up = false, .description = "reading the table"};
};

TableView::TableView(std::shared_ptr<TableCache> cache) : cache_(std::move(cache)) {}
TableView::~TableView() { cache_->RemoveView(); }

void TableView::Start(Wake wake) { wanted_reading_ = cache_->AskForReading(std::move(wake)); }
absl::StatusOr<bool> TableView::is_ready() const { return cache_->HasRead(wanted_reading_); }
std::shared_ptr<const TableRows> TableView::rows() const { return cache_->rows(); }
Connection TableView::connection() const { return cache_->connection(); }

std::unique_ptr<TableView> TableCaches::Open(const plan::CachedTable& table,
                                             const ConnectorContext& context) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(caches_, [](const auto& entry) { return entry.second.expired(); });
  for (auto [entry, end] = caches_.equal_range(table.name); entry != end; ++entry) {
    std::shared_ptr<TableCache> cache = entry->second.lock();
    if (cache != nullptr && cache->Admit(table))
      return std::make_unique<TableView>(std::move(cache));
  }
  auto cache = std::make_shared<TableCache>(table, context);
  cache->Admit(table);
  caches_.emplace(table.name, cache);
  return std::make_unique<TableView>(std::move(cache));
}

void TableCaches::Refresh(const std::string& name, absl::Time deadline) {
  std::vector<std::shared_ptr<TableCache>> changed;
  {
    const std::scoped_lock lock(mutex_);
    for (auto [entry, end] = caches_.equal_range(name); entry != end; ++entry) {
      if (std::shared_ptr<TableCache> cache = entry->second.lock())
        changed.push_back(std::move(cache));
    }
  }
  for (const std::shared_ptr<TableCache>& cache : changed)
    cache->AwaitReading(cache->AskForReading(nullptr), deadline);
}

}  // namespace nes
