#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/options.h"
#include "nes-runtime/connector_context.h"

namespace nes {

// Sends requests to the one address that its options give, on the I/O pool, and keeps its
// connection between them. Destroying it gives up on a request under way.
class HttpClient {
 public:
  // The body of an answer of 2xx. An error is Unavailable if another attempt might help, and its
  // message completes "It ...".
  using OnAnswer = std::function<void(absl::StatusOr<std::string>)>;

  struct Question {
    std::string method;
    std::string path;  // Below the address.
    std::string content_type;
    std::string body;
  };

  struct Reply {
    unsigned status = 0;
    std::string body;
  };

  static std::vector<OptionDeclaration> Declare();
  static absl::StatusOr<std::unique_ptr<HttpClient>> Open(const Options& options,
                                                          const ConnectorContext& context);

  virtual ~HttpClient() = default;

  // For messages.
  virtual std::string address() const = 0;

  // These call `on_answer` once, later. REQUIRES: the request before has had its answer.
  virtual void Get(OnAnswer on_answer) = 0;
  virtual void Post(std::string content_type, std::string body, OnAnswer on_answer) = 0;

  // For an API, whose refusals have a meaning too. It fails only for want of an answer.
  virtual void Ask(Question question, std::function<void(absl::StatusOr<Reply>)> on_reply) = 0;
};

}  // namespace nes
