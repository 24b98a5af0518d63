#include "tests/differential/query_samples.h"

#include <array>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"

namespace nes::test {
namespace {

using absl::StrCat;
using absl::Substitute;

// A window clause, and a query for the rows that each of its windows holds. That reads the rows of
// `$0`, and adds `start`, `finish`, and a `win` that tells a key's windows apart.
struct WindowSample {
  std::string clause;
  std::string members;
};

// SQLite has no FIRST and LAST, so the order goes into the high digits of a number.
const std::vector<QuerySample> kAggregates = {
    {"COUNT(v)", "COUNT(v)"},
    {"SUM(v * 2)", "SUM(v * 2)"},
    {"MIN(v)", "MIN(v)"},
    {"MAX(s)", "MAX(s)"},
    {"CAST(AVG(v) * 64 AS INT64)", "CAST(AVG(v) * 64 AS INTEGER)"},
    {"COUNT(DISTINCT v)", "COUNT(DISTINCT v)"},
    {"COUNT(DISTINCT s)", "COUNT(DISTINCT s)"},
    {"CAST(MEDIAN(v) * 2 AS INT64)", "TWICE_MEDIAN(v)"},
    {"FIRST(v)", "MIN((ts * 1000 + pos) * 100 + v + 50) % 100 - 50"},
    {"LAST(v)", "MAX((ts * 1000 + pos) * 100 + v + 50) % 100 - 50"},
};

class Sampler {
 public:
  explicit Sampler(std::mt19937_64& random) : random_(random) {}

  QuerySample Sample() {
    constexpr std::array kKinds = {&Sampler::Windowed,  &Sampler::Windowed, &Sampler::Windowed,
                                   &Sampler::Stacked,   &Sampler::Top,      &Sampler::Lookback,
                                   &Sampler::Whole,     &Sampler::Join,     &Sampler::Join,
                                   &Sampler::NestedJoin};
    return (this->*kKinds[Between(0, kKinds.size() - 1)])();
  }

 private:
  int Between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }

  template <typename Element>
  Element OneOf(const std::vector<Element>& elements) {
    return elements[random_() % elements.size()];
  }

  std::string Pick(const std::vector<std::string>& texts) { return OneOf(texts); }

  std::string Filter() {
    return Pick(
        {"TRUE", "TRUE", StrCat("v > ", Between(-15, 5)), "k <> 1 OR v IS NULL", "s IS NOT NULL"});
  }

  // Tumbling, overlapping or with gaps.
  WindowSample Fixed(const std::string& times) {
    const int size = Between(1, 60);
    const int advance = Between(0, 2) == 0 ? size : Between(2, 40);
    const int offset = Between(0, 3) == 0 ? Between(0, advance - 1) : 0;
    const std::string form = advance == size
                                 ? "TUMBLING($0, SIZE $1 MS, OFFSET $3 MS)"
                                 : "SLIDING($0, SIZE $1 MS, ADVANCE BY $2 MS, OFFSET $3 MS)";
    return {
        Substitute(form, times, size, advance, offset),
        Substitute("SELECT *, n AS win, n * $1 + $2 AS start, n * $1 + $2 + $0 AS finish FROM $$0 "
                   "JOIN numbers ON ts - n * $1 - $2 BETWEEN 0 AND $0 - 1",
                   size, advance, offset)};
  }

  WindowSample Sessions(const std::string& key) {
    const int gap = Between(1, 15);
    return {
        StrCat("SESSION(ts, GAP ", gap, " MS)"),
        Substitute("SELECT *, MIN(ts) OVER whole AS start, MAX(ts) OVER whole + $1 AS finish FROM ("
                   "SELECT *, TOTAL(begins) OVER (PARTITION BY $0 ORDER BY ts, pos) AS win FROM ("
                   "SELECT *, ts - LAG(ts) OVER (PARTITION BY $0 ORDER BY ts, pos) >= $1 AS begins "
                   "FROM $$0)) WINDOW whole AS (PARTITION BY $0, win)",
                   key, gap)};
  }

  WindowSample RowWindows(const std::string& key) {
    const int size = Between(1, 14);
    const int advance = Between(1, 8);
    return {Substitute("SLIDING(ts, SIZE $0 ROWS, ADVANCE BY $1 ROWS)", size, advance),
            Substitute(
                "SELECT * FROM (SELECT *, n AS win, MIN(ts) OVER whole AS start, MAX(ts) OVER "
                "whole AS finish, COUNT(*) OVER whole AS held FROM ("
                "SELECT *, ROW_NUMBER() OVER (PARTITION BY $0 ORDER BY ts, pos) AS place FROM $$0) "
                "JOIN numbers ON place - n * $2 BETWEEN 1 AND $1 "
                "WINDOW whole AS (PARTITION BY $0, n)) WHERE held = $1",
                key, size, advance)};
  }

