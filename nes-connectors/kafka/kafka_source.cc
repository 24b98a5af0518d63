// Each partition is a source of its own, and so has its own watermark, and its offset in our
// commits.
#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-connectors/kafka/kafka_client.h"
#include "nes-connectors/kafka/partition_input.h"

namespace nes {
namespace {

constexpr int kMostPartitions = 4096;

absl::StatusOr<int> CountPartitions(const Options& options, const FileRoot& files) {
  constexpr int kWaitMilliseconds = 5000;
  if (options.Has("partitions")) return static_cast<int>(options.GetInteger("partitions"));
  NES_ASSIGN_OR_RETURN(const KafkaClient::Settings settings,
                       KafkaClient::Configure(options, files));
  NES_ASSIGN_OR_RETURN(const std::shared_ptr<KafkaClient> client,
                       KafkaClient::Open(RD_KAFKA_CONSUMER, settings, options.GetText("topic")));
  const Librdkafka& library = Librdkafka::Get();
  const rd_kafka_metadata_t* metadata = nullptr;
  rd_kafka_resp_err_t error =
      library.rd_kafka_metadata(client->handle(), 0, client->topic(), &metadata, kWaitMilliseconds);
  int count = 0;
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    if (metadata->topic_cnt > 0)
      std::tie(error, count) =
          std::pair(metadata->topics[0].err, metadata->topics[0].partition_cnt);
    library.rd_kafka_metadata_destroy(metadata);
  }
  if (count > 0) return count;
  client->Poll();
  const Connection connection = client->connection();
  return InvalidInput(
      "The partitions of '%s' are unknown (%s). To start all the same, give their number as "
      "`partitions`.",
      options.GetText("topic"),
      connection.has_failed ? connection.description : library.rd_kafka_err2str(error));
}

absl::StatusOr<std::vector<SourcePart>> List(const Options& options,
                                             const ConnectorContext& context) {
  if (options.Has("partition")) return std::vector<SourcePart>{{.is_live = true}};
  NES_ASSIGN_OR_RETURN(const int count, CountPartitions(options, context.files));
  std::vector<SourcePart> parts;
  parts.reserve(count);
  for (int partition = 0; partition < count; ++partition)
    parts.push_back({.options = {{"partition", absl::StrCat(partition)}}, .is_live = true});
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
