#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "CLI/CLI.hpp"

#include "nes-common/program/command_line.h"
#include "nes-common/program/process.h"
#include "nes-common/status.h"
#include "nes-common/tier.h"
#include "nes-common/version.h"
#include "nes-compiler/code_cache.h"
#include "nes-rpc/security/credentials.h"
#include "nes-worker/worker.h"

namespace nes {
namespace {

struct Flags {
  WorkerSettings settings;
  std::string coordinator = kDefaultCoordinator;
  std::string listen = settings.listen.ToString();
  std::string advertise;
  std::map<std::string, std::optional<std::string>> traits;
  std::string files = ".";
  std::string secrets;
  Exposure exposure;
};

void DeclareAccess(CLI::App& program, Flags& flags) {
  program.add_option("--files", flags.files, "The folder that queries read and write in")
      ->type_name("DIR")
      ->capture_default_str();
  program
      .add_option("--secrets", flags.secrets,
                  "The folder with connectors' passwords and certificates")
      ->type_name("DIR");
  AddSecurityFlags(program, "worker", flags.exposure.credentials, flags.exposure.is_insecure);
}

void DeclareFlags(CLI::App& program, Flags& flags) {
  program.set_version_flag("--version", NES_VERSION);
  program.add_option("--name", flags.settings.name, "What queries call this worker")
      ->type_name("NAME")
      ->required();
  program.add_option("--coordinator", flags.coordinator, "The coordinator to register with")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  program
      .add_option("--listen", flags.listen, "Where other workers dial it; port 0 is any free one")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  program.add_option("--advertise", flags.advertise, "Where they dial it, if a port is forwarded")
      ->type_name("HOST:PORT");
  program.add_option("--downstream", flags.settings.downstream, "A worker to dial; may repeat")
      ->type_name("NAME");
  program.add_option("--tier", flags.settings.tier, "Default: fog with --downstream, else cloud")
      ->transform(CLI::IsMember(TierNames(), CLI::ignore_case));
  program.add_option("--threads", flags.settings.threads, "Default: one for each core")
      ->check(CLI::Range(size_t{1}, kMostThreads));
  for (const OptionDeclaration& trait : TraitOptions()) {
    program.add_option("--" + trait.name, flags.traits[trait.name], trait.summary)
        ->type_name("VALUE");
  }
  DeclareAccess(program, flags);
  AddSizeFlag(program, "--spool-quota", flags.settings.spool_quota,
              "How much may wait on disk for a link, a sink, or a query that lags. Default: 1 GB");
  AddSizeFlag(program, "--memory-limit", flags.settings.memory_limit,
              "What its queries' state may take. Default: half of the machine's memory");
  program
      .add_option("--data-dir", flags.settings.data_dir,
                  "Where it keeps what its queries need after a crash")
      ->type_name("DIR");
  AddPluginFlag(program);
  AddConfigFlag(program);
}

// A query could otherwise read the worker's keys, or change what it runs at its next start.
absl::StatusOr<FileRoot> MakeFileRoot(const CLI::App& program, const Flags& flags) {
  NES_ASSIGN_OR_RETURN(FileRoot root, FileRoot::ConfinedTo(flags.files));
  for (const char* flag : {"--credentials", "--data-dir", "--config", "--plugin"}) {
    for (const std::string& path : program.get_option(flag)->results()) {
      if (!path.empty()) NES_RETURN_IF_ERROR(WithContext(root.Withhold(path), flag));
    }
  }
  if (!flags.exposure.credentials.empty()) {
    const std::string beside = flags.exposure.credentials + "/../";
    std::error_code ignored;
    if (std::filesystem::exists(beside + kAuthorityFolder, ignored))
      NES_RETURN_IF_ERROR(WithContext(root.Withhold(beside), "The folder of `nebuli certs`"));
  }
  if (!flags.secrets.empty())
    NES_RETURN_IF_ERROR(WithContext(root.KeepSecretsIn(flags.secrets), "--secrets"));
  return root;
}

absl::Status Serve(const CLI::App& program, Flags flags) {
  const Exposure& exposure = flags.exposure;
  NES_ASSIGN_OR_RETURN(flags.settings.coordinator,
                       exposure.Admit("--coordinator", flags.coordinator));
  NES_ASSIGN_OR_RETURN(flags.settings.listen, exposure.Admit("--listen", flags.listen));
  if (!flags.advertise.empty()) {
    NES_ASSIGN_OR_RETURN(flags.settings.advertised, exposure.Admit("--advertise", flags.advertise));
    if (flags.settings.advertised->port == 0)
      return InvalidInput("--advertise needs a port other than 0.");
  }
  for (const OptionDeclaration& trait : TraitOptions()) {
    if (!flags.traits[trait.name]) continue;
    absl::StatusOr<std::string> value = CheckOption(trait, *flags.traits[trait.name]);
    NES_RETURN_IF_ERROR(WithContext(value.status(), "--" + trait.name));
    flags.settings.traits[trait.name] = *std::move(value);
  }
  NES_ASSIGN_OR_RETURN(flags.settings.files, MakeFileRoot(program, flags));
  NES_ASSIGN_OR_RETURN(std::optional<Credentials> credentials,
                       Credentials::OfWorker(exposure.credentials, flags.settings.name));

  const std::unique_ptr<Network> network = MakeTcpNetwork(std::move(credentials));
  CodeCache code;
  NES_ASSIGN_OR_RETURN(const auto worker, Worker::Start(flags.settings, *network, code));
  ServeUntilInterrupted();
  return absl::OkStatus();
}

}  // namespace
}  // namespace nes

int main(int count, char** arguments) {
  nes::InitializeProcess(nes::Logging::kToStandardError);
  CLI::App program("Compiles and runs the parts of queries that a coordinator places on it.",
                   "nes-worker");
  nes::Flags flags;
  nes::DeclareFlags(program, flags);
  if (const auto exit_status = nes::ParseCommandLine(program, count, arguments))
    return *exit_status;
  return nes::ExitStatusFor(nes::Serve(program, flags));
}