  // The rows that can end a run cut a key's rows into stretches. A run is the rest of a stretch
  // from its first opening row.
  WindowSample Thresholds(const std::string& key) {
    const int high = Between(-10, 10);
    const int low = high + 1 - (Between(0, 1) * Between(1, 8));
    const int least = Between(0, 1) * Between(1, 12);
    return {Substitute("THRESHOLD(ts, v > $0, FOR $1 MS$2)", high, least,
                       low > high ? "" : StrCat(", UNTIL v < ", low)),
            Substitute(
                "SELECT * FROM (SELECT *, MIN(ts) OVER whole AS start, MAX(following) OVER whole "
                "AS finish FROM (SELECT *, MAX(v > $1) OVER (PARTITION BY $0, win ORDER BY ts, "
                "pos) AS is_open FROM (SELECT *, TOTAL(v < $2) OVER past AS win, "
                "COALESCE(LEAD(ts) OVER past, ts) AS following FROM $$0 "
                "WINDOW past AS (PARTITION BY $0 ORDER BY ts, pos))) WHERE is_open "
                "WINDOW whole AS (PARTITION BY $0, win)) WHERE finish - start >= $3",
                key, high, low, least)};
  }

  WindowSample AnyWindow(const std::string& key) {
    switch (Between(0, 5)) {
      case 0:
        return Sessions(key);
      case 1:
        return RowWindows(key);
      case 2:
        return Thresholds(key);
      default:
        return Fixed("ts");
    }
  }

  // Its columns are `start`, `end` (which is `finish` in SQLite), `tag`, `held` and `result`.
  QuerySample Aggregation(const std::string& key, const WindowSample& window) {
    const QuerySample aggregate = OneOf(kAggregates);
    const std::string filter = Filter();
    const std::string rows = Substitute("(SELECT * FROM a WHERE ts IS NOT NULL AND ($0))", filter);
    return {Substitute("SELECT start, end, $0 AS tag, COUNT(*) AS held, $1 AS result FROM a WHERE "
                       "$2 $3 WINDOW $4",
                       key, aggregate.ours, filter, key == kNoKey ? "" : "GROUP BY " + key,
                       window.clause),
            Substitute("SELECT start, finish, $0 AS tag, COUNT(*) AS held, $1 AS result FROM ($2) "
                       "GROUP BY tag, win",
                       key, aggregate.theirs, Substitute(window.members, rows))};
  }

  QuerySample Windowed() {
    const std::string key = Pick({"k", "k", "s", "k % 2", kNoKey});
    return Aggregation(key, AnyWindow(key));
  }

  QuerySample Stacked() {
    const QuerySample inner = Windowed();
    const bool by_end = Between(0, 1) == 0;
    const WindowSample outer = Fixed(by_end ? "end" : "start");
    const std::string rows = Substitute("(SELECT $0 AS ts, held, result FROM ($1))",
                                        by_end ? "finish" : "start", inner.theirs);
    return {Substitute("SELECT start, end, SUM(held), COUNT(result) FROM ($0) WINDOW $1",
                       inner.ours, outer.clause),
            Substitute("SELECT start, finish, SUM(held), COUNT(result) FROM ($0) GROUP BY win",
                       Substitute(outer.members, rows))};
  }

  QuerySample Top() {
    const QuerySample all = Aggregation("k", Fixed("ts"));
    const std::string order =
        Pick({"held DESC", "result NULLS FIRST", "result DESC NULLS LAST"}) + ", tag NULLS LAST";
    const int count = Between(1, 3);
    return {Substitute("$0 ORDER BY $1 LIMIT $2", all.ours, order, count),
            Substitute("SELECT start, finish, tag, held, result FROM (SELECT *, ROW_NUMBER() OVER "
                       "(PARTITION BY start ORDER BY $1) AS place FROM ($0)) WHERE place <= $2",
                       all.theirs, order, count)};
  }

