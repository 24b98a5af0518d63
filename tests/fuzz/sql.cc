#include <variant>

#include "nes-common/overloaded.h"
#include "nes-common/status.h"
#include "nes-optimizer/rule.h"
#include "nes-plan/plan_text.h"
#include "nes-plan/proto/plan_proto.h"
#include "nes-sql/binder/binder.h"
#include "nes-sql/script_file.h"
#include "tests/fuzz/targets.h"

namespace nes::test {
namespace {

// Finds two files with a column of each kind, whatever it is asked.
class FixedInspector final : public Inspector {
 public:
  absl::StatusOr<Inspection> Inspect(const InspectionRequest& request) override {
    const Schema columns = {{{"ts"}, Type::kTimestamp, true}, {{"id"}, Type::kInt64, true},
                            {{"x"}, Type::kFloat64, true},    {{"s"}, Type::kText, true},
                            {{"j"}, Type::kJson, true},       {{"a"}, ArrayOf(Type::kInt64), true}};
    return Inspection{
        .schema = request.schema.value_or(columns),
        .parts = {{.connector = request.connector}, {.connector = request.connector}}};
  }
};

absl::Status CheckQuery(const sql::Binder& binder, const sql::Query& query) {
  NES_ASSIGN_OR_RETURN(const sql::BoundQuery bound, binder.Bind(query));
  const Plan optimized = bound.plan.WithInputs({ApplyRules(bound.plan.input())});
  const absl::StatusOr<Plan> shipped = FromProto(ToProto(optimized));
  NES_CHECK(shipped.ok());
  NES_CHECK(DescribePlan(*shipped, 0) == DescribePlan(optimized, 0));
  return absl::OkStatus();
}

}  // namespace

void FuzzSql(absl::string_view script) {
  const auto file = sql::ScriptFile::Read({.origin = "input", .text = script});
  if (!file.ok()) return;
  FixedInspector inspector;
  sql::Binder binder({}, {.workers = {"local"}, .placements = {"nes"}, .inspector = &inspector});
  binder.ForeseeWorkers(file->statements());
  const Overloaded take{
      [&](const sql::Query& query) { return CheckQuery(binder, query); },
      [&](const sql::Explain& explain) { return CheckQuery(binder, explain.query); },
      [&](const sql::Describe& describe) { return binder.Bind(describe).status(); },
      [&](const sql::Drop& drop) {
        return drop.subject == sql::Subject::kQuery ? absl::OkStatus() : binder.Remove(drop);
      },
      [&](const sql::Insert& insert) { return binder.Bind(insert).status(); },
      [&](const sql::CreateStream& create) { return binder.Define(create, "local").status(); },
      [](const sql::Show& /*show*/) { return absl::OkStatus(); },
      [&](const auto& create) { return binder.Define(create); },
  };
  for (const sql::Statement& statement : file->statements()) {
    const absl::Status status = std::visit(take, statement);
    if (!status.ok()) NES_CHECK(!file->Locate(status).message().empty());
  }
  binder.Finish().IgnoreError();
}

}  // namespace nes::test
