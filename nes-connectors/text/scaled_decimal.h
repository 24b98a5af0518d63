#pragma once

#include "nes-common/conversion/scaled_decimal.h"  // IWYU pragma: export