  QuerySample Lookback() {
    const std::string key = Pick({"", "PARTITION BY k", "PARTITION BY s, k"});
    const std::string call = Pick({"LAG(v)", "LAG(s, 2)", "LAG(v + 1, 3, 99)"});
    const std::string filter = Filter();
    return {
        Substitute(
            "SELECT ts, k, $0 OVER ($1 ORDER BY ts), LAST(v IGNORE NULLS) OVER (PARTITION BY "
            "k ORDER BY ts) FROM a WHERE $2",
            call, key, filter),
        Substitute(
            "SELECT ts, k, $0 OVER ($1 ORDER BY ts, pos), MAX((ts * 1000 + pos) * 100 + v + 50) "
            "OVER (PARTITION BY k ORDER BY ts, pos) % 100 - 50 FROM a WHERE ts IS NOT NULL AND "
            "($2)",
            call, key, filter)};
  }

  QuerySample Whole() {
    const std::string query =
        Substitute(Pick({"SELECT DISTINCT k, s FROM a WHERE $0",
                         "SELECT k, COUNT(*), SUM(v) FROM a WHERE $0 GROUP BY k",
                         "SELECT COUNT(v), MAX(s), SUM(v) FROM a WHERE v > 18 AND ($0)",
                         "SELECT v, s FROM a WHERE $0 ORDER BY v DESC NULLS LAST, s NULLS FIRST "
                         "LIMIT 7 OFFSET 2"}),
                   Filter());
    return {query, query};
  }

  std::string JoinKind() { return Pick({"INNER", "INNER", "LEFT", "RIGHT", "FULL"}); }

  std::string JoinCondition() {
    const std::string keys = Pick({"x.k = y.k", "y.s = x.s AND x.k = y.k", "x.k + 1 = y.k",
                                   "x.v > y.v + 10", "(x.k = y.k OR x.v = y.v)"});
    return keys + Pick({"", "", " AND x.v < y.v", " AND x.v > 0", " AND y.s <> 'b'"});
  }

  QuerySample Join() {
    const WindowSample window = Fixed(Pick({"ts", "x.ts, y.ts"}));
    const std::string kind = JoinKind();
    const std::string condition = JoinCondition();
    const std::string filter =
        Pick({"TRUE", "TRUE", "x.v > -5", "y.v IS NULL", "x.s = y.s", "y.k > 0 AND x.v <> y.v"});
    const std::string columns = Pick({"x.ts, x.k, x.s, y.ts, y.v", "y.s", "x.v + y.v"});
    return {
        Substitute("SELECT start, end, $0 AS last FROM a x $1 JOIN b y ON $2 WINDOW $3 WHERE $4",
                   absl::StrReplaceAll(columns, {{"y.ts", "y.ts AS later"}}), kind, condition,
                   window.clause, filter),
        Substitute(
            "SELECT COALESCE(x.start, y.start), COALESCE(x.finish, y.finish), $0 FROM ($3) x $1 "
            "JOIN ($4) y ON x.win = y.win AND $2 WHERE $5",
            columns, kind, condition, Substitute(window.members, "a"),
            Substitute(window.members, "b"), filter)};
  }

  // The outer join goes by an original time of the inner one, which its padding may have made NULL.
  QuerySample NestedJoin() {
    const std::string inner = Substitute(
        "SELECT $0.ts AS ts, x.k AS k, y.v AS v, x.s AS s FROM $$0 x $1 JOIN $$1 y ON $$2 x.v = "
        "y.v",
        Pick({"x", "y"}), JoinKind());
    const WindowSample first = Fixed("ts");
    const std::string ours = StrCat(Substitute(inner, "a", "b", ""), " WINDOW ", first.clause);
    const std::string theirs =
        Substitute(inner, StrCat("(", Substitute(first.members, "a"), ")"),
                   StrCat("(", Substitute(first.members, "b"), ")"), "x.win = y.win AND");
    const WindowSample second = Fixed("ts");
    const std::string kind = JoinKind();
    return {
        Substitute(
            "SELECT start, x.v, y.s FROM ($0) x $1 JOIN b y ON x.k = y.k AND x.s = y.s WINDOW $2",
            ours, kind, second.clause),
        Substitute(
            "SELECT COALESCE(x.start, y.start), x.v, y.s FROM ($0) x $1 JOIN ($2) y ON x.win = "
            "y.win AND x.k = y.k AND x.s = y.s",
            Substitute(second.members, StrCat("(", theirs, ")")), kind,
            Substitute(second.members, "b"))};
  }

  static constexpr const char* kNoKey = "'all'";

  std::mt19937_64& random_;
};

}  // namespace

QuerySample SampleQuery(std::mt19937_64& random) { return Sampler(random).Sample(); }

}  // namespace nes::test
