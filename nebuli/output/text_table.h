#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace nes {

// Aligns rows of text for a terminal. Rows may come in instalments: a column that has to grow does
// so from there on.
class TextTable {
 public:
  struct Heading {
    std::string title;
    bool aligns_right = false;
  };

  using Row = std::vector<std::string>;

  explicit TextTable(std::vector<Heading> headings);

  // The first call also renders the headings.
  std::string Render(const std::vector<Row>& rows);

 private:
  void Widen(const Row& row);
  void AppendLine(const Row& row, std::string& text) const;

  std::vector<Heading> headings_;
  std::vector<size_t> widths_;
  bool has_begun_ = false;
};

}  // namespace nes
