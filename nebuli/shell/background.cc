#include "nebuli/shell/background.h"

#include <algorithm>
#include <chrono>
#include <stop_token>
#include <utility>

#include "nes-common/status.h"

namespace nes {

void Background::Watch(const std::string& query) {
  using End = absl::StatusOr<proto::QueryStatus>;
  std::packaged_task<End(std::stop_token)> wait([this, query](std::stop_token stop) -> End {
    End ended = client_.Until(std::move(stop)).Wait(query);
    if (ended.ok()) return ended;
    return WithContext(ended.status(), query);
  });
  std::future<End> end = wait.get_future();
  watched_.push_back({query, std::move(end), std::jthread(std::move(wait))});
}

void Background::Forget(const std::string& query) {
  watched_.remove_if([&](const Watched& watched) { return watched.name == query; });
}

bool Background::Has(const std::string& query) const {
  return std::ranges::count(watched_, query, &Watched::name) > 0;
}

std::vector<std::string> Background::Names() const {
  std::vector<std::string> names;
  for (const Watched& query : watched_) names.push_back(query.name);
  return names;
}

absl::Status Background::Await(const std::string& query, const Client& client) {
  NES_RETURN_IF_ERROR(client.Wait(query).status());
  for (const Watched& watched : watched_) {
    if (watched.name == query) watched.end.wait();
  }
  return absl::OkStatus();
}

std::vector<absl::StatusOr<proto::QueryStatus>> Background::TakeEnded() {
  std::vector<absl::StatusOr<proto::QueryStatus>> ended;
  watched_.remove_if([&](Watched& query) {
    if (query.end.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    ended.push_back(query.end.get());
    return true;
  });
  return ended;
}

}  // namespace nes
