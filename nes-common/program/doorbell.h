#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace nes {

// Lets one thread wait for a call from another. A ring is kept until it is waited for.
class Doorbell {
 public:
  void Ring();

  // Returns false if a stop was requested first. It calls AnnounceLongWait.
  bool Await(const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::condition_variable_any rung_;
  bool has_rung_ = false;
};

}  // namespace nes
