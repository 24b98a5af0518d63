#pragma once

#include <string>

#include "tests/support/folder.h"

namespace nes::test {

// A self-signed certificate for 127.0.0.1, and its key.
class Certificate {
 public:
  Certificate();

  std::string file() const { return folder_.path() / "certificate.pem"; }
  std::string key_file() const { return folder_.path() / "key.pem"; }

 private:
  Folder folder_;
};

}  // namespace nes::test
