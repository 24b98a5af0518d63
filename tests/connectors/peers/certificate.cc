#include "tests/connectors/peers/certificate.h"

#include "gtest/gtest.h"

#include "tests/support/process.h"

namespace nes::test {

Certificate::Certificate() {
  const Outcome made =
      RunToEnd(folder_, {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                         "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=127.0.0.1", "-addext",
                         "subjectAltName=IP:127.0.0.1", "-keyout", key_file(), "-out", file()});
  EXPECT_EQ(made.status, 0) << made.errors;
}

}  // namespace nes::test
