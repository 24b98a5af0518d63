// Measures for people to read, to three digits.
#pragma once

#include <string>

namespace nes {

// 980 B, 12.5 MB
std::string DescribeBytes(double bytes);

// 40 ns, 1.5 ms, 120 s
std::string DescribeSeconds(double seconds);

// 0.25, 1230, 25000
std::string DescribeRate(double rate);

}  // namespace nes
