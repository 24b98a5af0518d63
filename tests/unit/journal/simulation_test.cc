// The real journal, commits and channels on a fake disk and network. An edge sends numbered rows
// through a relay to a cloud, while all three crash, lose power and run out of space.
#include <algorithm>
#include <array>
#include <optional>
#include <random>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"

#include "nes-worker/durability/fragment_store.h"
#include "nes-worker/links/frame_store.h"
#include "tests/unit/journal/fake_disk.h"
#include "tests/unit/journal/fake_link.h"

namespace nes::test {
namespace {

constexpr uint64_t kRows = 150;
constexpr int kTroubledSteps = 1500;
constexpr int kCalmSteps = 20'000;
constexpr uint64_t kSegmentSize = 1024;
constexpr uint64_t kQuota = 600;

enum class Bug : uint8_t { kNone, kAcknowledgesBeforeSync, kSendsBeforeCommit };

// Each node checks its input against this, and the edge makes its rows from it. The nonces differ
// when a row is made again, so the chain breaks if one that has left is ever replaced.
struct Tally {
  uint64_t rows = 0;
  uint64_t chain = 0;

  std::string Add(uint64_t nonce) {
    chain = (chain * 31 + nonce) % 1'000'003;
    return absl::StrCat(++rows, ":", nonce, ":", chain, " ");
  }
};

std::vector<uint64_t> NumbersIn(absl::string_view text) {
  std::vector<uint64_t> numbers;
  for (const absl::string_view part :
       absl::StrSplit(text, absl::ByAnyChar(": "), absl::SkipEmpty())) {
    EXPECT_TRUE(absl::SimpleAtoi(part, &numbers.emplace_back()));
  }
  return numbers;
}

// One run of a worker's process. Either link may be null.
class Process {
 public:
  absl::Status Start(FakeDisk& disk, FakeLink* input, FakeLink* output) {
    const ChannelEnd end{.peer = "its neighbour", .is_durable = true};
    NES_ASSIGN_OR_RETURN(journal_, Journal::Open(disk, kSegmentSize));
    NES_ASSIGN_OR_RETURN(store_, FragmentStore::Open(*journal_, "fragment/", {kQuota}));
    NES_ASSIGN_OR_RETURN(const std::optional<std::string> state, store_->ReadState(0));
    const std::vector<uint64_t> numbers = NumbersIn(state.value_or("0 0"));
    tally_ = {numbers[0], numbers[1]};
    if (input != nullptr) {
      receiver_ = ChannelReceiver::Open(input->MakeReceiverLine(), end, store_->ConsumedBy(0));
      store_->AddReceiver(0, receiver_);
    }
    if (output == nullptr) return absl::OkStatus();
    NES_ASSIGN_OR_RETURN(std::shared_ptr<Outbox> outbox, store_->AddOutbox());
    frames_ = StoreFramesIn(std::move(outbox), *journal_);
    sender_ = ChannelSender::Open(output->MakeSenderLine(), end, frames_);
    frames_->SetReader([this] { sender_->Pump(); });
    return absl::OkStatus();
  }

  absl::Status Work(std::mt19937_64& random) {
    if (sender_ != nullptr) NES_RETURN_IF_ERROR(sender_->status());
    if (frames_ != nullptr && frames_->backlog() == Backlog::kFull) return absl::OkStatus();
    std::string rows;
    if (receiver_ != nullptr) {
      NES_ASSIGN_OR_RETURN(rows, Receive());
    } else if (tally_.rows < kRows) {
      rows = tally_.Add(random() % 1000);
    }
    if (frames_ != nullptr && !rows.empty()) frames_->Add({{rows, 1}}, {});
    return absl::OkStatus();
  }

  void Commit(Bug bug) {
    Transaction transaction;
    store_->Save({{.state = absl::StrCat(tally_.rows, " ", tally_.chain)}}, {}, transaction);
    for (const std::shared_ptr<Outbox>& outbox : store_->outboxes()) outbox->Commit(transaction);
    if (bug == Bug::kAcknowledgesBeforeSync && receiver_ != nullptr)
      receiver_->Commit(receiver_->consumed());
    journal_->Commit(std::move(transaction));
  }

  absl::Status Flush() { return journal_->Flush(); }

  bool is_done() const {
    return tally_.rows == kRows && (frames_ == nullptr || frames_->backlog() == Backlog::kNone);
  }

 private:
  absl::StatusOr<std::string> Receive() {
    NES_ASSIGN_OR_RETURN(const std::optional<proto::Frame> frame, receiver_->Take());
    if (!frame) return "";
    const std::vector<uint64_t> numbers = NumbersIn(frame->batches());
    std::string expected;
    for (size_t nonce = 1; nonce < numbers.size(); nonce += 3)
      expected += tally_.Add(numbers[nonce]);
    if (expected != frame->batches())
      return absl::DataLossError(absl::StrCat("Got ", frame->batches(), "for ", expected));
    receiver_->Consume(frame->sequence());
    return expected;
  }

