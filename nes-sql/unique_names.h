#pragma once

#include <set>
#include <string>

#include "absl/strings/str_cat.h"

#include "nes-common/name.h"

namespace nes::sql {

// Tells apart the columns of one row that have the same name: ts, ts_1, ts_2.
class UniqueNames {
 public:
  Name Claim(const Name& wanted) {
    Name name = wanted;
    for (int number = 1; !taken_.insert(name.Folded()).second; ++number) {
      name.spelling = absl::StrCat(wanted.spelling, "_", number);
    }
    return name;
  }

 private:
  std::set<std::string> taken_;
};

}  // namespace nes::sql
