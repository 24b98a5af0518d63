#include "nes-runtime/dataflow/dataflow.h"

#include <atomic>
#include <future>
#include <numeric>

#include "gmock/gmock.h"

#include "nes-compiler/compiler.h"
#include "nes-operators/aggregate/tumbling_aggregate.h"
#include "tests/support/process.h"
#include "tests/support/status_assertions.h"

namespace nes {
namespace {

using test::Eventually;

// COUNT(*) in windows of 10. Its states are (start, count).
Aggregate Counting() {
  return {.window = {.size = 10, .time_type = Type::kUInt64},
          .calls = {AggregateCall::Make("COUNT", {}, {"n"}).value()}};
}

// The state (time, 1) for each time in [next, end), a task each, with the time as its watermark.
class Ticker final : public Feed {
 public:
  Ticker(std::atomic<Ticks>& next, Ticks end) : next_(next), end_(end) {}

  std::function<absl::Status(Ticks)> on_run = [](Ticks) {
    return absl::OkStatus();
  };

  void Start(Wake /*wake*/) override {}

  std::unique_ptr<Task> Take() override {
    return next_ < end_ ? std::make_unique<Tick>(*this, next_++) : nullptr;
  }

 private:
  struct Tick final : Task {
    Tick(Ticker& ticker, Ticks time) : ticker(ticker), time(time) {}

    absl::Status Run(Thread& thread, Pipeline pipeline) override {
      NES_RETURN_IF_ERROR(ticker.on_run(time));
      uint64_t one = 1;
      std::array<ColumnData, 2> columns = {{{.values = &time}, {.values = &one}}};
      Rows rows = Rows::Of({.columns = absl::MakeSpan(columns), .size = 1}, thread.arena);
      return pipeline(rows);
    }

    absl::StatusOr<Progress> Retire(absl::Status outcome) override {
      NES_RETURN_IF_ERROR(outcome);
      return time + 1 == ticker.end_ ? Progress::OfNothing() : Progress{.watermark = time};
    }

    Ticker& ticker;
    Ticks time;
  };

  std::atomic<Ticks>& next_;
  Ticks end_;
};

// What a Recorder has seen, and the handle by which a test holds it back.
struct Record {
  std::string rows;
  std::atomic<Backlog> backlog = Backlog::kNone;
  std::atomic<int> refusals = 0;
  Wake wake;
};

class Recorder final : public Outlet {
 public:
  explicit Recorder(Record& record) : record_(record) {}

  absl::Status Start(Wake wake) override {
    record_.wake = std::move(wake);
    return absl::OkStatus();
  }

  void Encode(const Batch& batch, Arena& /*arena*/, std::string& bytes) const override {
    for (size_t row = 0; row < batch.size; ++row) {
      absl::StrAppendFormat(&bytes, "%d:%d ", batch.columns[0].As<Ticks>()[row],
                            batch.columns.back().As<uint64_t>()[row]);
    }
  }

  absl::Status Write(std::vector<Chunk> chunks, Progress /*progress*/) override {
    for (const Chunk& chunk : chunks) record_.rows += chunk.bytes;
    return absl::OkStatus();
  }

  absl::StatusOr<Backlog> backlog() const override {
    if (record_.backlog == Backlog::kFull) ++record_.refusals;
    return record_.backlog.load();
  }

 private:
  Record& record_;
};

// An operator whose first piece of work lasts until the test lets it end.
class Straggler final : public TimedOperator {
 public:
  Straggler(const OperatorContext& context, std::shared_future<void> release)
      : TimedOperator(Counting().window, context), release_(std::move(release)) {}

  absl::Status Consume(const Batch& /*batch*/, Origin /*origin*/, Thread& /*thread*/) override {
    return absl::OkStatus();
  }

 private:
  void Seal(const Input& /*input*/) override {}

  Outlook Look(const Input& input) override {
    return {.watermark = done_, .owes_rows = done_ < input.time};
  }

  std::optional<Work> NextWork(const Input& input) override {
    done_ = input.time;
    const auto wait = [this](Thread& /*thread*/, Task::Pipeline /*pipeline*/) {
      release_.wait();
      return absl::OkStatus();
    };
    return Work{.run = wait, .is_exclusive = true};
  }

  void SaveContent(StateWriter& /*writer*/) const override {}
  void RestoreContent(StateReader& /*reader*/, Thread& /*thread*/) override {}

  std::shared_future<void> release_;
  Ticks done_ = kStartOfTime;
};

class DataflowTest : public testing::Test {
 protected:
  Pipeline Passing(std::unique_ptr<Feed> feed, const Schema& schema, Operator* target = nullptr) {
    return {.feed = std::move(feed),
            .transform = CompileTransform(schema, {}, code).value(),
            .target = target};
  }

  std::unique_ptr<SlicedAggregate> MakeCounter(const TaskQueue& queue) {
    return MakeTumblingAggregate(Counting(), CompileCombiner(Counting(), code).value(),
                                 {queue.thread_count(), statistics});
  }

  // Sets up `input`, through `counter` if there is one, into the record.
  void Build(TaskQueue& queue, std::unique_ptr<Feed> input,
             std::unique_ptr<Operator> counter = nullptr) {
    std::vector<Pipeline> pipelines;
    Operator* target = counter.get();
    if (counter != nullptr)
      pipelines.push_back(Passing(std::move(counter), Counting().ClosedSchema()));
    pipelines.push_back(Passing(std::move(input), Counting().StateSchema(), target));
    std::vector<std::unique_ptr<Outlet>> outlets;
    outlets.push_back(std::make_unique<Recorder>(record));
    dataflow = std::make_shared<Dataflow>(queue, std::move(pipelines), std::move(outlets));
  }

