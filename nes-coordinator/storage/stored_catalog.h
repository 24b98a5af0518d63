#pragma once

#include "absl/status/statusor.h"

#include "grpc/stored.pb.h"
#include "nes-sql/catalog.h"

namespace nes {

proto::StoredCatalog ToProto(const Catalog& catalog);
absl::StatusOr<Catalog> FromProto(const proto::StoredCatalog& stored);

}  // namespace nes
