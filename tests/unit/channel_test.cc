#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "nes-rpc/channel/channel_receiver.h"
#include "nes-rpc/channel/channel_sender.h"
#include "tests/support/process.h"
#include "tests/support/status_assertions.h"

namespace nes {
namespace {

using test::Eventually;

// A channel over loopback, from an endpoint to itself.
class ChannelTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(endpoint.Open({.host = "127.0.0.1"}, {service.service()}));
    service.Serve(endpoint);
    receiver = service.Expect(QueryId{1}, ChannelId{2}, "the sender");
    sender = Dial(ChannelId{2});
  }

  std::unique_ptr<ChannelSender> Dial(ChannelId channel) {
    const ChannelSender::Destination destination{"the receiver", endpoint.address(), QueryId{1},
                                                 channel};
    return std::make_unique<ChannelSender>(endpoint, destination, [] {});
  }

  void Send(uint64_t number, bool is_last = false) const {
    proto::Frame frame;
    frame.set_batches(absl::StrCat(number));
    frame.set_last(is_last);
    sender->Send(frame);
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
  ChannelService service;
  Endpoint endpoint{*network};
  std::shared_ptr<ChannelReceiver> receiver;
  std::unique_ptr<ChannelSender> sender;
};

// The receiver treats a frame beyond the credit as an error, so getting them all shows that the
// sender held them back.
TEST_F(ChannelTest, DeliversInOrderAndWithinTheCredit) {
  constexpr uint64_t kFrames = 3 * kChannelCredit;
  for (uint64_t number = 1; number <= kFrames; ++number) Send(number, number == kFrames);
  for (uint64_t number = 1; number <= kFrames; ++number) {
    ASSERT_OK_AND_ASSIGN(const proto::Frame frame, Next());
    ASSERT_EQ(frame.batches(), absl::StrCat(number));
    if (number % kChannelCredit != 0) continue;
    EXPECT_EQ(sender->unconsumed().value(), kFrames - number + kChannelCredit);
    EXPECT_FALSE(receiver->Take().value().has_value());
    receiver->Consume(number);
  }
  receiver.reset();
  EXPECT_TRUE(Eventually([&] { return sender->unconsumed().value() == 0; }));
}

TEST_F(ChannelTest, TheReceiverNoticesASenderThatEndsEarly) {
  Send(1);
  ASSERT_OK(Next().status());
  sender.reset();
  EXPECT_EQ(Next().status().message(), "The link from the sender is down.");
}

TEST_F(ChannelTest, TheSenderNoticesAReceiverThatEndsEarly) {
  Send(1);
  ASSERT_OK(Next().status());
  receiver.reset();
  EXPECT_TRUE(Eventually([&] { return absl::IsUnavailable(sender->unconsumed().status()); }));
}

TEST_F(ChannelTest, AChannelThatNobodyExpectsIsRefused) {
  sender = Dial(ChannelId{3});
  Send(1);
  ASSERT_TRUE(Eventually([&] { return !sender->unconsumed().ok(); }));
  EXPECT_THAT(std::string(sender->unconsumed().status().message()),
              testing::HasSubstr("No such channel"));
}

}  // namespace
}  // namespace nes
