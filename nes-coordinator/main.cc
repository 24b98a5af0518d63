#include <memory>
#include <optional>
#include <string>

#include "CLI/CLI.hpp"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "spdlog/spdlog.h"

#include "nes-common/program/command_line.h"
#include "nes-common/program/process.h"
#include "nes-common/suggestion.h"
#include "nes-common/version.h"
#include "nes-coordinator/api/web_api.h"
#include "nes-coordinator/coordinator.h"

namespace nes {
namespace {

struct Flags {
  std::string listen = kDefaultCoordinator;
  double worker_wait = absl::ToDoubleSeconds(CoordinatorSettings().worker_wait);
  std::optional<double> overload_seconds;
  double overload_share = OverloadPolicy().share;
  WebFlags web;
  Exposure exposure;
  std::string data_dir;
};

// CLI::Range would let NaN pass.
CLI::Validator NumberBetween(double least, double most) {
  const auto check = [=](const std::string& text) -> std::string {
    double number = 0;
    if (absl::SimpleAtod(text, &number) && number >= least && number <= most) return "";
    return absl::StrFormat("Give a number from %g to %g without a unit, not %s.", least, most,
                           Excerpt(text));
  };
  return {check, /*validator_desc=*/""};
}

void DeclareFlags(CLI::App& program, Flags& flags) {
  program.set_version_flag("--version", NES_VERSION);
  program.add_option("--listen", flags.listen, "Where clients and workers connect")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  program.add_option("--worker-wait", flags.worker_wait, "How long a submission waits for workers")
      ->type_name("SECONDS")
      ->check(NumberBetween(0, 3600))
      ->capture_default_str();
  program
      .add_option("--move-after", flags.overload_seconds,
                  "Move queries off a worker that is overloaded for so long. Default: never")
      ->type_name("SECONDS")
      ->check(NumberBetween(1, 86400));
  program
      .add_option("--overload", flags.overload_share,
                  "The share of a worker's threads that is busy if it is overloaded")
      ->type_name("SHARE")
      ->check(NumberBetween(0, 1))
      ->needs("--move-after")
      ->capture_default_str();
  AddWebFlags(program, flags.web);
  AddSecurityFlags(program, "coordinator", flags.exposure.credentials, flags.exposure.is_insecure);
  program.add_option("--data-dir", flags.data_dir, "Where it keeps its definitions and queries")
      ->type_name("DIR");
  AddPluginFlag(program);
  AddConfigFlag(program);
}

absl::Status Serve(const Flags& flags) {
  CoordinatorSettings settings{.worker_wait = absl::Seconds(flags.worker_wait)};
  settings.overload.share = flags.overload_share;
  if (flags.overload_seconds) settings.overload.duration = absl::Seconds(*flags.overload_seconds);
  NES_ASSIGN_OR_RETURN(settings.listen, flags.exposure.Admit("--listen", flags.listen));
  NES_ASSIGN_OR_RETURN(auto credentials, Credentials::OfCoordinator(flags.exposure.credentials));
  std::unique_ptr<SqliteFile> database;
  if (!flags.data_dir.empty()) {
    NES_ASSIGN_OR_RETURN(database, SqliteFile::Open(flags.data_dir));
    settings.database = database.get();
  }
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  const std::unique_ptr<Network> network = MakeTcpNetwork(std::move(credentials));
  NES_ASSIGN_OR_RETURN(const auto coordinator, Coordinator::Start(settings, *network));
  NES_ASSIGN_OR_RETURN(const auto web, WebApi::Start(*coordinator, flags.web, flags.exposure));
  if (web != nullptr) spdlog::info("The dashboard is at {}", web->url());
  spdlog::info("Listening on {}.", coordinator->address().ToString());
  ServeUntilInterrupted();
  return absl::OkStatus();
}

}  // namespace
}  // namespace nes

int main(int count, char** arguments) {
  nes::InitializeProcess(nes::Logging::kToStandardError);
  CLI::App program("Keeps the catalogs, plans queries, and places them on workers.",
                   "nes-coordinator");
  nes::Flags flags;
  nes::DeclareFlags(program, flags);
  if (const auto exit_status = nes::ParseCommandLine(program, count, arguments))
    return *exit_status;
  return nes::ExitStatusFor(nes::Serve(flags));
}
