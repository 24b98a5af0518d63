// HTTP requests and responses, apart from the wire.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace nes {

struct HttpRequest {
  std::string method;                             // GET also stands for HEAD.
  std::vector<std::string> path;                  // Its segments, decoded.
  std::map<std::string, std::string> parameters;  // Decoded.
  std::map<std::string, std::string> headers;     // Names in lower case. Repeats are joined.

  // Sets the path and the parameters.
  absl::Status ReadTarget(absl::string_view target);

  // Empty if there is none.
  std::string Header(const std::string& name) const;
};

struct HttpResponse {
  unsigned status = 200;
  std::string content_type;
  std::string body;

  static HttpResponse Json(std::string json);

  // JSON, with the position if it is a mistake in a script. Without `status`, that goes by the
  // code.
  static HttpResponse Error(const absl::Status& error, unsigned status = 0);
};

}  // namespace nes
