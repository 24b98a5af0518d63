// The messages of client.proto as REST and `nebuli --json` give them. Protobuf's own JSON would put
// counts in quotes and text in Base64.
#pragma once

#include <string>

#include "grpc/client.pb.h"

namespace nes {

std::string ToJson(const proto::QueryStatus& query);
std::string ToJson(const proto::StatusReply& status);
std::string ToJson(const proto::Topology& topology);
std::string ToJson(const proto::Listing& listing);  // An array with an object for each row.
std::string ToJson(const proto::Submission& submission);

}  // namespace nes
