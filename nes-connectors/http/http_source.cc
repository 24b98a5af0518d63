#include "nes-common/status.h"
#include "nes-connectors/http/http_client.h"
#include "nes-connectors/live/polled_input.h"

namespace nes {
namespace {

absl::StatusOr<std::unique_ptr<Source>> Open(const Options& options,
                                             const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(const std::shared_ptr<HttpClient> client,
                       HttpClient::Open(options, context));
  return MakeLiveSource(client->address(),
                        Poll(std::bind_front(&HttpClient::Get, client),
                             options.GetDuration(kPollInterval), context.io),
                        context);
}

std::vector<OptionDeclaration> ListOptions() {
  OptionDeclaration interval = PollIntervalOption("How often to ask.");
  interval.default_value = "10 SEC";
  return JoinOptions({HttpClient::Declare(), {interval}});
}

const SourceRegistration kHttpSource(
    {
        .name = "HTTP",
        .summary = "Asks for a page again and again, and reads each answer like a file. One that "
                   "fails is left out.",
        .options = ListOptions(),
        .is_always_live = true,
        .framing = Framing::kDocuments,
    },
    Open);

}  // namespace
}  // namespace nes
