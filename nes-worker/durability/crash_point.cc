#include "nes-worker/durability/crash_point.h"

#include <atomic>
#include <csignal>
#include <future>
#include <utility>

namespace nes {
namespace {

class CrashingCommitter final : public Committer {
 public:
  CrashingCommitter(uint64_t commits, std::unique_ptr<Committer> committer, Journal& journal)
      : commits_(commits), committer_(std::move(committer)), journal_(journal) {}

  void Start(Wake wake) override { committer_->Start(std::move(wake)); }
  bool IsDue(Epoch /*epoch*/) override { return true; }
  bool is_settled() const override { return committer_->is_settled(); }

  void Commit(Thread& thread, const std::vector<PipelineState>& states) override {
    static std::atomic<uint64_t> so_far = 0;
    committer_->Commit(thread, states);
    // The promise is broken, which ends the wait too, if the journal drops the transaction.
    auto promise = std::make_shared<std::promise<void>>();
    const std::future<void> written = promise->get_future();
    Transaction transaction;
    transaction.Then([promise = std::move(promise)] { promise->set_value(); });
    journal_.Commit(std::move(transaction));
    written.wait();
    if (++so_far == commits_) std::raise(SIGKILL);
  }

 private:
  const uint64_t commits_;
  const std::unique_ptr<Committer> committer_;
  Journal& journal_;
};

}  // namespace

std::unique_ptr<Committer> CrashAfter(uint64_t commits, std::unique_ptr<Committer> committer,
                                      Journal& journal) {
  return std::make_unique<CrashingCommitter>(commits, std::move(committer), journal);
}

}  // namespace nes
