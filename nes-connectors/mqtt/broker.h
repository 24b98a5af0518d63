#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-connectors/mqtt/libmosquitto.h"
#include "nes-connectors/network/server_uri.h"
#include "nes-connectors/network/tls_files.h"
#include "nes-runtime/connector_context.h"

namespace nes {

using MosquittoHandle = std::shared_ptr<mosquitto>;

// A broker, and how one client presents itself there.
struct Broker {
  Options options;
  FileRoot files;
  ServerUri uri;
  TlsFiles tls;
  std::string client_id;
  bool speaks_version_5 = true;
  // For how long the broker keeps the session. With 0 it begins afresh.
  uint32_t session_seconds = 0;

  // Those of the source and the sink alike.
  static std::vector<OptionDeclaration> Declare();

  // Unless the options give the client's id, it is made of `unique_number`.
  static absl::StatusOr<Broker> Find(const Options& options, uint64_t unique_number,
                                     const FileRoot& files);

  // Blocks until the socket is connected. The handle then neither reads nor writes until it is told
  // to, and has CONNECT waiting to be written. `owner` is what its callbacks get.
  absl::StatusOr<MosquittoHandle> Connect(void* owner) const;

  // Has the broker forget the session, if that can be done within a moment. Blocks.
  void EndSession() const;
};

// For what a call has just returned.
std::string DescribeMosquittoError(int code);

}  // namespace nes
