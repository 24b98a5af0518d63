#include "nebuli/output/answers.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

#include "nebuli/output/text_table.h"
#include "nes-coordinator/api/json_forms.h"

namespace nes {
namespace {

using Cell = proto::Listing::Cell;
using Row = proto::Listing::Row;

std::string TextOf(const Cell& cell) {
  return cell.has_number() ? absl::StrCat(cell.number()) : cell.text();
}

std::string ToTable(const proto::Listing& listing) {
  std::vector<TextTable::Heading> headings;
  for (const std::string& column : listing.columns()) headings.push_back({.title = column});
  std::vector<TextTable::Row> rows;
  for (const Row& row : listing.rows()) {
    TextTable::Row& texts = rows.emplace_back(headings.size());
    for (int index = 0; index < std::min(row.cells_size(), listing.columns_size()); ++index) {
      texts[index] = TextOf(row.cells(index));
      if (row.cells(index).has_number()) headings[index].aligns_right = true;
    }
  }
  return TextTable(headings).Render(rows);
}

void AppendCsv(std::string* csv, const Cell& cell) {
  const std::string text = TextOf(cell);
  if (text.find_first_of(",\"\r\n") == std::string::npos) {
    *csv += text;
  } else {
    absl::StrAppend(csv, "\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
  }
}

std::string ToCsv(const proto::Listing& listing) {
  std::string csv = absl::StrJoin(listing.columns(), ",") + "\n";
  for (const Row& row : listing.rows()) csv += absl::StrJoin(row.cells(), ",", AppendCsv) + "\n";
  return csv;
}

}  // namespace

std::string RenderAnswer(const proto::Answer& answer, bool is_terminal) {
  if (!answer.has_listing()) return answer.explanation();
  if (answer.format() == proto::Answer::JSON) return ToJson(answer.listing()) + "\n";
  const bool is_table = is_terminal || answer.format() == proto::Answer::TEXT;
  return is_table ? ToTable(answer.listing()) : ToCsv(answer.listing());
}

}  // namespace nes
