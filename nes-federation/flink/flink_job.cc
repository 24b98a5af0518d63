#include "nes-federation/flink/flink_job.h"

#include <chrono>
#include <condition_variable>
#include <fstream>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/ids.h"
#include "nes-common/program/long_wait.h"
#include "nes-common/status.h"
#include "nes-federation/flink/exchange_folder.h"
#include "nes-federation/flink/flink_query.h"
#include "nes-federation/flink/job_watch.h"
#include "nes-federation/flink/json_rows.h"

namespace nes::flink {
namespace {

constexpr auto kPoll = std::chrono::milliseconds(20);
constexpr uint64_t kMostStagedBytes = uint64_t{64} << 20;
constexpr size_t kLargestRunner = size_t{4} << 20;

// One thread talks to the cluster, and another sees to the files, since either may be slow.
class FlinkJob final : public RemoteJob {
 public:
  FlinkJob(const Plan& plan, std::unique_ptr<ExchangeFolder> folder, Submission submission)
      : schema_(plan.schema()), folder_(std::move(folder)), submission_(std::move(submission)) {
    const plan::Delegate& delegate = *plan.As<plan::Delegate>();
    for (const Schema& input : plan.InputSchemas())
      encoders_.emplace_back(input, delegate.time_columns[encoders_.size()], delegate.window);
    state_.connection = {.is_up = false, .description = "submitting"};
  }
  FlinkJob(const FlinkJob&) = delete;
  FlinkJob& operator=(const FlinkJob&) = delete;
  ~FlinkJob() override { AnnounceLongWait(); }

  void Start(Wake wake) override {
    wake_ = std::move(wake);
    courier_ = std::jthread([this](const std::stop_token& stop) { Fail(Carry(stop)); });
    watch_ = std::jthread([this](const std::stop_token& stop) {
      Fail(WatchJob(std::move(submission_), std::bind_front(&FlinkJob::Show, this), stop));
    });
  }

  absl::Status Feed(size_t input, const Batch& rows, Arena& arena) override {
    NES_ASSIGN_OR_RETURN(const std::string lines, encoders_[input].Encode(rows, arena));
    return folder_->Stage(input, lines);
  }

  void CloseWindows(Ticks end) override {
    const std::scoped_lock lock(mutex_);
    wanted_ = std::max(wanted_, end);
    changed_.notify_all();
  }

  State Look() const override {
    const std::scoped_lock lock(mutex_);
    State state = state_;
    state.has_results = results_.has_value();
    state.is_congested = folder_->staged_bytes() > kMostStagedBytes;
    return state;
  }

  absl::Status Collect(Arena& arena,
                       absl::FunctionRef<absl::Status(const Batch&)> consume) override {
    std::unique_lock lock(mutex_);
    const std::filesystem::path file = results_.value_or("");
    lock.unlock();
    NES_ASSIGN_OR_RETURN(const Ticks closed_until, ReadResults(file, schema_, arena, consume));
    NES_RETURN_IF_ERROR(folder_->RemoveResults(file));
    lock.lock();
    state_.closed_until = std::max(state_.closed_until, closed_until);
    results_.reset();
    changed_.notify_all();
    return absl::OkStatus();
  }

 private:
  // Publishes a file of input once the one before has had all its results.
  absl::Status Carry(const std::stop_token& stop) {
    Ticks published = kStartOfTime;
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !results_ && state_.closed_until < wanted_; }) &&
           !stop.stop_requested()) {
      const bool is_answered = state_.closed_until >= published;
      if (is_answered) published = wanted_;
      lock.unlock();
      NES_RETURN_IF_ERROR(is_answered ? Publish(published) : LookForResults());
      lock.lock();
    }
    return absl::OkStatus();
  }

  absl::Status Publish(Ticks end) {
    std::vector<std::string> markers;
    markers.reserve(encoders_.size());
    for (const InputEncoder& encoder : encoders_) markers.push_back(encoder.EncodeMarker(end));
    NES_RETURN_IF_ERROR(folder_->Publish(markers));
    wake_();  // It is congested no more.
    return absl::OkStatus();
  }

  absl::Status LookForResults() {
    std::this_thread::sleep_for(kPoll);
    NES_ASSIGN_OR_RETURN(std::optional<std::filesystem::path> found, folder_->FindResults());
    if (!found) return absl::OkStatus();
    {
      const std::scoped_lock lock(mutex_);
      results_ = std::move(found);
    }
    wake_();
    return absl::OkStatus();
  }

  void Show(Connection connection) {
    const std::scoped_lock lock(mutex_);
    state_.connection = std::move(connection);
  }

  void Fail(const absl::Status& reason) {
    if (reason.ok()) return;
    {
      const std::scoped_lock lock(mutex_);
      state_.failure.Update(reason);
    }
    wake_();
  }

  const Schema schema_;
  std::vector<InputEncoder> encoders_;
  const std::unique_ptr<ExchangeFolder> folder_;
  Submission submission_;  // Until the watch has it.
  Wake wake_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  State state_;
  Ticks wanted_ = kStartOfTime;
  std::optional<std::filesystem::path> results_;  // The next file to collect.

  // Last, so that they are joined first.
  std::jthread courier_;
  std::jthread watch_;
};

