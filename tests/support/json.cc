#include "tests/support/json.h"

#include "google/protobuf/util/json_util.h"

#include "nes-common/status.h"

namespace nes::test {

Json::Json(const std::string& text) {
  NES_CHECK(google::protobuf::util::JsonStringToMessage(text, &value_).ok());
}

Json Json::operator[](const std::string& member) const {
  NES_CHECK(value_.struct_value().fields().contains(member));
  return Json(value_.struct_value().fields().at(member));
}

std::vector<Json> Json::elements() const {
  NES_CHECK(value_.has_list_value());
  std::vector<Json> elements;
  for (const auto& element : value_.list_value().values()) elements.push_back(Json(element));
  return elements;
}

const std::string& Json::text() const {
  NES_CHECK(value_.has_string_value());
  return value_.string_value();
}

int64_t Json::number() const {
  NES_CHECK(value_.has_number_value());
  return static_cast<int64_t>(value_.number_value());
}

bool Json::boolean() const {
  NES_CHECK(value_.has_bool_value());
  return value_.bool_value();
}

}  // namespace nes::test
