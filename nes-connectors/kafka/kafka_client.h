#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/options.h"
#include "nes-connectors/kafka/librdkafka.h"
#include "nes-runtime/connector_context.h"

namespace nes {

// One of the library's clients, for one topic. It has threads of its own, which connect and
// reconnect; destroying it waits for them. Safe for concurrent use.
class KafkaClient {
 public:
  using Settings = std::map<std::string, std::string>;

  // Those of the source and the sink alike.
  static std::vector<OptionDeclaration> Declare();

  // What those options come to, in the library's terms. It has the secrets.
  static absl::StatusOr<Settings> Configure(const Options& options, const FileRoot& files);

  static absl::StatusOr<std::shared_ptr<KafkaClient>> Open(rd_kafka_type_t type,
                                                           const Settings& settings,
                                                           const std::string& topic);

  KafkaClient(const KafkaClient&) = delete;
  KafkaClient& operator=(const KafkaClient&) = delete;
  ~KafkaClient();

  rd_kafka_t* handle() const { return handle_; }
  rd_kafka_topic_t* topic() const { return topic_; }

  // Takes in the library's news, and waits that long for some.
  void Poll(int milliseconds = 0) const;

  // Asks the brokers, and waits that long for them. Unavailable if none answers.
  absl::StatusOr<int> CountPartitions(int milliseconds) const;

  // These are as of the last Poll. The second is the first failure that trying again will not cure.
  Connection connection() const;
  absl::Status status() const;

 private:
  explicit KafkaClient(std::string servers);

  void SetCallbacks(rd_kafka_conf_t* configuration);
  void OnError(int code, const char* reason);

  const std::string servers_;
  rd_kafka_t* handle_ = nullptr;
  rd_kafka_topic_t* topic_ = nullptr;

  mutable std::mutex mutex_;
  Connection connection_;
  absl::Status status_;
};

}  // namespace nes