absl::StatusOr<std::string> ReadRunner(const std::string& path, const FileRoot& files) {
  NES_ASSIGN_OR_RETURN(const std::string resolved, files.Resolve(path));
  std::string jar;
  if (std::error_code error; std::filesystem::is_regular_file(resolved, error)) {
    jar.resize(kLargestRunner);
    jar.resize(std::ifstream(resolved).read(jar.data(), kLargestRunner).gcount());
  }
  if (absl::StartsWith(jar, "PK") && jar.size() < kLargestRunner) return jar;
  return InvalidInput(
      "There is no SQL runner at '%s'. Make one with `nes-federation/flink/runner/build "
      "FLINK-FOLDER`, and name it with `runner`.",
      path);
}

std::string MakeJobId() {
  return absl::StrCat(absl::Hex(MakeUniqueNumber(), absl::kZeroPad16),
                      absl::Hex(MakeUniqueNumber(), absl::kZeroPad16));
}

absl::Status CheckIsAbsolute(absl::string_view path) {
  if (absl::StartsWith(path, "/")) return absl::OkStatus();
  return InvalidInput("`remote_folder` must begin with /.");
}

}  // namespace

std::vector<OptionDeclaration> JobOptions() {
  return JoinOptions(
      {HttpClient::Declare(),
       {{.name = "folder",
         .required = true,
         .summary = "Where rows are exchanged, on storage that the worker and all of Flink mount."},
        {.name = "remote_folder",
         .summary = "The same folder as Flink sees it. Default: the worker's full path.",
         .check = CheckIsAbsolute},
        {.name = "runner",
         .default_value = "sql-runner.jar",
         .summary = "The jar through which the cluster takes SQL."}}});
}

absl::StatusOr<std::unique_ptr<RemoteJob>> OpenJob(const Plan& delegate,
                                                   const ConnectorContext& context) {
  const Options& options = delegate.As<plan::Delegate>()->engine.options;
  Submission submission{.job = MakeJobId()};
  NES_ASSIGN_OR_RETURN(submission.runner, ReadRunner(options.GetText("runner"), context.files));
  for (std::unique_ptr<Cluster>* cluster : {&submission.cluster, &submission.canceller}) {
    NES_ASSIGN_OR_RETURN(std::unique_ptr<HttpClient> client, HttpClient::Open(options, context));
    *cluster = std::make_unique<Cluster>(std::move(client), submission.job);
  }
  NES_ASSIGN_OR_RETURN(const std::string resolved,
                       context.files.Resolve(options.GetText("folder")));
  std::error_code ignored;
  const std::filesystem::path own = std::filesystem::absolute(resolved, ignored);
  const std::filesystem::path remote =
      options.Has("remote_folder") ? options.GetText("remote_folder") : own.string();
  NES_ASSIGN_OR_RETURN(const std::vector<std::string> tables,
                       WriteTables(delegate, (remote / submission.job).lexically_normal()));
  submission.arguments = JobSettings("NebulaStream: " + delegate.As<plan::Delegate>()->subject);
  submission.arguments.emplace_back("--");
  submission.arguments.insert(submission.arguments.end(), tables.begin(), tables.end());
  submission.arguments.push_back(delegate.As<plan::Delegate>()->query);
  auto folder = std::make_unique<ExchangeFolder>(own / submission.job, delegate.inputs().size());
  NES_RETURN_IF_ERROR(folder->Create());
  return std::make_unique<FlinkJob>(delegate, std::move(folder), std::move(submission));
}

}  // namespace nes::flink
