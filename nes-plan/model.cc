#include "nes-plan/model.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "grpc/onnx_outline.pb.h"
#include "nes-common/quantity.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

using Outline = proto::OnnxOutline;

constexpr int kOnnxFloat32 = 1;
constexpr int kOnnxExternal = 1;
constexpr size_t kMostValues = size_t{4} << 20;  // So that they fit into one array.

bool IsOpen(const Outline::Dimension& dimension) { return dimension.size() <= 0; }

const auto& DimensionsOf(const Outline::Value& value) {
  return value.type().tensor().shape().dimensions();
}

bool BeginsOpen(const Outline::Value& value) {
  return !DimensionsOf(value).empty() && IsOpen(DimensionsOf(value)[0]);
}

std::string DescribeShape(const Model::Tensor& tensor) {
  return absl::StrCat("[", absl::StrJoin(tensor.shape, ", "), "]");
}

absl::StatusOr<Model::Tensor> ReadTensor(const Outline::Value& value) {
  if (value.type().tensor().element_type() != kOnnxFloat32) {
    return InvalidInput("Its %s is no tensor of float32. Export the model with a Cast there.",
                        Excerpt(value.name()));
  }
  Model::Tensor tensor{.name = value.name()};
  if (value.type().tensor().has_shape()) tensor.size = 1;
  for (const Outline::Dimension& dimension : DimensionsOf(value)) {
    if (IsOpen(dimension) && !tensor.shape.empty()) tensor.size.reset();
    const auto length = static_cast<size_t>(std::max<int64_t>(dimension.size(), 1));
    tensor.shape.push_back(static_cast<int64_t>(length));
    if (tensor.size && length > kMostValues / *tensor.size) {
      return InvalidInput("Its %s has more than %d values for one row. Use a smaller model.",
                          Excerpt(value.name()), kMostValues);
    }
    if (tensor.size) *tensor.size *= length;
  }
  return tensor;
}

// Older files list their weights among the inputs.
absl::StatusOr<const Outline::Value*> FindInput(const Outline::Graph& graph) {
  std::set<std::string> weights;
  for (const Outline::Weights& one : graph.weights()) {
    if (one.location() == kOnnxExternal)
      return InvalidInput("Its weights lie in another file. Export the model as one file.");
    weights.insert(one.name());
  }
  std::vector<const Outline::Value*> inputs;
  for (const Outline::Value& input : graph.inputs()) {
    if (!weights.contains(input.name())) inputs.push_back(&input);
  }
  if (inputs.size() == 1) return inputs[0];
  return InvalidInput("It has %d inputs. Export the model with one tensor as its input.",
                      inputs.size());
}

absl::Status ReadTensors(Model& model) {
  Outline outline;
  if (!outline.ParseFromString(model.content) || outline.graph().outputs().empty())
    return InvalidInput("It is no ONNX model. Export one, as with torch.onnx.export or skl2onnx.");
  NES_ASSIGN_OR_RETURN(const Outline::Value* input, FindInput(outline.graph()));
  NES_ASSIGN_OR_RETURN(model.input, ReadTensor(*input));
  if (!model.input.size) {
    return InvalidInput(
        "Only the first dimension of its input may be left open. Export it with the others fixed.");
  }
  for (const Outline::Value& output : outline.graph().outputs()) {
    NES_ASSIGN_OR_RETURN(model.outputs.emplace_back(), ReadTensor(output));
  }
  model.takes_batches =
      BeginsOpen(*input) && std::ranges::all_of(outline.graph().outputs(), BeginsOpen);
  return absl::OkStatus();
}

// Returns how many of them hold several values.
absl::StatusOr<size_t> CheckTypes(const Schema& columns, absl::string_view clause) {
  size_t lists = 0;
  for (const Column& column : columns) {
    if (column.type == Type::kFloat32) continue;
    ++lists;
    if (column.type != ArrayOf(Type::kFloat32) && column.type != Type::kText) {
      return InvalidInput(
          "`%s` in %s is %s. Declare it as FLOAT32, FLOAT32[], or VARSIZED for a raw tensor. "
          "A stream's other numbers are converted.",
          column.name.spelling, clause, NameOf(column.type));
    }
  }
  return lists;
}

absl::Status CheckCount(const Schema& columns, absl::string_view clause, size_t lists, size_t size,
                        const std::string& shapes) {
  if (lists == 0 ? columns.size() == size : columns.size() <= size) return absl::OkStatus();
  return InvalidInput(
      "%s has %s, but the model's has the shape %s, and so %s for each row. Declare as many "
      "columns, or a FLOAT32[].",
      clause, CountOf(columns.size(), "column"), shapes, CountOf(size, "value"));
}

absl::Status CheckColumns(const Model& model) {
  const Schema& input = model.declaration.parameters;
  const Schema& output = model.declaration.results;
  if (input.empty() || output.empty()) return InvalidInput("Give INPUT and OUTPUT a column each.");
  NES_ASSIGN_OR_RETURN(const size_t input_lists, CheckTypes(input, "INPUT"));
  NES_ASSIGN_OR_RETURN(const size_t output_lists, CheckTypes(output, "OUTPUT"));
  if (output_lists > 1)
    return InvalidInput(
        "Only one column of OUTPUT can take several values. Use ARRAY_SLICE on it.");
  NES_RETURN_IF_ERROR(
      CheckCount(input, "INPUT", input_lists, *model.input.size, DescribeShape(model.input)));
  size_t size = 0;
  std::vector<std::string> shapes;
  for (const Model::Tensor& tensor : model.outputs) {
    if (!tensor.size) return absl::OkStatus();
    size += *tensor.size;
    shapes.push_back(DescribeShape(tensor));
  }
  return CheckCount(output, "OUTPUT", output_lists, size, absl::StrJoin(shapes, " and "));
}

Schema WithoutNulls(Schema columns) {
  for (Column& column : columns) column.nullable = false;
  return columns;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Model>> Model::Make(Name name, std::string path, Schema input,
                                                         Schema output, std::string content) {
  const auto model = std::make_shared<Model>();
  model->declaration = {.name = absl::StrCat("The model `", name.spelling, "`"),
                        .parameters = WithoutNulls(std::move(input)),
                        .results = WithoutNulls(std::move(output))};
  model->name = std::move(name);
  model->path = std::move(path);
  model->content = std::move(content);
  NES_RETURN_IF_ERROR(WithContext(ReadTensors(*model), Excerpt(model->path)));
  NES_RETURN_IF_ERROR(CheckColumns(*model));
  return std::shared_ptr<const Model>(model);
}

bool Model::IsSameAs(const Model& other) const {
  return declaration.parameters == other.declaration.parameters &&
         declaration.results == other.declaration.results && content == other.content;
}

}  // namespace nes
