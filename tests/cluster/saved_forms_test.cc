// One set of readings, saved in the ways that people and devices do, gives the same rows.
#include <array>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"

#include "tests/support/process.h"

namespace nes::test {
namespace {

using Replacements = std::vector<std::pair<std::string, std::string>>;

constexpr const char* kRows =
    "ts,sensor_id,place,kwh,pulses,ok\n"
    "2026-12-24T06:00:00Z,007,Kühlhaus,12.5,1250,true\n"
    "2026-12-25T18:30:15Z,012,\"dock, \"\"B\"\"\nside\",1250.75,,false\n"
    "2027-01-02T00:00:00Z,100,,-0.25,3,true\n";

// With ¦ for the delimiter and ¶ for the end of a line, so that those within quotes stay.
constexpr const char* kCsv =
    "ts¦sensor_id¦place¦kwh¦pulses¦ok¶"
    "2026-12-24T06:00:00Z¦007¦Kühlhaus¦12.5¦1250¦true¶"
    "2026-12-25T18:30:15Z¦012¦\"dock, \"\"B\"\"\nside\"¦1250.75¦¦false¶"
    "2027-01-02T00:00:00Z¦100¦¦-0.25¦3¦true¶";

constexpr const char* kJson =
    R"({"ts":"2026-12-24T06:00:00Z","sensor_id":"007","place":"Kühlhaus","kwh":12.5,"pulses":1250,"ok":true}¶)"
    R"({"ts":"2026-12-25T18:30:15Z","sensor_id":"012","place":"dock, \"B\"\nside","kwh":1250.75,"pulses":null,"ok":false}¶)"
    R"({"ts":"2027-01-02T00:00:00Z","sensor_id":"100","kwh":-0.25,"pulses":3,"ok":true}¶)";

struct Form {
  std::string name;
  std::string content;
  std::string command = "cat";  // Filters the content, as in `iconv`.
  bool is_inferable = true;
};

void PrintTo(const Form& form, std::ostream* stream) { *stream << form.name; }

std::string Edit(const std::string& text, const Replacements& replacements) {
  return absl::StrReplaceAll(absl::StrReplaceAll(text, replacements), {{"¦", ","}, {"¶", "\n"}});
}

Replacements Times(const std::array<const char*, 3>& times) {
  return {{"2026-12-24T06:00:00Z", times[0]},
          {"2026-12-25T18:30:15Z", times[1]},
          {"2027-01-02T00:00:00Z", times[2]}};
}

std::vector<Form> CsvLayouts() {
  const std::string header = "ts¦sensor_id¦place¦kwh¦pulses¦ok¶";
  const std::string csv = kCsv;
  return {
      {"clean", Edit(csv, {})},
      {"semicolons", Edit(csv, {{"¦", ";"}})},
      {"tabs", Edit(csv, {{"¦", "\t"}})},
      {"bars", Edit(csv, {{"¦", "|"}})},
      {"blanks_after_commas", Edit(csv, {{"¦", ", "}})},
      {"crlf", Edit(csv, {{"¶", "\r\n"}})},
      {"cr", Edit(csv, {{"¶", "\r"}})},
      {"no_final_newline", Edit(csv, {{"3¦true¶", "3¦true"}})},
      {"no_header", Edit(csv, {{header, ""}}), "cat", false},
      {"spaced_header", Edit(csv, {{header, " TS ¦ Sensor ID¦Place¦kWh ¦Pulses¦OK¶"}})},
      {"units_in_header", Edit(csv, {{"kwh", "kWh (net)"}}), "cat", false},
      {"commented_header", Edit("# " + csv, {})},
      {"titles", Edit("Meter export, hall 3¶¶From: 24.12.2026¶" + csv, {})},
      {"padded_titles", Edit("Meter export¦¦¦¦¦¶¦¦¦¦¦¶" + csv + "¦¦¦¦¦¶", {})},
      {"separator_hint", Edit("sep=;¶" + csv, {{"¦", ";"}})},
      {"comments", Edit("# logger 2, \"v1¶" + csv + "#end¶", {{"false¶", "false¶# a,b,c,d,e,f¶"}})},
      {"empty_lines", Edit("¶" + csv + "¶ ¶", {{"false¶", "false¶¶"}})},
      {"repeated_header", Edit(csv, {{"false¶", "false¶" + header}})},
      {"trailing_delimiters", Edit(csv, {{"¶", "¦¶"}})},
      {"trailing_delimiters_in_rows", Edit(csv, {{"e¶", "e¦¶"}})},
      {"other_order", Edit("ok¦extra¦pulses¦kwh¦place¦sensor_id¦ts¶true¦x¦1250¦12."
                           "5¦Kühlhaus¦007¦2026-12-24T06:00:00Z¶"
                           "false¦y¦¦1250.75¦\"dock, \"\"B\"\"\nside\"¦012¦2026-12-25T18:30:15Z¶"
                           "true¦z¦3¦-0.25¦¦100¦2027-01-02T00:00:00Z¶",
                           {})},
  };
}

