// How one column spells its values, as far as a single value may not tell.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "nes-common/data/schema.h"
#include "nes-common/options.h"
#include "nes-connectors/text/values/local_time.h"

namespace nes {

// What is left open must be plain from each value.
struct Spelling {
  std::optional<char> decimal_mark;
  bool trusts_point = true;  // Without a mark, 1.250 is one and a quarter all the same.
  bool doubts_point_among_integers = false;  // But not in a column that also has 980.
  std::optional<DateOrder> date_order;
};

// Collects what the values in a sample say. A column whose own values leave something open takes it
// from the other columns, if they agree.
class SpellingSurvey {
 public:
  explicit SpellingSurvey(const Schema& schema);

  // Whether further values of that column would be of use.
  bool IsOpen(size_t column) const;
  void Add(size_t column, absl::string_view value);

  // `usual` has what no value settles.
  std::vector<Spelling> Conclude(const Spelling& usual) const;

  // The findings, each as the option that would say the same. Those that `options` give are left
  // out.
  std::vector<std::string> Describe(const Spelling& usual, const Options& options) const;

 private:
  struct Tally {
    Column column;
    size_t points = 0;
    size_t commas = 0;
    bool has_integers = false;
    std::array<size_t, kDateOrders.size()> misfits{};  // Dates that are invalid in each order.
    size_t plain_times = 0;                            // That mean the same in all.
    std::string example;                               // Of a time that is not ISO 8601.

    std::optional<char> mark() const;
    std::optional<DateOrder> order() const;
  };

  std::vector<Tally> tallies_;
};

}  // namespace nes
