// Identifiers with types of their own, so that swapping two fails to compile.
#pragma once

#include <cstdint>

namespace nes {

// Unique within one coordinator. Unlike a query's name, it is never reused.
enum class QueryId : uint64_t {};

// Stages have channels of their own, so they take their ids from the upper half of that range.
inline constexpr QueryId kFirstStageId{uint64_t{1} << 63};

// Unique within one generation of a query.
enum class ChannelId : uint32_t {};

// A random number other than 0, to tell things apart whose makers know nothing of each other.
uint64_t MakeUniqueNumber();

}  // namespace nes
