#pragma once

#include <vector>

#include "nes-common/file/file_root.h"
#include "nes-common/options.h"
#include "nes-connectors/database/database.h"

namespace nes {

std::vector<OptionDeclaration> OdbcOptions();

// Checks what can be without connecting. A call to a driver cannot be interrupted, but gives up
// after half a minute if the driver heeds that.
absl::StatusOr<DatabaseOpener> OpenerForOdbc(const Options& options, const FileRoot& files);

}  // namespace nes
