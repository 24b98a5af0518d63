#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include "nes-rpc/channel/channel_service.h"

namespace nes::test {

// The network between the ends of one channel. Nothing happens on it unless it is told to. Not safe
// for concurrent use.
class FakeLink {
 public:
  std::unique_ptr<SenderLine> MakeSenderLine() {
    return std::make_unique<End<Credit, Frame>>(sender_, receiver_);
  }
  std::unique_ptr<ReceiverLine> MakeReceiverLine() {
    return std::make_unique<End<Frame, Credit>>(receiver_, sender_);
  }

  // Neither end notices before the next connection.
  void Break() { sender_.is_reachable = receiver_.is_reachable = false; }

  void Connect() {
    if (!sender_.handlers || !receiver_.handlers) return;
    if (sender_.is_reachable && receiver_.is_reachable) return;
    sender_.Reset();
    receiver_.Reset();
    sender_.Open();
    receiver_.Open();
  }

  // They may arrive after their writer has crashed.
  void DeliverFrame() { receiver_.Deliver(); }
  void DeliverCredit() { sender_.Deliver(); }

 private:
  using Frame = proto::Frame;
  using Credit = proto::Credit;

  template <typename Incoming, typename Outgoing>
  struct Side {
    std::optional<typename Line<Incoming, Outgoing>::Handlers> handlers;
    std::deque<Incoming> arriving;
    bool is_reachable = false;
    bool is_open = false;

    void Reset() {
      if (is_open && handlers) handlers->on_closed(absl::UnavailableError("It has broken."));
      arriving.clear();
      is_open = is_reachable = true;
    }

    void Open() {
      if (handlers) handlers->on_open();
    }

    void Deliver() {
      if (!is_reachable || !handlers || arriving.empty()) return;
      Incoming message = std::move(arriving.front());
      arriving.pop_front();
      handlers->on_message(std::move(message));
    }
  };

  template <typename Incoming, typename Outgoing>
  class End final : public Line<Incoming, Outgoing> {
   public:
    End(Side<Incoming, Outgoing>& own, Side<Outgoing, Incoming>& other)
        : own_(own), other_(other) {}
    End(const End&) = delete;
    End& operator=(const End&) = delete;
    ~End() override { own_ = {}; }

    void Listen(typename Line<Incoming, Outgoing>::Handlers handlers) override {
      own_.handlers = std::move(handlers);
    }

    void Dial() override {}

    void Send(Outgoing message) override {
      if (own_.is_open) other_.arriving.push_back(std::move(message));
    }

   private:
    Side<Incoming, Outgoing>& own_;
    Side<Outgoing, Incoming>& other_;
  };

  Side<Credit, Frame> sender_;
  Side<Frame, Credit> receiver_;
};

}  // namespace nes::test
