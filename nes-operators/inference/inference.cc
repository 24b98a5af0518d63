#include "nes-operators/inference/inference.h"

#include <map>
#include <mutex>

#include "nes-common/data/array.h"
#include "nes-common/status.h"
#include "nes-operators/apply.h"
#include "nes-operators/inference/model_session.h"

namespace nes {
namespace {

// A batch is small enough for the layers' values to stay in the cache.
constexpr size_t kMostBatchRows = 256;
constexpr size_t kMostBatchValues = size_t{256} << 10;

// A plan has an operator for each source of a union, and these share a session.
absl::StatusOr<std::shared_ptr<const ModelSession>> ProvideSession(
    const std::shared_ptr<const Model>& model) {
  static std::mutex mutex;
  static auto& sessions = *new std::map<const Model*, std::weak_ptr<const ModelSession>>();
  const std::scoped_lock lock(mutex);
  std::erase_if(sessions, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const ModelSession> session = sessions[model.get()].lock();
  if (session != nullptr) return session;
  NES_ASSIGN_OR_RETURN(session, ModelSession::Open(model));
  sessions[model.get()] = session;
  return session;
}

bool AreSingles(const Schema& columns) {
  return std::ranges::all_of(columns,
                             [](const Column& column) { return column.type == Type::kFloat32; });
}

// The numbers in one value, as they lie in memory.
absl::StatusOr<absl::string_view> BytesOf(const Column& column, const ColumnData& data,
                                          size_t row) {
  if (column.type == Type::kFloat32)
    return absl::string_view(data.As<char>() + (row * sizeof(float)), sizeof(float));
  if (column.type == Type::kText) return data.As<Text>()[row].view();
  const ArrayView array(Type::kFloat32, data.As<Text>()[row]);
  if (!array.has_nulls()) return array.values();
  return InvalidInput("`%s` has a NULL among its elements. Leave such rows out with WHERE.",
                      column.name.spelling);
}

Text PackValues(Type type, absl::Span<const float> values, Arena& arena) {
  if (type == Type::kText)
    return arena.Copy(absl::string_view(reinterpret_cast<const char*>(values.data()),
                                        values.size() * sizeof(float)));
  ArrayBuilder array(Type::kFloat32);
  for (const float value : values) array.Append(value);
  char* const packed = arena.Allocate<char>(array.packed_size());
  array.PackInto(packed);
  return {.data = packed, .size = array.packed_size()};
}

class ModelOperator final : public RowOperator {
 public:
  ModelOperator(std::shared_ptr<const Model> model, std::shared_ptr<const ModelSession> session)
      : model_(std::move(model)),
        session_(std::move(session)),
        width_(*model_->input.size),
        batch_rows_(model_->takes_batches
                        ? std::clamp<size_t>(kMostBatchValues / width_, 1, kMostBatchRows)
                        : 1) {}

  absl::StatusOr<MadeRows> Apply(const Batch& arguments, Arena& arena) const override {
    const Batch results = AllocateBatch(model_->declaration.results, arguments.size, arena);
    float* const input = arena.Allocate<float>(std::min(batch_rows_, arguments.size) * width_);
    std::vector<float> output;
    for (size_t first = 0; first < arguments.size; first += batch_rows_) {
      const size_t rows = std::min(batch_rows_, arguments.size - first);
      NES_RETURN_IF_ERROR(FillRows(arguments, first, rows, input));
      output.clear();
      NES_RETURN_IF_ERROR(session_->Run({input, rows * width_}, rows, output));
      const size_t each = output.size() / rows;
      NES_RETURN_IF_ERROR(CheckOutput(each));
      for (size_t row = 0; row < rows; ++row)
        Spread(absl::MakeSpan(output).subspan(row * each, each), results, first + row, arena);
    }
    return MadeRows{results, SelectAll(arguments.size, arena)};
  }

 private:
  absl::Status FillRows(const Batch& arguments, size_t first, size_t rows, float* values) const {
    if (!AreSingles(model_->declaration.parameters)) {
      for (size_t row = 0; row < rows; ++row)
        NES_RETURN_IF_ERROR(FillRow(arguments, first + row, values + (row * width_)));
      return absl::OkStatus();
    }
    for (size_t column = 0; column < width_; ++column) {
      const float* const numbers = arguments.columns[column].As<float>() + first;
      for (size_t row = 0; row < rows; ++row) values[(row * width_) + column] = numbers[row];
    }
    return absl::OkStatus();
  }

  absl::Status FillRow(const Batch& arguments, size_t row, float* values) const {
    const Schema& columns = model_->declaration.parameters;
    const size_t room = width_ * sizeof(float);
    size_t size = 0;
    for (size_t column = 0; column < columns.size(); ++column) {
      NES_ASSIGN_OR_RETURN(const absl::string_view bytes,
                           BytesOf(columns[column], arguments.columns[column], row));
      if (size + bytes.size() <= room)
        std::ranges::copy(bytes, reinterpret_cast<char*>(values) + size);
      size += bytes.size();
    }
    if (size == room) return absl::OkStatus();
    return InvalidInput(
        "It takes %d values (%d bytes) for each row, but one has %.10g (%d bytes) in %s. Bring "
        "them to that size, or leave such rows out with WHERE.",
        width_, room, static_cast<double>(size) / sizeof(float), size, ListNames(columns));
  }

  absl::Status CheckOutput(size_t values) const {
    const Schema& columns = model_->declaration.results;
    const size_t singles = std::ranges::count(columns, Type::kFloat32, &Column::type);
    if (singles == columns.size() ? values == singles : values >= singles) return absl::OkStatus();
    return InvalidInput(
        "It gives %d values for each row. Declare as many in OUTPUT, or a FLOAT32[].", values);
  }

  // A column that takes several gets what the others leave.
  void Spread(absl::Span<const float> values, const Batch& results, size_t row,
              Arena& arena) const {
    const Schema& columns = model_->declaration.results;
    const size_t several = values.size() + 1 - columns.size();
    for (size_t column = 0; column < columns.size(); ++column) {
      const Type type = columns[column].type;
      if (type == Type::kFloat32) {
        results.columns[column].As<float>()[row] = values[0];
      } else {
        results.columns[column].As<Text>()[row] = PackValues(type, values.first(several), arena);
      }
      values.remove_prefix(type == Type::kFloat32 ? 1 : several);
    }
  }

  const std::shared_ptr<const Model> model_;
  const std::shared_ptr<const ModelSession> session_;
  const size_t width_;  // Of a row's input.
  const size_t batch_rows_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Expander>> MakeInference(const plan::Infer& infer,
                                                        const Schema& input) {
  const OperatorDeclaration& declared = infer.model->declaration;
  const absl::StatusOr<std::shared_ptr<const ModelSession>> session = ProvideSession(infer.model);
  NES_RETURN_IF_ERROR(WithContext(session.status(), declared.name));
  return MakeApplier(declared, std::make_unique<ModelOperator>(infer.model, *session), input);
}

}  // namespace nes
