#include "nebuli/output/text_table.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"

#include "nes-common/conversion/utf8.h"

namespace nes {

TextTable::TextTable(std::vector<Heading> headings)
    : headings_(std::move(headings)), widths_(headings_.size()) {}

std::string TextTable::Render(const std::vector<Row>& rows) {
  for (const Row& row : rows) Widen(row);
  std::string text;
  if (!std::exchange(has_begun_, true)) {
    Row line(headings_.size());
    std::ranges::transform(headings_, line.begin(), &Heading::title);
    Widen(line);
    AppendLine(line, text);
    std::ranges::transform(widths_, line.begin(),
                           [](size_t width) { return std::string(width, '-'); });
    AppendLine(line, text);
  }
  for (const Row& row : rows) AppendLine(row, text);
  return text;
}

void TextTable::Widen(const Row& row) {
  for (size_t index = 0; index < row.size(); ++index) {
    widths_[index] = std::max(widths_[index], CountCharacters(Printable(row[index])));
  }
}

void TextTable::AppendLine(const Row& row, std::string& text) const {
  std::string line;
  for (size_t index = 0; index < row.size(); ++index) {
    const std::string cell = Printable(row[index]);
    const std::string padding(widths_[index] - CountCharacters(cell), ' ');
    line += headings_[index].aligns_right ? padding + cell : cell + padding;
    line += "  ";
  }
  absl::StripTrailingAsciiWhitespace(&line);
  text += line + "\n";
}

}  // namespace nes
