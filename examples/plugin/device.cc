// A pump on 127.0.0.1 that speaks Modbus TCP. Its registers are its pressure, which rises with each
// reading, a mode with its bytes swapped, and a status word.
#include <modbus.h>

#include <array>
#include <cstdint>
#include <iostream>

int main(int count, char** arguments) {
  const char* const port = count > 1 ? arguments[1] : "1502";
  modbus_t* const device = modbus_new_tcp_pi("127.0.0.1", port);
  int listener = modbus_tcp_pi_listen(device, 1);
  if (listener < 0) {
    std::cerr << "Cannot listen on port " << port << ". Give another.\n";
    return 1;
  }

  modbus_mapping_t* const memory = modbus_mapping_new(0, 0, 3, 0);
  memory->tab_registers[1] = 0x0200;
  memory->tab_registers[2] = 0b1001;
  std::array<uint8_t, MODBUS_TCP_MAX_ADU_LENGTH> request{};
  while (modbus_tcp_pi_accept(device, &listener) >= 0) {
    for (int size = 0; (size = modbus_receive(device, request.data())) > 0;) {
      ++memory->tab_registers[0];
      modbus_reply(device, request.data(), size, memory);
    }
    modbus_close(device);
  }
  return 1;
}