std::vector<Form> CsvValues() {
  const Replacements german = {
      {"¦", ";"}, {"12.5", "12,5"}, {"1250.75", "1.250,75"}, {"1250", "1.250"}, {"0.25", "0,25"}};
  return {
      {"decimal_commas", Edit(kCsv, german)},
      {"quoted_decimal_commas",
       Edit(kCsv, {{"12.5", "\"12,5\""}, {"1250.75", "\"1250,75\""}, {"-0.25", "\"-0,25\""}})},
      {"thousands", Edit(kCsv, {{"1250.75", "\"1,250.75\""}, {"1250", "\"1,250\""}})},
      {"spaced_thousands",
       Edit(kCsv, {{"1250.75", "1\u00A0250.75"}, {"1250", "1'250"}, {"-0.25", "\u22120.25"}})},
      {"quoted_values",
       Edit(kCsv,
            {{"007", "\"007\""}, {"12.5", "\"12.5\""}, {"true", "\"true\""}, {"¦3", "¦ 3 "}})},
      {"null", Edit(kCsv, {{"¦¦false", "¦NULL¦false"}})},
      {"not_available", Edit(kCsv, {{"¦¦false", "¦#N/A¦false"}})},
      {"dash", Edit(kCsv, {{"¦¦false", "¦-¦false"}})},
      {"yes_no", Edit(kCsv, {{"true", "Yes"}, {"false", "NO"}})},
      {"t_f", Edit(kCsv, {{"true", "T"}, {"false", "F"}})},
      {"on_off", Edit(kCsv, {{"true", "on"}, {"false", "0"}}), "cat", false},
  };
}

std::vector<Form> JsonLayouts() {
  const Replacements pretty = {{"{", "{\n  "}, {",\"", ",\n  \""}, {"}", "\n}"}};
  const std::string array = absl::StrReplaceAll(absl::StrCat("[", kJson, "]"), {{"¶{", ",¶{"}});
  return {
      {"clean", Edit(kJson, {})},
      {"crlf", Edit(kJson, {{"¶", "\r\n"}})},
      {"cr", Edit(kJson, {{"¶", "\r"}})},
      {"array", Edit(array, {})},
      {"array_on_one_line", Edit(array, {{"¶", ""}})},
      {"pretty", Edit(kJson, pretty)},
      {"pretty_array", Edit(array, pretty)},
      {"run_together", Edit(kJson, {{"¶", ""}})},
      {"other_case",
       Edit(kJson, {{R"("kwh":12)", R"("kWh":12)"}, {R"("pulses":3)", R"("PULSES":"3")"}})},
  };
}

