#include "nes-sql/signals/model_binder.h"

#include "absl/strings/str_cat.h"

#include "nes-sql/binder/lookup.h"
#include "nes-sql/binder/setting_binder.h"
#include "nes-sql/query/block_binder.h"
#include "nes-sql/query/fit.h"
#include "nes-sql/signals/signal_binders.h"
#include "nes-sql/tree/signals.h"

namespace nes::sql {
namespace {

absl::StatusOr<std::string> FetchFile(const CreateModel& create, const Environment& environment) {
  const std::vector<OptionDeclaration> declared = {{.name = "host"}};
  NES_RETURN_IF_ERROR(BindSettings(create.settings, declared, {}).status());
  const Location location = create.path.location;
  ConnectorClause file{.type = {{"File"}, location}, .settings = create.settings};
  file.settings.push_back({.key = {{"file_path"}, location},
                           .value = create.path.name.spelling,
                           .value_location = location});
  InspectionRequest request{.most_content = Model::kMostBytes};
  NES_ASSIGN_OR_RETURN(request.connector,
                       BindConnector(Direction::kSource, file, environment.workers));
  if (environment.inspector == nullptr) return ErrorAt(location, "No worker can read this file.");
  NES_ASSIGN_OR_RETURN(Inspection answer, At(location, environment.inspector->Inspect(request)));
  return std::move(answer.content);
}

absl::StatusOr<Expression> BindInput(const Column& column, Location location, RowScope& rows) {
  const Term name{.location = location, .identifier = {column.name, location}};
  NES_ASSIGN_OR_RETURN(Expression value, BindTerm(name, rows));
  if (IsArray(column.type) && IsArray(value.type()) && IsNumber(ElementOf(value.type()))) {
    NES_ASSIGN_OR_RETURN(value, Expression::Cast(value, column.type));
  }
  if (value.type() == column.type || (IsNumber(value.type()) && IsNumber(column.type)))
    return FitInto(column, value);
  return InvalidInput("It is declared as %s, but here it is %s. Convert it in a subquery.",
                      NameOf(column.type), NameOf(value.type()));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Model>> BindModel(const CreateModel& create,
                                                       const Environment& environment) {
  NES_ASSIGN_OR_RETURN(std::string content, FetchFile(create, environment));
  return At(create.path.location, Model::Make(create.name.name, create.path.name.spelling,
                                              create.input, create.output, std::move(content)));
}

absl::StatusOr<BoundRelation> BindSignal(const InferenceClause& clause,
                                         const Relations& relations) {
  const Location location = clause.model.location;
  NES_ASSIGN_OR_RETURN(const size_t index,
                       LookUpEntry(clause.model, relations.catalog.models, "model"));
  const std::shared_ptr<const Model>& model = relations.catalog.models[index].model;
  const OperatorDeclaration& declared = model->declaration;
  NES_ASSIGN_OR_RETURN(BoundRelation rows, BindRelation(clause.rows, relations));
  for (const Column& column : declared.results) {
    if (!rows.scope.Knows({.identifier = {column.name, location}})) continue;
    return ErrorAt(
        location,
        "The model adds the column `%s`, which its input has already. Rename that in a subquery.",
        column.name.spelling);
  }

  const Schema& input = rows.plan.schema();
  plan::Project project;
  for (const Column& column : declared.parameters) {
    const absl::StatusOr<Expression> value = BindInput(column, location, rows.scope);
    const std::string context = absl::StrCat("For the model's input `", column.name.spelling, "`");
    NES_RETURN_IF_ERROR(At(location, WithContext(value.status(), context)));
    project.Add(column.name, *value);
  }
  for (size_t column = 0; column < input.size(); ++column)
    project.Add(input[column].name, Expression::ColumnOf(input, column));

  const Plan inferred(plan::Infer{model}, {Plan(std::move(project), {rows.plan})});
  NES_RETURN_IF_ERROR(At(location, CheckPlanLimits(inferred)));
  rows.scope.Prepend(inferred.schema(), declared.results.size() + 1,
                     RowScope(declared.results, {}));
  return BoundRelation{inferred, std::move(rows.scope)};
}

}  // namespace nes::sql
