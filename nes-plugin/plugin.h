// All that a plugin includes. It registers what it adds just as the built-in parts do, and names
// itself once with NES_PLUGIN. docs/plugins.md tells how to build it.
#pragma once

#include "nes-common/status.h"
#include "nes-common/version.h"
#include "nes-connectors/live/inbox.h"
#include "nes-connectors/live/polled_input.h"
#include "nes-connectors/live/waiting.h"
#include "nes-connectors/messages/message_encoder.h"
#include "nes-connectors/network/secret.h"
#include "nes-functions/aggregate_function.h"
#include "nes-functions/native/native_function.h"
#include "nes-functions/scalar_function.h"
#include "nes-optimizer/rule.h"
#include "nes-runtime/dataflow/row_operator.h"
#include "nes-runtime/input/format/convert_fields.h"
#include "nes-runtime/input/format/input_format.h"
#include "nes-runtime/input/source.h"
#include "nes-runtime/message.h"
#include "nes-runtime/output/output_format.h"
#include "nes-runtime/output/sink.h"

// Both are string literals without a bar. A query that uses the plugin runs only on workers that
// have the same version of it.
#define NES_PLUGIN(name, version)                                 \
  extern "C" [[gnu::used, gnu::retain]] const char kNesPlugin[] = \
      NES_PLUGIN_MARK "|" NES_VERSION "|" name "|" version
