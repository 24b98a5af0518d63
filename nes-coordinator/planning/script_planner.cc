#include "nes-coordinator/planning/script_planner.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "nes-common/suggestion.h"
#include "nes-coordinator/planning/listing.h"
#include "nes-plan/history.h"
#include "nes-sql/binder/binder.h"
#include "nes-sql/binder/drop.h"
#include "nes-sql/binder/setting_binder.h"
#include "nes-sql/query/quality_binder.h"
#include "nes-sql/script_file.h"
#include "nes-sql/tables/memory_tables.h"

namespace nes {
namespace {

constexpr const char* kDefaultPlacement = "nes";

absl::StatusOr<PlannedQuery> PlaceFirst(const sql::BoundQuery& query, const std::string& placement,
                                        const Topology& topology, const ClusterView& cluster) {
  absl::StatusOr<PlannedQuery> placed =
      Place(query, query.placement.empty() ? placement : query.placement, topology, cluster);
  // What is missing may be something that a worker brings along in its own flags.
  const auto is_connected = [&](const auto& worker) {
    return cluster.connected.contains(worker.first);
  };
  const bool is_complete = !topology.empty() && std::ranges::all_of(topology, is_connected);
  return placed.ok() || is_complete ? placed : absl::UnavailableError(placed.status().message());
}

sql::Environment EnvironmentOf(const ClusterView& cluster, Inspector& inspector) {
  sql::Environment environment{.placements = Registry<PlacementStrategy>::Names(),
                               .inspector = &inspector};
  for (const auto& [name, registration] : PresentWorkers(cluster.catalog, cluster)) {
    environment.workers.push_back(name);
  }
  return environment;
}

// Takes the statements in order. Queries are placed last, when all workers are declared.
class ScriptPlanner final : public Inspector {
 public:
  ScriptPlanner(const ClusterView& cluster, const AskWorker& ask)
      : cluster_(cluster), ask_(ask), binder_(cluster.catalog, EnvironmentOf(cluster, *this)) {}

  absl::StatusOr<Inspection> Inspect(const InspectionRequest& request) override {
    std::string worker = request.connector.host();
    if (worker.empty()) {
      NES_ASSIGN_OR_RETURN(worker, DefaultWorkerSoFar());
    }
    return ask_(worker, request);
  }

  absl::Status Add(const proto::Script::Part& part) {
    NES_ASSIGN_OR_RETURN(sql::ScriptFile read,
                         sql::ScriptFile::Read({.origin = part.origin(),
                                                .text = part.sql(),
                                                .is_yaml = part.is_yaml(),
                                                .lines_before = part.lines_before()}));
    const sql::ScriptFile& file = files_.emplace_back(std::move(read));
    binder_.ForeseeWorkers(file.statements());
    for (const sql::Statement& statement : file.statements()) {
      const absl::Status status = std::visit([&](const auto& one) { return Take(one); }, statement);
      if (!status.ok()) return file.Locate(status);
      NES_RETURN_IF_ERROR(NoteEmptiedTables());
    }
    planned_.notes.insert(planned_.notes.end(), file.notes().begin(), file.notes().end());
    return absl::OkStatus();
  }

  absl::StatusOr<PlannedScript> Finish(const std::string& placement, Purpose purpose) && {
    NES_ASSIGN_OR_RETURN(planned_.catalog, binder_.Finish());
    Topology topology = UsableTopology(planned_.catalog, WithoutDroppedQueries());
    for (PlannedChange& planned : planned_.changes) {
      if (!planned.worker.empty()) continue;
      NES_ASSIGN_OR_RETURN(planned.worker, DefaultWorker(topology));
    }
    for (const auto& [bound, file, request, recipe] : unplaced_) {
      absl::StatusOr<PlannedQuery> query = PlaceFirst(bound, placement, topology, cluster_);
      if (!query.ok()) return file->Locate(sql::At(bound.location, query.status()));
      if (request || purpose == Purpose::kExplain)
        query->detection = DescribeDetection(query->fragments, ask_);
      if (request) {
        planned_.requests[*request].content = *std::move(query);
      } else {
        query->recipe = recipe;
        if (query->delegation && purpose == Purpose::kRun)
          std::ranges::copy(query->delegation->Notes(), std::back_inserter(planned_.notes));
        TakeSlots(query->forecast.slots, topology);
        planned_.queries.push_back(*std::move(query));
      }
    }
    return std::move(planned_);
  }

