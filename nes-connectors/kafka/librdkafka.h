#pragma once

#include <librdkafka/rdkafka.h>

#include "nes-common/program/shared_library.h"

namespace nes {

struct Librdkafka : SharedLibrary {
  Librdkafka() : SharedLibrary("librdkafka.so.1", "librdkafka1") {}

  static const Librdkafka& Get() {
    static const auto& library = *new Librdkafka();
    return library;
  }

  NES_IMPORT(rd_kafka_conf_destroy);
  NES_IMPORT(rd_kafka_conf_new);
  NES_IMPORT(rd_kafka_conf_set);
  NES_IMPORT(rd_kafka_conf_set_dr_msg_cb);
  NES_IMPORT(rd_kafka_conf_set_error_cb);
  NES_IMPORT(rd_kafka_conf_set_opaque);
  NES_IMPORT(rd_kafka_conf_set_stats_cb);
  NES_IMPORT(rd_kafka_consume_queue);
  NES_IMPORT(rd_kafka_consume_start_queue);
  NES_IMPORT(rd_kafka_consume_stop);
  NES_IMPORT(rd_kafka_destroy);
  NES_IMPORT(rd_kafka_err2str);
  NES_IMPORT(rd_kafka_flush);
  NES_IMPORT(rd_kafka_last_error);
  NES_IMPORT(rd_kafka_message_destroy);
  NES_IMPORT(rd_kafka_message_timestamp);
  NES_IMPORT(rd_kafka_metadata);
  NES_IMPORT(rd_kafka_metadata_destroy);
  NES_IMPORT(rd_kafka_new);
  NES_IMPORT(rd_kafka_poll);
  NES_IMPORT(rd_kafka_produce);
  NES_IMPORT(rd_kafka_purge);
  NES_IMPORT(rd_kafka_queue_cb_event_enable);
  NES_IMPORT(rd_kafka_queue_destroy);
  NES_IMPORT(rd_kafka_queue_new);
  NES_IMPORT(rd_kafka_topic_destroy);
  NES_IMPORT(rd_kafka_topic_new);
};

}  // namespace nes
