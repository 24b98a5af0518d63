// A source: it polls a device's holding registers, and delivers them as bytes, high ones first.
#include <modbus.h>

#include <cerrno>

#include "absl/strings/str_cat.h"

#include "nes-plugin/plugin.h"

NES_PLUGIN("modbus", "1.0");

namespace nes {
namespace {

absl::StatusOr<std::string> ReadRegisters(const Options& options) {
  const std::unique_ptr<modbus_t, void (*)(modbus_t*)> device(
      modbus_new_tcp_pi(options.GetText("device").c_str(), options.GetText("port").c_str()),
      modbus_free);
  if (device == nullptr ||
      modbus_set_slave(device.get(), static_cast<int>(options.GetInteger("unit"))) != 0 ||
      modbus_connect(device.get()) != 0)
    return absl::UnavailableError(modbus_strerror(errno));

  std::vector<uint16_t> registers(options.GetInteger("count"));
  const int count =
      modbus_read_registers(device.get(), static_cast<int>(options.GetInteger("first")),
                            static_cast<int>(registers.size()), registers.data());
  const int error = errno;
  modbus_close(device.get());
  if (count < 0) return absl::UnavailableError(modbus_strerror(error));

  std::string bytes;
  for (const uint16_t value : registers)
    bytes += {static_cast<char>(value >> 8), static_cast<char>(value)};
  return bytes;
}

absl::StatusOr<std::unique_ptr<Source>> Open(const Options& options,
                                             const ConnectorContext& context) {
  // libmodbus blocks, which the threads of the I/O pool must not.
  const auto sample = [options, &io = context.io](const auto& on_taken) {
    io.RunBlocking([options, on_taken] { on_taken(ReadRegisters(options)); });
  };
  return MakeLiveSource(
      absl::StrCat("modbus://", options.GetText("device"), ":", options.GetText("port")),
      Poll(sample, options.GetDuration(kPollInterval), context.io), context);
}

std::vector<OptionDeclaration> ListOptions() {
  using enum OptionKind;
  OptionDeclaration interval = PollIntervalOption("How often to read.");
  interval.default_value = "1 SEC";
  return {{.name = "device", .required = true, .summary = "The device's name or address."},
          {.name = "port", .kind = kInteger, .least = 1, .most = 65535, .default_value = "502"},
          {.name = "unit", .kind = kInteger, .most = 247, .default_value = "1"},
          {.name = "first", .kind = kInteger, .most = 65535, .default_value = "0"},
          {.name = "count",
           .kind = kInteger,
           .least = 1,
           .most = MODBUS_MAX_READ_REGISTERS,
           .required = true,
           .summary = "How many registers to read."},
          interval};
}

const SourceRegistration kModbus({.name = "Modbus",
                                  .summary = "Polls the holding registers of a Modbus TCP device.",
                                  .options = ListOptions(),
                                  .is_always_live = true,
                                  .fixed_options = {{"format", "Registers"}}},
                                 Open);

}  // namespace
}  // namespace nes