 private:
  struct UnplacedQuery {
    sql::BoundQuery bound;
    const sql::ScriptFile* file;
    std::optional<size_t> request;  // The EXPLAIN that it belongs to.
    std::shared_ptr<const Recipe> recipe;
  };

  // A later statement may declare a worker that takes its place.
  absl::StatusOr<std::string> DefaultWorkerSoFar() const {
    return DefaultWorker(UsableTopology(binder_.catalog(), cluster_));
  }

  // Their slots are free by the time that the script's queries start, or go to their namesakes.
  ClusterView WithoutDroppedQueries() const {
    ClusterView cluster = cluster_;
    for (const std::string& name : query_names_) cluster.slots.erase(name);
    for (const Request& request : planned_.requests) {
      if (const auto* stop = std::get_if<Request::Stop>(&request.content))
        cluster.slots.erase(stop->query);
    }
    return cluster;
  }

  template <typename Create>
  absl::Status Take(const Create& create) {
    return binder_.Define(create);
  }

  // By the script's queries so far.
  bool IsUsed(const Connector& history) const {
    bool is_used = false;
    for (const UnplacedQuery& query : unplaced_) {
      query.bound.plan.ForEach([&](const Plan& step) {
        is_used |= HistoryIdOf(step) == history.options.GetText(kHistoryId);
      });
    }
    return is_used;
  }

  absl::Status NoteEmptiedTables() {
    for (sql::TableChange& change : binder_.TakeEmptiedTables()) {
      if (IsStream(change.sink) ? IsUsed(change.sink) : !query_names_.empty()) {
        return InvalidInput(
            "The script's queries may need the rows of `%s`. Drop or replace it before them, or in "
            "another script.",
            change.table);
      }
      // Only once the script has succeeded.
      planned_.changes.push_back({change.sink.host(), std::move(change), /*follows_queries=*/true});
    }
    return absl::OkStatus();
  }

  // The default worker may change, so a table in memory is tied to the present one.
  absl::Status Take(const sql::CreateTable& create) {
    NES_RETURN_IF_ERROR(binder_.Define(create));
    const auto lacks_host = [](const Table& table) {
      return sql::IsInMemory(table) && table.source.host().empty();
    };
    if (std::ranges::none_of(binder_.catalog().tables, lacks_host)) return absl::OkStatus();
    NES_ASSIGN_OR_RETURN(const std::string worker, DefaultWorkerSoFar());
    return binder_.HostMemoryTables(worker);
  }

  // Its history is tied to one worker in the same way.
  absl::Status Take(const sql::CreateStream& create) {
    const auto is_host = [](const sql::Setting& setting) {
      return sql::Sets(setting, {.name = "host"});
    };
    std::string worker;
    if (std::ranges::none_of(create.query.settings, is_host)) {
      NES_ASSIGN_OR_RETURN(worker, DefaultWorkerSoFar());
    }
    NES_ASSIGN_OR_RETURN(const std::optional<sql::Query> query, binder_.Define(create, worker));
    return query ? Take(*query) : absl::OkStatus();
  }

  absl::Status Take(const sql::Insert& insert) {
    NES_ASSIGN_OR_RETURN(sql::TableChange change, binder_.Bind(insert));
    has_inserted_after_query_ = !query_names_.empty();
    planned_.changes.push_back({change.sink.host(), std::move(change), has_inserted_after_query_});
    return absl::OkStatus();
  }

  absl::Status Take(const sql::Query& query) {
    if (has_inserted_after_query_) {
      return sql::ErrorAt(query.block.location,
                          "A script's queries start together. Insert rows before the first "
                          "query, or after the last.");
    }
    auto recipe = std::make_shared<Recipe>(query, binder_.environment());
    NES_ASSIGN_OR_RETURN(
        sql::BoundQuery bound,
        recipe->Bind(binder_.catalog(), std::bind_front(&Inspector::Inspect, this)));
    if (!bound.name.empty() && std::ranges::count(query_names_, bound.name) > 0) {
      return sql::ErrorAt(bound.location, "An earlier query is called `%s` too. Rename one.",
                          bound.name);
    }
    if (std::string note = sql::NoteUnmarkedShedding(bound.quality, bound.plan);
        !note.empty() && std::ranges::count(planned_.notes, note) == 0)
      planned_.notes.push_back(std::move(note));
    query_names_.push_back(bound.name);
    unplaced_.push_back(
        {.bound = std::move(bound), .file = &files_.back(), .recipe = std::move(recipe)});
    return absl::OkStatus();
  }