  std::unique_ptr<Journal> journal_;
  std::unique_ptr<FragmentStore> store_;
  std::shared_ptr<ChannelReceiver> receiver_;
  std::shared_ptr<FrameStore> frames_;
  std::shared_ptr<ChannelSender> sender_;
  Tally tally_;
};

class Simulation {
 public:
  Simulation(uint64_t seed, Bug bug)
      : random_(seed), bug_(bug), disks_{FakeDisk(seed), FakeDisk(seed + 1), FakeDisk(seed + 2)} {}

  absl::Status Run() {
    for (int step = 0; step < kTroubledSteps; ++step) {
      if (random_() % 40 == 0) MakeTrouble(random_() % kNodes);
      NES_RETURN_IF_ERROR(Step(random_() % kNodes));
    }
    for (size_t node = 0; node < kNodes; ++node) Repair(node);
    for (int step = 0; step < kCalmSteps; ++step) {
      NES_RETURN_IF_ERROR(Step(random_() % kNodes));
      if (std::ranges::all_of(processes_,
                              [](const auto& one) { return one != nullptr && one->is_done(); }))
        return absl::OkStatus();
    }
    return absl::DeadlineExceededError("Not all rows have arrived.");
  }

 private:
  static constexpr size_t kNodes = 3;

  void Repair(size_t node) { disks_[node].steps_left = disks_[node].capacity = UINT64_MAX; }

  void Crash(size_t node) {
    processes_[node].reset();
    if (random_() % 2 == 0) disks_[node].CutPower();
    if (random_() % 4 != 0) Repair(node);
  }

  void MakeTrouble(size_t node) {
    FakeDisk& disk = disks_[node];
    switch (random_() % 4) {
      case 0:
        return Crash(node);
      case 1:
        return links_[node % links_.size()].Break();
      case 2:
        disk.steps_left = random_() % 12;
        break;
      default:
        disk.capacity = disk.used() + (random_() % 300);
        break;
    }
  }

  // A failing disk is no failure of the run, but lost data is.
  absl::Status Survive(size_t node, const absl::Status& status) {
    if (status.ok() || absl::IsDataLoss(status) || absl::IsNotFound(status)) return status;
    Crash(node);
    return absl::OkStatus();
  }

  absl::Status Step(size_t node) {
    FakeLink* input = node > 0 ? &links_[node - 1] : nullptr;
    FakeLink* output = node < links_.size() ? &links_[node] : nullptr;
    std::unique_ptr<Process>& process = processes_[node];
    if (process == nullptr) {
      process = std::make_unique<Process>();
      return Survive(node, process->Start(disks_[node], input, output));
    }
    FakeLink& link = links_[random_() % links_.size()];
    switch (random_() % 10) {
      case 0:
        process->Commit(bug_);
        break;
      case 1:
        return Flush(node);
      case 2:
        link.Connect();
        break;
      case 3:
      case 4:
        link.DeliverFrame();
        break;
      case 5:
      case 6:
        link.DeliverCredit();
        break;
      default:
        return process->Work(random_);
    }
    return absl::OkStatus();
  }

  // With the bug, the edge's frames leave once they are written, and are synced only later.
  absl::Status Flush(size_t node) {
    disks_[node].ignores_syncs =
        bug_ == Bug::kSendsBeforeCommit && node == 0 && random_() % 2 == 0 &&
        disks_[node].files().rbegin()->second->bytes.size() < kSegmentSize / 2;
    const absl::Status flushed = processes_[node]->Flush();
    disks_[node].ignores_syncs = false;
    return Survive(node, flushed);
  }

  std::mt19937_64 random_;
  const Bug bug_;
  std::array<FakeDisk, kNodes> disks_;
  std::array<FakeLink, kNodes - 1> links_;
  std::array<std::unique_ptr<Process>, kNodes> processes_;
};

TEST(Simulation, NoRowIsLostOrDoubled) {
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    ASSERT_EQ(Simulation(seed, Bug::kNone).Run(), absl::OkStatus()) << "with seed " << seed;
  }
}

// Only the ends of a channel, or the rows themselves, can show these bugs.
TEST(Simulation, FindsPlantedBugs) {
  for (const Bug bug : {Bug::kAcknowledgesBeforeSync, Bug::kSendsBeforeCommit}) {
    int findings = 0;
    for (uint64_t seed = 0; seed < 200; ++seed) {
      const std::string message(Simulation(seed, bug).Run().message());
      if (absl::StrContains(message, "disagree") || message.starts_with("Got ")) ++findings;
    }
    EXPECT_GT(findings, 0) << static_cast<int>(bug);
    RecordProperty(absl::StrCat("findings_", bug), findings);
  }
}

}  // namespace
}  // namespace nes::test
