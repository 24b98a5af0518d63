#pragma once

#include <mosquitto.h>
#include <mqtt_protocol.h>

#include "nes-common/program/shared_library.h"

namespace nes {

struct Libmosquitto : SharedLibrary {
  Libmosquitto() : SharedLibrary("libmosquitto.so.1", "libmosquitto1") {
    if (status().ok()) mosquitto_lib_init();
  }

  static const Libmosquitto& Get() {
    static const auto& library = *new Libmosquitto();
    return library;
  }

  NES_IMPORT(mosquitto_connack_string);
  NES_IMPORT(mosquitto_connect_bind_v5);
  NES_IMPORT(mosquitto_connect_v5_callback_set);
  NES_IMPORT(mosquitto_destroy);
  NES_IMPORT(mosquitto_disconnect);
  NES_IMPORT(mosquitto_int_option);
  NES_IMPORT(mosquitto_lib_init);
  NES_IMPORT(mosquitto_log_callback_set);
  NES_IMPORT(mosquitto_loop);
  NES_IMPORT(mosquitto_loop_misc);
  NES_IMPORT(mosquitto_loop_read);
  NES_IMPORT(mosquitto_loop_write);
  NES_IMPORT(mosquitto_message_callback_set);
  NES_IMPORT(mosquitto_new);
  NES_IMPORT(mosquitto_property_add_int16);
  NES_IMPORT(mosquitto_property_add_int32);
  NES_IMPORT(mosquitto_property_free_all);
  NES_IMPORT(mosquitto_publish);
  NES_IMPORT(mosquitto_publish_v5_callback_set);
  NES_IMPORT(mosquitto_reason_string);
  NES_IMPORT(mosquitto_socket);
  NES_IMPORT(mosquitto_ssl_get);
  NES_IMPORT(mosquitto_strerror);
  NES_IMPORT(mosquitto_subscribe);
  NES_IMPORT(mosquitto_subscribe_callback_set);
  NES_IMPORT(mosquitto_threaded_set);
  NES_IMPORT(mosquitto_tls_set);
  NES_IMPORT(mosquitto_username_pw_set);
  NES_IMPORT(mosquitto_want_write);
};

}  // namespace nes