  absl::Status Take(const sql::Explain& explain) {
    NES_ASSIGN_OR_RETURN(sql::BoundQuery bound, binder_.Bind(explain.query));
    const sql::Location location = bound.location;
    unplaced_.push_back(
        {.bound = std::move(bound), .file = &files_.back(), .request = planned_.requests.size()});
    return AddRequest(PlannedQuery(), location);
  }

  absl::Status Take(const sql::Describe& describe) {
    NES_ASSIGN_OR_RETURN(InspectionRequest request, binder_.Bind(describe));
    request.wants_guesses = true;
    const sql::Location location = describe.source.type.location;
    NES_ASSIGN_OR_RETURN(const Inspection inspection, sql::At(location, Inspect(request)));
    proto::Answer answer;
    answer.set_explanation(WriteDefinitions(request.connector, inspection));
    return AddRequest(std::move(answer), location);
  }

  absl::Status Take(const sql::Show& show) {
    // For SHOW QUERIES this only checks the statement.
    NES_ASSIGN_OR_RETURN(proto::Answer answer,
                         AnswerShow(show, {.catalog = binder_.catalog(), .cluster = cluster_}));
    if (show.subject == sql::Subject::kQuery) return AddRequest(show, show.location);
    return AddRequest(std::move(answer), show.location);
  }

  absl::Status Take(const sql::Drop& drop) {
    if (drop.subject == sql::Subject::kStream) NES_RETURN_IF_ERROR(StopQueryOfStream(drop));
    if (drop.subject != sql::Subject::kQuery) return binder_.Remove(drop);
    const auto& [name, location] = drop.target;
    // Older scripts give a query's number.
    for (const std::string& query : {name.spelling, "query_" + name.spelling}) {
      const bool is_own = !query.empty() && std::ranges::count(query_names_, query) > 0;
      if (is_own || std::ranges::count(cluster_.queries, query) > 0) {
        return AddRequest(Request::Stop{.query = query, .is_of_this_script = is_own}, location);
      }
    }
    if (drop.if_exists) return absl::OkStatus();
    return sql::ErrorAt(location, "There is no query %s.%s", Excerpt(name.spelling),
                        cluster_.queries.empty()
                            ? " To drop one of this script, name it with SET(name = '...')."
                            : Suggest(name.spelling, cluster_.queries));
  }

  absl::Status StopQueryOfStream(const sql::Drop& drop) {
    const LogicalSource* stream = sql::FindDroppedStream(drop, binder_.catalog());
    if (stream == nullptr) return absl::OkStatus();
    const auto writer =
        cluster_.stream_writers.find(stream->FindHistory()->options.GetText(kHistoryId));
    if (writer == cluster_.stream_writers.end()) return absl::OkStatus();
    return AddRequest(Request::Stop{.query = writer->second}, drop.target.location);
  }

  absl::Status AddRequest(decltype(Request::content) content, sql::Location location) {
    if (planned_.requests.size() == kMostRequests) {
      return sql::ErrorAt(location,
                          "A script may have %d of SHOW, EXPLAIN and DROP QUERY. Split it up.",
                          kMostRequests);
    }
    planned_.requests.push_back({query_names_.size(), std::move(content)});
    return absl::OkStatus();
  }

  const ClusterView& cluster_;
  const AskWorker& ask_;
  sql::Binder binder_;
  std::deque<sql::ScriptFile> files_;
  std::vector<std::string> query_names_;  // One for each query to start, empty if it has none.
  std::vector<UnplacedQuery> unplaced_;
  bool has_inserted_after_query_ = false;
  PlannedScript planned_;
};

}  // namespace

absl::StatusOr<PlannedScript> PlanScript(const proto::Script& script, Purpose purpose,
                                         const ClusterView& cluster, const AskWorker& ask) {
  const std::string placement = script.placement().empty() ? kDefaultPlacement : script.placement();
  NES_RETURN_IF_ERROR(Registry<PlacementStrategy>::Get(placement, "placement").status());
  ScriptPlanner planner(cluster, ask);
  for (const proto::Script::Part& part : script.parts()) NES_RETURN_IF_ERROR(planner.Add(part));
  return std::move(planner).Finish(placement, purpose);
}

}  // namespace nes
