#include "nes-coordinator/query/request_runner.h"

#include <memory>
#include <optional>
#include <utility>

#include "nes-common/overloaded.h"
#include "nes-coordinator/planning/explanation.h"
#include "nes-coordinator/planning/listing.h"

namespace nes {
namespace {

using OwnQueries = absl::Span<const std::shared_ptr<Query>>;
using MaybeAnswer = std::optional<proto::Answer>;

proto::Answer ShowQueries(const sql::Show& show, std::vector<proto::QueryStatus> queries,
                          OwnQueries own) {
  for (const std::shared_ptr<Query>& query : own) {
    std::erase_if(queries, [&](const auto& other) { return other.name() == query->name(); });
    queries.push_back(query->Status());
  }
  const ClusterView unused;
  absl::StatusOr<proto::Answer> answer = AnswerShow(show, {unused.catalog, unused, queries});
  NES_CHECK(answer.ok());  // Planning has checked the statement.
  return *std::move(answer);
}

}  // namespace

void RequestRunner::BeforeDeployment(const QueryCatalog& earlier) {
  for (size_t index = 0; index < requests_.size(); ++index) {
    if (std::holds_alternative<sql::Show>(requests_[index].content))
      seen_[index] = earlier.Statuses();
    const auto* stop = std::get_if<Request::Stop>(&requests_[index].content);
    if (stop == nullptr || stop->is_of_this_script) continue;
    if (const auto query = earlier.Get(stop->query); query.ok()) {
      (*query)->Stop();
      *submission_.add_dropped() = (*query)->Status();
    }
  }
}

void RequestRunner::AfterDeployment(const QueryCatalog::Queries& own) {
  for (size_t index = 0; index < requests_.size(); ++index) {
    const OwnQueries before = OwnQueries(own).first(requests_[index].queries_before);
    const Overloaded run{
        [](const proto::Answer& answer) -> MaybeAnswer { return answer; },
        [&](const sql::Show& show) -> MaybeAnswer {
          return ShowQueries(show, std::move(seen_[index]), before);
        },
        [](const PlannedQuery& query) -> MaybeAnswer {
          proto::Answer answer;
          answer.set_explanation(ExplainQuery(query));
          return answer;
        },
        [&](const Request::Stop& stop) -> MaybeAnswer {
          for (const std::shared_ptr<Query>& query : before) {
            if (stop.is_of_this_script && query->name() == stop.query) query->Stop();
          }
          return std::nullopt;
        },
    };
    if (MaybeAnswer answer = std::visit(run, requests_[index].content)) {
      answer->set_queries_before(before.size());
      *submission_.add_answers() = *std::move(answer);
    }
  }
}

}  // namespace nes
