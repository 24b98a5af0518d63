#pragma once

#include "gtest/gtest.h"

#include "nes-common/status.h"

#define ASSERT_OK(expression) ASSERT_EQ((expression), absl::OkStatus())

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSERT_OK_AND_ASSIGN(target, ...)         \
  auto NES_UNIQUE_NAME(__LINE__) = (__VA_ARGS__); \
  ASSERT_OK(NES_UNIQUE_NAME(__LINE__).status());  \
  target = *std::move(NES_UNIQUE_NAME(__LINE__))
// NOLINTEND(bugprone-macro-parentheses)