  std::future<absl::Status> Start() {
    const auto ended = std::make_shared<std::promise<absl::Status>>();
    dataflow->Start([ended](const absl::Status& status) { ended->set_value(status); });
    return ended->get_future();
  }

  static std::string Repeated(Ticks end, Ticks step) {
    std::string rows;
    for (Ticks time = 0; time < end; time += step)
      absl::StrAppendFormat(&rows, "%d:%d ", time, step);
    return rows;
  }

  CodeCache code;
  Statistics statistics;
  Record record;
  std::atomic<Ticks> next = 0;
  std::shared_ptr<Dataflow> dataflow;
};

TEST_F(DataflowTest, KeepsOrderAndBoundsAdmissionBehindASlowTask) {
  TaskQueue queue(3);
  std::atomic<int> overtakers = 0;
  auto ticker = std::make_unique<Ticker>(next, 500);
  ticker->on_run = [&](Ticks time) {
    if (time > 0) {
      ++overtakers;
    } else {
      EXPECT_TRUE(Eventually([&] { return overtakers >= 11; }));
      EXPECT_EQ(next, 12);  // Four tasks for each thread.
    }
    return absl::OkStatus();
  };
  Build(queue, std::move(ticker));
  ASSERT_OK(Start().get());
  EXPECT_EQ(record.rows, Repeated(500, 1));
}

TEST_F(DataflowTest, ReportsTheFirstErrorInInputOrderAfterTheRowsBeforeIt) {
  TaskQueue queue(3);
  std::atomic<bool> later_has_failed = false;
  auto ticker = std::make_unique<Ticker>(next, 500);
  ticker->on_run = [&](Ticks time) {
    if (time == 5) EXPECT_TRUE(Eventually([&] { return later_has_failed.load(); }));
    if (time == 7) later_has_failed = true;
    return time == 5 || time == 7 ? InvalidInput("at %d", time) : absl::OkStatus();
  };
  Build(queue, std::move(ticker));
  EXPECT_EQ(Start().get().message(), "at 5");
  EXPECT_EQ(record.rows, Repeated(5, 1));
}

TEST_F(DataflowTest, AdmitsNothingWhileAnOutletIsFull) {
  TaskQueue queue(2);
  record.backlog = Backlog::kFull;
  Build(queue, std::make_unique<Ticker>(next, 50));
  std::future<absl::Status> ended = Start();
  ASSERT_TRUE(Eventually([&] { return record.refusals >= 2; }));
  EXPECT_EQ(next, 0);
  record.backlog = Backlog::kNone;
  record.wake();
  ASSERT_OK(ended.get());
  EXPECT_EQ(record.rows, Repeated(50, 1));
}

TEST_F(DataflowTest, HoldsBackTheInputOfAnOperatorThatCannotKeepUp) {
  TaskQueue queue(2);
  std::promise<void> release;
  auto straggler = std::make_unique<Straggler>(OperatorContext{queue.thread_count(), statistics},
                                               release.get_future().share());
  const Operator& observed = *straggler;
  Build(queue, std::make_unique<Ticker>(next, 1000), std::move(straggler));
  std::future<absl::Status> ended = Start();
  EXPECT_TRUE(Eventually([&] { return observed.is_backlogged(); }));
  // The queue is first in, first out, so the dataflow has a turn before each of these.
  for (int turn = 0; turn < 100; ++turn) {
    std::promise<void> had_turn;
    queue.Post([&](Thread& /*thread*/) { had_turn.set_value(); });
    had_turn.get_future().wait();
  }
  EXPECT_LT(next, 30);
  release.set_value();
  ASSERT_OK(ended.get());
  EXPECT_EQ(next, 1000);
}

TEST_F(DataflowTest, ACutHoldsAllThatASecondRunNeedsUnderOtherThreads) {
  std::string saved;
  {
    TaskQueue queue(4);
    auto counter = MakeCounter(queue);
    auto ticker = std::make_unique<Ticker>(next, 1000);
    ticker->on_run = [&, state = counter.get()](Ticks time) {
      if (time != 333) return absl::OkStatus();
      dataflow->Cut([&, state](Thread& thread, const auto& /*states*/) {
        saved = state->Save(thread.arena);
        dataflow->Abort(absl::AbortedError("As if the power failed."));
      });
      return absl::OkStatus();
    };
    Build(queue, std::move(ticker), std::move(counter));
    ASSERT_TRUE(absl::IsAborted(Start().get()));
  }
  ASSERT_THAT(next.load(), testing::AllOf(testing::Gt(333), testing::Lt(360)));
  ASSERT_NE(saved, "");

  TaskQueue queue(1);
  Thread thread;
  for (size_t size = 0; size < saved.size(); ++size) {
    EXPECT_TRUE(absl::IsDataLoss(MakeCounter(queue)->Restore(saved.substr(0, size), thread)));
  }
  auto counter = MakeCounter(queue);
  ASSERT_OK(counter->Restore(saved, thread));
  Build(queue, std::make_unique<Ticker>(next, 1000), std::move(counter));
  ASSERT_OK(Start().get());
  EXPECT_EQ(record.rows, Repeated(1000, 10));
}

}  // namespace
}  // namespace nes
