#pragma once

#include <string>
#include <vector>

#include "google/protobuf/struct.pb.h"

namespace nes::test {

// A parsed JSON document. Anything that is missing or malformed ends the test.
class Json {
 public:
  explicit Json(const std::string& text);

  Json operator[](const std::string& member) const;
  std::vector<Json> elements() const;
  const std::string& text() const;
  int64_t number() const;
  bool boolean() const;
  bool is_null() const { return value_.has_null_value(); }

 private:
  explicit Json(google::protobuf::Value value) : value_(std::move(value)) {}

  google::protobuf::Value value_;
};

}  // namespace nes::test