// These apply to both formats.
std::vector<Form> EncodingsAndTimes(const std::string& clean) {
  const auto quoted = [&](const char* time) {
    return clean == kCsv ? absl::StrCat("\"", time, "\"") : time;
  };
  return {
      {"byte_order_mark", Edit("\uFEFF" + clean, {})},
      {"utf16", Edit("\uFEFF" + clean, {{"¶", "\r\n"}}), "iconv -f utf-8 -t utf-16le"},
      {"utf16_big_endian_unmarked", Edit(clean, {}), "iconv -f utf-8 -t utf-16be"},
      {"windows_1252", Edit(clean, {}), "iconv -f utf-8 -t windows-1252"},
      {"gzip", Edit(clean, {}), "gzip"},
      {"no_zone", Edit(clean, Times({"2026-12-24 06:00", "2026/12/25 18:30:15", "2027-01-02"}))},
      {"offsets", Edit(clean, Times({"2026-12-24T07:00:00+01:00", "2026-12-25 13:30:15.000 -0500",
                                     "20270102T000000Z"}))},
      {"dotted_dates",
       Edit(clean, Times({"24.12.2026 06:00", "25.12.2026 18:30:15", "02.01.2027 00:00"}))},
      {"day_first",
       Edit(clean, Times({"24/12/2026 06:00", "25/12/2026 18:30:15", "02/01/2027 00:00"}))},
      {"month_first",
       Edit(clean, Times({"12/24/26 6:00 AM", "12/25/26 6:30:15 PM", "1/2/27 12:00 AM"}))},
      {"month_names",
       Edit(clean, Times({"24-Dec-2026 06:00", quoted("Fri, 25 Dec 2026 18:30:15 GMT").c_str(),
                          "January 2 2027"}))},
      {"epoch_seconds", Edit(clean, Times({"1798092000", "1798223415.0", "1798848000"})), "cat",
       false},
      {"epoch_nanoseconds",
       Edit(clean, Times({"1798092000000000000", "1798223415000000000", "1798848000000000000"})),
       "cat", false},
  };
}

std::vector<Form> AllForms() {
  std::vector<Form> all;
  const auto add = [&](const char* format, const std::vector<Form>& forms) {
    for (const Form& form : forms) all.emplace_back(form).name += format;
  };
  add(".csv", CsvLayouts());
  add(".csv", CsvValues());
  add(".csv", EncodingsAndTimes(kCsv));
  add(".json", JsonLayouts());
  add(".json", EncodingsAndTimes(kJson));
  return all;
}

class SavedForm : public testing::TestWithParam<Form> {
 protected:
  void ExpectCleanRows(const std::string& from, const std::string& flags = "") {
    folder.Write("query.sql",
                 "SELECT ts AS ts, sensor_id AS sensor_id, place AS place, kwh AS kwh, pulses AS "
                 "pulses, ok AS ok FROM " +
                     from);
    const Outcome outcome = RunToEnd(
        folder,
        {"sh", "-c", absl::StrCat("cat ", GetParam().name, " | nebuli run query.sql ", flags)});
    EXPECT_EQ(outcome.output, kRows) << from;
    EXPECT_EQ(outcome.errors, "") << from;
  }

  const Folder folder;
};

TEST_P(SavedForm, GivesTheCleanRows) {
  const auto& [name, content, command, is_inferable] = GetParam();
  folder.Write("content", content);
  ASSERT_EQ(RunToEnd(folder, {"sh", "-c", absl::StrCat(command, " <content >", name)}).status, 0);
  const std::string schema =
      "SCHEMA(ts TIMESTAMP NOT NULL, sensor_id TEXT, place TEXT, kwh DOUBLE, pulses INT, ok BOOL)";
  ExpectCleanRows(absl::StrCat("File(file_path = '", name, "', ", schema, ")"), "--block-size 16");
  if (!is_inferable) return;
  ExpectCleanRows(absl::StrCat("'", name, "'"));
  ExpectCleanRows("'-'");
}

INSTANTIATE_TEST_SUITE_P(Readings, SavedForm, testing::ValuesIn(AllForms()), [](const auto& form) {
  return absl::StrReplaceAll(form.param.name, {{".", "_"}});
});

}  // namespace
}  // namespace nes::test
