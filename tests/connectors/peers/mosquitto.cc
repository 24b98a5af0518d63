#include "tests/connectors/peers/mosquitto.h"

#include "absl/strings/match.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"

namespace nes::test {

void Mosquitto::Start(const std::string& settings) {
  // Started by root, it would otherwise become a user who cannot read the folder.
  folder_.Write("mosquitto.conf",
                absl::Substitute("user root\nmax_queued_messages 0\nlistener $0 127.0.0.1\n$1\n",
                                 port(), settings));
  broker_ = std::make_unique<Process>(folder_.path(),
                                      Arguments{"/usr/sbin/mosquitto", "-c", "mosquitto.conf"});
  ASSERT_TRUE(
      Eventually([&] { return absl::StrContains(log(), " running") || broker_->has_ended(); }));
  ASSERT_FALSE(broker_->has_ended()) << log();
}

void Mosquitto::Publish(const std::string& topic, const std::string& lines,
                        const Arguments& flags) const {
  const Folder folder;
  folder.Write("lines", lines);
  Arguments command = {"sh", "-c",   R"(exec mosquitto_pub "$@" <lines)",
                       "sh", "-h",   "127.0.0.1",
                       "-p", port(), "-q",
                       "1",  "-l",   "-t",
                       topic};
  command.insert(command.end(), flags.begin(), flags.end());
  const Outcome published = RunToEnd(folder, command);
  EXPECT_EQ(published.status, 0) << published.errors;
}

// A first call leaves a session behind, in which messages wait for the second.
std::unique_ptr<Process> Mosquitto::Subscribe(const std::string& topic) const {
  Arguments command = {"mosquitto_sub", "-h", "127.0.0.1", "-p",  port(), "-q", "1", "-c", "-i",
                       "watcher",       "-v", "-t",        topic, "-E"};
  EXPECT_EQ(RunToEnd(folder_, command).status, 0);
  command.pop_back();
  return std::make_unique<Process>(folder_.path(), command);
}

}  // namespace nes::test
