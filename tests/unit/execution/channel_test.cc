#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "nes-rpc/channel/channel_receiver.h"
#include "nes-rpc/channel/channel_sender.h"
#include "nes-worker/links/frame_store.h"
#include "tests/support/process.h"
#include "tests/support/status_assertions.h"

namespace nes {
namespace {

using test::Eventually;

// A channel over loopback, from an endpoint to itself. The parameter is whether the receiver dials.
class ChannelTest : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    ASSERT_OK(endpoint.Open({.host = "127.0.0.1"}, {service.service()}));
    service.Serve();
  }

  void TearDown() override { endpoint.Close(); }

  void Connect(ChannelId sent = ChannelId{2}) {
    ChannelEnd receiving{.query = QueryId{1}, .channel = ChannelId{2}, .peer = "the sender"};
    ChannelEnd sending{.query = QueryId{1}, .channel = sent, .peer = "the receiver"};
    (GetParam() ? receiving : sending).address = endpoint.address();
    receiver = ChannelReceiver::Open(service.MakeReceiverLine(receiving), receiving);
    sender = ChannelSender::Open(service.MakeSenderLine(sending), sending, frames);
    frames->SetReader([this] { sender->Pump(); });
    receiver->Start([] {});
    sender->Start([] {});
  }

  void Send(uint64_t number, bool is_last = false) const {
    frames->Add({{.bytes = absl::StrCat(number)}}, {.ended = is_last});
  }

  absl::StatusOr<proto::Frame> Next() const {
    absl::StatusOr<std::optional<proto::Frame>> next;
    EXPECT_TRUE(Eventually([&] {
      next = receiver->Take();
      return !next.ok() || next->has_value();
    }));
    NES_RETURN_IF_ERROR(next.status());
    return next->value_or(proto::Frame());
  }

  const std::unique_ptr<Network> network = MakeTcpNetwork();
  Endpoint endpoint{*network};
  ChannelService service{endpoint};
  std::shared_ptr<ChannelReceiver> receiver;
  const std::shared_ptr<FrameStore> frames = StoreFramesInMemory();
  std::shared_ptr<ChannelSender> sender;
};

// The receiver treats a frame beyond the credit as an error, so getting them all shows that the
// sender held them back.
TEST_P(ChannelTest, DeliversInOrderAndWithinTheCredit) {
  Connect();
  constexpr uint64_t kFrames = 3 * kChannelCredit;
  for (uint64_t number = 1; number <= kFrames; ++number) Send(number, number == kFrames);
  for (uint64_t number = 1; number <= kFrames; ++number) {
    ASSERT_OK_AND_ASSIGN(const proto::Frame frame, Next());
    ASSERT_EQ(frame.batches(), absl::StrCat(number));
    if (number % kChannelCredit != 0) continue;
    EXPECT_EQ(frames->released(), number - kChannelCredit);
    EXPECT_FALSE(receiver->Take().value().has_value());
    receiver->Consume(number);
  }
  receiver.reset();
  EXPECT_TRUE(Eventually([&] { return frames->backlog() == Backlog::kNone; }));
  EXPECT_TRUE(sender->status().ok());
}

TEST_P(ChannelTest, TheReceiverNoticesASenderThatEndsEarly) {
  Connect();
  Send(1);
  ASSERT_OK(Next().status());
  sender.reset();
  EXPECT_THAT(std::string(Next().status().message()),
              testing::ContainsRegex("^The link from the sender .*is down"));
}

TEST_P(ChannelTest, TheSenderNoticesAReceiverThatEndsEarly) {
  Connect();
  Send(1);
  ASSERT_OK(Next().status());
  receiver.reset();
  EXPECT_TRUE(Eventually([&] { return absl::IsUnavailable(sender->status()); }));
}

TEST_P(ChannelTest, AChannelThatNobodyExpectsIsRefused) {
  Connect(ChannelId{3});
  Send(1);
  const auto status_of_dialler = [&] {
    return GetParam() ? receiver->Take().status() : sender->status();
  };
  ASSERT_TRUE(Eventually([&] { return !status_of_dialler().ok(); }));
  EXPECT_THAT(std::string(status_of_dialler().message()), testing::HasSubstr("No such channel"));
}

INSTANTIATE_TEST_SUITE_P(EitherEndDials, ChannelTest, testing::Bool());

}  // namespace
}  // namespace nes
