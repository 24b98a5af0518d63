#include "nes-coordinator/http/message.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

#include "nes-common/json/compose.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-sql/location.h"

namespace nes {
namespace {

// A plus stays one, since tokens may have it and no parameter has blanks.
absl::StatusOr<std::string> Decode(absl::string_view text) {
  std::string decoded;
  for (size_t index = 0; index < text.size(); ++index) {
    if (text[index] != '%') {
      decoded += text[index];
      continue;
    }
    const absl::string_view digits = text.substr(index + 1, 2);
    if (digits.size() < 2 || !absl::ascii_isxdigit(digits[0]) || !absl::ascii_isxdigit(digits[1]) ||
        digits == "00")
      return InvalidInput("The URL has a %% that stands for no character. Write the sign as %%25.");
    decoded += absl::HexStringToBytes(digits);
    index += 2;
  }
  return decoded;
}

unsigned HttpStatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kOutOfRange:
    case absl::StatusCode::kUnimplemented:
    case absl::StatusCode::kCancelled:
      return 400;
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kAborted:
    case absl::StatusCode::kResourceExhausted:
      return 409;
    case absl::StatusCode::kUnavailable:
      return 503;
    case absl::StatusCode::kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

std::string PositionOf(const sql::Mark& mark) {
  return json::Object({{"line", json::Count(mark.line)},
                       {"column", json::Count(mark.column)},
                       {"length", json::Count(mark.length)}});
}

}  // namespace

absl::Status HttpRequest::ReadTarget(absl::string_view target) {
  if (!absl::StartsWith(target, "/"))
    return InvalidInput("The path must begin with /. This is no proxy.");
  using Pair = std::pair<absl::string_view, absl::string_view>;
  const Pair parts = absl::StrSplit(target, absl::MaxSplits('?', 1));
  for (const absl::string_view segment : absl::StrSplit(parts.first, '/', absl::SkipEmpty())) {
    NES_ASSIGN_OR_RETURN(path.emplace_back(), Decode(segment));
  }
  for (const absl::string_view item : absl::StrSplit(parts.second, '&', absl::SkipEmpty())) {
    const Pair given = absl::StrSplit(item, absl::MaxSplits('=', 1));
    NES_ASSIGN_OR_RETURN(const std::string name, Decode(given.first));
    if (parameters.contains(name))
      return InvalidInput("The parameter %s is given twice. Remove one.", Excerpt(name));
    NES_ASSIGN_OR_RETURN(parameters[name], Decode(given.second));
  }
  return absl::OkStatus();
}

std::string HttpRequest::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

HttpResponse HttpResponse::Json(std::string json) {
  return {.content_type = "application/json", .body = std::move(json) + "\n"};
}

HttpResponse HttpResponse::Error(const absl::Status& error, unsigned status) {
  const std::optional<sql::Mark> mark = sql::MarkOf(error);
  const std::string details =
      json::Object({{"code", json::String(absl::StatusCodeToString(error.code()))},
                    {"message", json::String(mark ? mark->message : error.message())},
                    {"position", mark ? PositionOf(*mark) : json::kNull},
                    {"report", json::String(error.message())}});
  HttpResponse response = Json(json::Object({{"error", details}}));
  response.status = status != 0 ? status : HttpStatusOf(error.code());
  return response;
}

}  // namespace nes
