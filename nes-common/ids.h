// Identifiers with types of their own, so that swapping two fails to compile.
#pragma once

#include <cstdint>

namespace nes {

// Unique within one coordinator. Unlike a query's name, it is never reused.
enum class QueryId : uint64_t {};

// Unique within one query.
enum class ChannelId : uint32_t {};

}  // namespace nes
