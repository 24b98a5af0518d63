// Each partition is a source of its own, and so has its own watermark, and its offset in our
// commits.
#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-connectors/kafka/kafka_client.h"
#include "nes-connectors/kafka/partition_input.h"

namespace nes {
namespace {

constexpr int kMostPartitions = 4096;

constexpr int kSparePartitions = 32;

// The option that says how many there are, or else how many there may be.
absl::StatusOr<std::pair<std::string, int64_t>> CountPartitions(const Options& options,
                                                                const FileRoot& files) {
  constexpr int kWaitMilliseconds = 2000;
  for (const char* option : {"partitions", "most_partitions"}) {
    if (options.Has(option)) return std::pair(option, options.GetInteger(option));
  }
  NES_ASSIGN_OR_RETURN(const KafkaClient::Settings settings,
                       KafkaClient::Configure(options, files));
  NES_ASSIGN_OR_RETURN(const std::shared_ptr<KafkaClient> client,
                       KafkaClient::Open(RD_KAFKA_CONSUMER, settings, options.GetText("topic")));
  const absl::StatusOr<int> count = client->CountPartitions(kWaitMilliseconds);
  if (count.ok()) return std::pair("partitions", *count);
  if (absl::IsUnavailable(count.status())) return std::pair("most_partitions", kSparePartitions);
  return InvalidInput(
      "The partitions of '%s' are unknown (%s). Check its name, or to wait for it give "
      "`most_partitions`.",
      options.GetText("topic"), count.status().message());
}

absl::StatusOr<std::vector<SourcePart>> List(const Options& options,
                                             const ConnectorContext& context) {
  if (options.Has("partition")) return std::vector<SourcePart>{{.is_live = true}};
  NES_ASSIGN_OR_RETURN(const auto counted, CountPartitions(options, context.files));
  const auto& [option, count] = counted;
  std::vector<SourcePart> parts;
  parts.reserve(count);
  for (int64_t partition = 0; partition < count; ++partition) {
    parts.push_back(
        {.options = {{"partition", absl::StrCat(partition)}, {option, absl::StrCat(count)}},
         .is_live = true});
  }
  return parts;
}

absl::StatusOr<std::unique_ptr<Source>> Open(const Options& options,
                                             const ConnectorContext& context) {
  if (!options.Has("partition"))
    return InvalidInput("A Kafka source is opened for one `partition`.");
  NES_ASSIGN_OR_RETURN(std::unique_ptr<LiveInput> input, ReadPartition(options, context));
  return MakeLiveSource(
      absl::StrCat("Kafka ", options.GetText("topic"), " partition ", options.GetText("partition")),
      std::move(input), context);
}

std::vector<std::string> ListAttributeColumns(const Options& options) {
  std::vector<std::string> columns;
  for (const char* option : {"key_column", "timestamp_column"}) {
    if (options.Has(option)) columns.push_back(options.GetText(option));
  }
  return columns;
}

std::vector<OptionDeclaration> ListOptions() {
  return JoinOptions(
      {KafkaClient::Declare(),
       {{.name = "timestamp_column",
         .summary = "A column for each message's time: a TIMESTAMP, or milliseconds."},
        {.name = "start",
         .kind = OptionKind::kChoice,
         .choices = {"earliest", "latest"},
         .default_value = "earliest",
         .summary = "Where a new query begins."},
        {.name = "partitions",
         .kind = OptionKind::kInteger,
         .least = 1,
         .most = kMostPartitions,
         .summary =
             "How many the topic has. Default: as the brokers say when the query is submitted."},
        {.name = "most_partitions",
         .kind = OptionKind::kInteger,
         .least = 1,
         .most = kMostPartitions,
         .summary = "Instead, how many it may turn out to have. Default: 32, if the brokers are "
                    "down when the query is submitted."},
        {.name = "partition", .kind = OptionKind::kInteger, .summary = "Read only this one."}}});
}

const SourceRegistration kKafkaSource(
    {
        .name = "Kafka",
        .summary =
            "Reads a topic, with a watermark for each partition. It joins no consumer group.",
        .options = ListOptions(),
        .is_always_live = true,
        .framing = Framing::kMessages,
        .attribute_columns = ListAttributeColumns,
        .has_parts = [](const Options& options) { return !options.Has("partition"); },
    },
    Open, List);

}  // namespace
}  // namespace nes
