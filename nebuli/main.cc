#include <bit>
#include <functional>
#include <string>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/str_join.h"

#include "nebuli/certificates.h"
#include "nebuli/commands.h"
#include "nebuli/describe.h"
#include "nebuli/embedded_cluster.h"
#include "nebuli/feedback/messages.h"
#include "nebuli/interrupt_watch.h"
#include "nebuli/script_reader.h"
#include "nebuli/shell/shell.h"
#include "nes-common/program/command_line.h"
#include "nes-common/program/process.h"
#include "nes-common/version.h"
#include "nes-coordinator/api/web_api.h"
#include "nes-optimizer/placement/strategy.h"

namespace nes {
namespace {

struct Flags {
  std::string server;
  Exposure exposure;
  WebFlags web;
  CertificateOrder certificates;
  ScriptArguments script;
  WorkerSettings workers;
  std::string statistics_path;
  std::string query;
  std::string worker;
  std::vector<std::string> off;
  std::string path;
  std::vector<std::string> options;
  bool waits = false;
  bool undoes = false;
  bool is_dry_run = false;
  bool as_json = false;
  bool with_mlir = false;
};

void AddPlacementFlag(CLI::App& command, const char* usual, Flags& flags) {
  const std::string modes = absl::StrJoin(Registry<PlacementStrategy>::Names(), ", ");
  command
      .add_option("--placement", flags.script.placement, "One of " + modes + ". Default: " + usual)
      ->type_name("MODE");
}

CLI::App& AddScriptCommand(CLI::App& program, const char* name, const char* summary, Flags& flags) {
  CLI::App& command = *program.add_subcommand(name, summary);
  command.add_option("FILE", flags.script.files, "SQL or YAML, read in order; - is standard input")
      ->type_name("");
  command.add_option("-e,--execute", flags.script.texts, "SQL to follow the files")
      ->type_name("SQL")
      ->allow_extra_args(false);
  AddPlacementFlag(command, "nes", flags);
  return command;
}

CLI::App& AddQueryCommand(CLI::App& program, const char* name, const char* summary, Flags& flags) {
  CLI::App& command = *program.add_subcommand(name, summary);
  command.add_option("NAME", flags.query, "The query")->type_name("")->required();
  return command;
}

void DeclareRun(CLI::App& program, Flags& flags) {
  CLI::App& run = AddScriptCommand(program, "run", "Run a script in this process", flags);
  run.add_option("--threads", flags.workers.threads, "For each worker. Default: one for each core")
      ->check(CLI::Range(size_t{1}, kMostThreads));
  run.add_option("--stats", flags.statistics_path, "Write the queries' statistics there, as JSON")
      ->type_name("FILE");
  run.add_option("--data-dir", flags.workers.data_dir,
                 "Keep its progress there, so that the same command resumes it")
      ->type_name("DIR");
  AddSizeFlag(run, "--memory-limit", flags.workers.memory_limit,
              "What each worker's state may take. Default: half of the machine's memory");
  AddWebFlags(run, flags.web);
  run.add_flag("--insecure", flags.exposure.is_insecure,
               "Let --http go beyond loopback without --credentials")
      ->needs("--http");
  // Hidden: tests use these to put block boundaries and crashes everywhere.
  run.add_option("--crash-after", flags.workers.crash_after)->group("");
  run.add_option("--block-size", flags.workers.block_size)
      ->check(CLI::Range(size_t{1}, kDefaultBlockSize))
      ->group("");
}

void DeclareDescribe(CLI::App& program, Flags& flags) {
  CLI::App& describe = *program.add_subcommand(
      "describe", "Show a data file's columns and first rows; needs no cluster without -s");
  describe.add_option("PATH", flags.path, "A file or a pattern; - is standard input")
      ->type_name("")
      ->required();
  describe.add_option("--set", flags.options, "An option of the source")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

void DeclareMoves(CLI::App& program, Flags& flags) {
  CLI::App& move = AddQueryCommand(program, "move", "Place a running query anew", flags);
  AddPlacementFlag(move, "the query's", flags);
  move.add_option("--off", flags.off, "A worker that is to run none of its operators; may repeat")
      ->type_name("WORKER")
      ->allow_extra_args(false);
  CLI::App& drain =
      *program.add_subcommand("drain", "End a worker's sources and move its other work away");
  drain.add_option("WORKER", flags.worker, "The worker")->type_name("")->required();
  drain.add_flag("--undo", flags.undoes, "Let it have work again");
  CLI::App& retire =
      *program.add_subcommand("retire", "Give up on a dead worker and what it has not delivered");
  retire.add_option("WORKER", flags.worker, "The worker")->type_name("")->required();
  retire.add_flag("--dry-run", flags.is_dry_run, "Only say what would be lost");
}

void DeclareCertificates(CLI::App& program, CertificateOrder& order) {
  CLI::App& certs =
      *program.add_subcommand("certs", "Make a cluster's certificates and tokens, or add to them");
  certs.add_option("DIR", order.folder, "Gets a folder for each program")
      ->type_name("")
      ->required();
  certs.add_option("--worker", order.workers, "A worker's name; may repeat")
      ->type_name("NAME")
      ->delimiter(',')
      ->allow_extra_args(false);
  certs.add_option("--host", order.hosts, "What browsers call the coordinator; may repeat")
      ->type_name("HOST")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void DeclareFlags(CLI::App& program, Flags& flags) {
  program.set_version_flag("--version", NES_VERSION);
  program.require_subcommand(0, 1)->fallthrough();
  program
      .add_option("-s,--server", flags.server,
                  std::string("The coordinator. Default: ") + kDefaultCoordinator)
      ->type_name("HOST:PORT");
  program
      .add_option("--credentials", flags.exposure.credentials,
                  "Use TLS, with a folder from `nebuli certs`. Default: $NES_CREDENTIALS")
      ->type_name("DIR");
  AddPluginFlag(program);
  DeclareRun(program, flags);
  DeclareDescribe(program, flags);
  AddScriptCommand(program, "submit", "Start a script's queries on the cluster", flags)
      .add_flag("--wait", flags.waits, "Return when they have ended; Ctrl-C stops them");
  AddScriptCommand(program, "explain", "Show each query's plans; needs no cluster without -s",
                   flags)
      .add_flag("--mlir", flags.with_mlir, "Also show the generated code");
  CLI::App& status = *program.add_subcommand("status", "Show all queries, or one in detail");
  status.add_option("NAME", flags.query, "The query")->type_name("");
  status.add_flag("--json", flags.as_json, "As JSON");
  AddQueryCommand(program, "tail", "Follow a running query's output", flags);
  AddQueryCommand(program, "stop", "End a query once what it has read is delivered", flags);
  program.add_subcommand("topology", "Show the workers")
      ->add_flag("--json", flags.as_json, "As JSON");
  DeclareMoves(program, flags);
  DeclareCertificates(program, flags.certificates);
  // Last, or the commands would inherit it.
  program.footer("Without a command it opens the shell: in this process, or with -s on a cluster.");
}

// With --http the script is optional, and the process stays, so that its queries can be looked at.
absl::Status Run(EmbeddedCluster& cluster, const Flags& flags) {
  // A data directory holds one script, which no request may add to.
  const bool is_resumable = !flags.workers.data_dir.empty();
  NES_ASSIGN_OR_RETURN(const auto web,
                       WebApi::Start(cluster.coordinator(), flags.web, flags.exposure,
                                     is_resumable ? Role::kReader : Role::kAdmin));
  if (web != nullptr) Tell("The dashboard is at " + web->url());
  if (web == nullptr || !flags.script.files.empty() || !flags.script.texts.empty()) {
    NES_ASSIGN_OR_RETURN(const proto::Script script, ReadScript(flags.script));
    NES_RETURN_IF_ERROR(RunScript(cluster.client(), script, flags.statistics_path, is_resumable));
    if (web == nullptr) return absl::OkStatus();
    if (!InterruptWatch::WasInterrupted())
      Tell("The script has ended. The dashboard stays until Ctrl-C.");
  }
  InterruptWatch::Await();
  return StopRunning(cluster.client());
}

absl::Status ExecuteEmbedded(const std::string& command, Flags flags) {
  if (!flags.server.empty()) {
    return InvalidInput("`run` uses no coordinator. Leave out -s, or use `submit --wait`.");
  }
  flags.workers.block_size = std::bit_floor(flags.workers.block_size);
  NES_ASSIGN_OR_RETURN(const auto cluster, EmbeddedCluster::Start(flags.workers));
  if (command == "describe") return DescribeFile(cluster->client(), flags.path, flags.options);
  if (command == "run") return Run(*cluster, flags);
  NES_ASSIGN_OR_RETURN(const proto::Script script, ReadScript(flags.script));
  return ExplainScript(cluster->client(), script, flags.with_mlir);
}

absl::Status ExecuteRemotely(const std::string& command, const Flags& flags) {
  NES_ASSIGN_OR_RETURN(const Address address,
                       Address::Parse(flags.server.empty() ? kDefaultCoordinator : flags.server));
  NES_ASSIGN_OR_RETURN(const auto network, MakeClientNetwork(flags.exposure.credentials));
  const Client client(*network, address);
  client.AwaitConnection();
  if (command == "status") return ShowStatus(client, flags.query, flags.as_json);
  if (command == "tail") return TailQuery(client, flags.query);
  if (command == "stop") return StopQuery(client, flags.query);
  if (command == "move") return MoveQuery(client, flags.query, flags.script.placement, flags.off);
  if (command == "drain") return DrainWorker(client, flags.worker, flags.undoes);
  if (command == "retire") return RetireWorker(client, flags.worker, flags.is_dry_run);
  if (command == "describe") return DescribeFile(client, flags.path, flags.options);
  if (command == "topology") return ShowTopology(client, flags.as_json);
  NES_ASSIGN_OR_RETURN(const proto::Script script, ReadScript(flags.script));
  if (command == "submit") return SubmitScript(client, script, flags.waits);
  return ExplainScript(client, script, flags.with_mlir);
}

absl::Status Execute(const CLI::App& program, const Flags& flags) {
  if (program.get_subcommands().empty()) return RunShell(flags.server, flags.exposure.credentials);
  InterruptWatch::Install();
  const std::string command = program.get_subcommands()[0]->get_name();
  if (command == "certs") return MakeCertificates(flags.certificates);
  const bool needs_no_cluster = command == "explain" || command == "describe";
  const bool is_embedded = command == "run" || (needs_no_cluster && flags.server.empty());
  return is_embedded ? ExecuteEmbedded(command, flags) : ExecuteRemotely(command, flags);
}

}  // namespace
}  // namespace nes

int main(int count, char** arguments) {
  nes::InitializeProcess(nes::Logging::kOff);
  CLI::App program("Runs NebulaStream queries, in this process or on a cluster.", "nebuli");
  nes::Flags flags;
  nes::DeclareFlags(program, flags);
  if (const auto exit_status = nes::ParseCommandLine(program, count, arguments))
    return *exit_status;
  return nes::ExitStatusFor(nes::Execute(program, flags));
}
