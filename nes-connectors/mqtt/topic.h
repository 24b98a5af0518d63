// Topics in which {name} stands for a column. {{ and }} are the braces themselves.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/data/schema.h"
#include "nes-connectors/messages/message_encoder.h"

namespace nes {

// What a source subscribes to. A level that is a column takes any value, as + does.
struct TopicPattern {
  std::string filter;
  std::vector<std::string> columns;
  std::vector<size_t> levels;  // Of those columns, in the topic of a message.

  static absl::StatusOr<TopicPattern> Parse(absl::string_view text);
};

absl::Status CheckOutputTopic(absl::string_view text);

// Each row's topic. So that a value stays within its level, / + # % $ and whatever MQTT forbids are
// written as %XX.
absl::StatusOr<AttributeWriter> WriteTopic(absl::string_view text, const Schema& schema);

}  // namespace nes
