#include "nes-common/suggestion.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

#include "nes-common/conversion/utf8.h"

namespace nes {
namespace {

constexpr size_t kMostListed = 24;
constexpr size_t kLongestCompared = 64;
constexpr size_t kLongestExcerpt = 60;

// Insertions, deletions, substitutions and swaps of neighbours each count as one edit.
size_t EditDistance(absl::string_view left, absl::string_view right) {
  std::vector<size_t> before_previous(right.size() + 1);
  std::vector<size_t> previous(right.size() + 1);
  std::vector<size_t> current(right.size() + 1);
  std::iota(previous.begin(), previous.end(), 0);
  for (size_t i = 1; i <= left.size(); ++i) {
    current[0] = i;
    for (size_t j = 1; j <= right.size(); ++j) {
      const size_t substitution = previous[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1);
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, substitution});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
        current[j] = std::min(current[j], before_previous[j - 2] + 1);
      }
    }
    before_previous.swap(previous);
    previous.swap(current);
  }
  return previous.back();
}

}  // namespace

std::optional<std::string> ClosestMatch(absl::string_view typed,
                                        absl::Span<const std::string> candidates) {
  const std::string wanted = absl::AsciiStrToLower(typed.substr(0, kLongestCompared));
  const size_t tolerance = std::clamp<size_t>(wanted.size() / 3, 1, 3);
  std::optional<std::string> best;
  size_t best_distance = tolerance + 1;
  for (const std::string& candidate : candidates) {
    const std::string offered = absl::AsciiStrToLower(candidate.substr(0, kLongestCompared));
    size_t distance = EditDistance(wanted, offered);
    if (distance >= std::max(wanted.size(), offered.size())) continue;
    if (wanted.size() >= 4 && absl::StrContains(offered, wanted)) {
      distance = std::min(distance, tolerance);
    }
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string Suggest(absl::string_view typed, absl::Span<const std::string> candidates) {
  if (candidates.empty()) return "";
  if (const std::optional<std::string> match = ClosestMatch(typed, candidates)) {
    return absl::StrCat(" Did you mean `", *match, "`?");
  }
  return absl::StrCat(" Choose from: ", absl::StrJoin(candidates.subspan(0, kMostListed), ", "),
                      candidates.size() > kMostListed ? " and more." : ".");
}

std::string Excerpt(absl::string_view text) {
  return absl::StrCat("'", Printable(text.substr(0, kLongestExcerpt)),
                      text.size() > kLongestExcerpt ? "...'" : "'");
}

std::string CountOf(uint64_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace nes
