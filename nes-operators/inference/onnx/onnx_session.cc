#include <onnxruntime_c_api.h>

#include "absl/strings/ascii.h"

#include "nes-common/program/onnx_runtime.h"
#include "nes-common/program/shared_library.h"
#include "nes-common/status.h"
#include "nes-operators/inference/model_session.h"

namespace nes {
namespace {

// That of ONNX Runtime 1.14. Later ones only add to it.
constexpr uint32_t kApiVersion = 14;

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

class OnnxRuntime : SharedLibrary {
 public:
  static absl::StatusOr<const OnnxRuntime*> Get() {
    static const auto& runtime = *new OnnxRuntime();
    if (!runtime.outcome_.ok()) return runtime.outcome_;
    return &runtime;
  }

  const OrtApi& api() const { return *api_; }
  const OrtEnv* environment() const { return environment_; }
  const OrtMemoryInfo* memory() const { return memory_; }

  // For what a call has returned, which it frees.
  absl::Status Check(OrtStatus* status) const {
    if (status == nullptr) return absl::OkStatus();
    const Owned<OrtStatus> owned(status, api_->ReleaseStatus);
    return InvalidInput("ONNX Runtime says: %s",
                        absl::StripAsciiWhitespace(api_->GetErrorMessage(status)));
  }

 private:
  OnnxRuntime()
      : SharedLibrary(FindOnnxRuntime().value_or("libonnxruntime.so").c_str(),
                      "libonnxruntime-dev"),
        outcome_(Start()) {}

  absl::Status Start() {
    const NES_IMPORT(OrtGetApiBase);
    if (!status().ok() && !FindOnnxRuntime()) {
      return absl::FailedPreconditionError(
          "ONNX Runtime is not where NES_ONNX_RUNTIME says, or without that, where the build found "
          "it. Set the variable to the path of libonnxruntime.so, and restart this worker.");
    }
    NES_RETURN_IF_ERROR(status());
    api_ = OrtGetApiBase()->GetApi(kApiVersion);
    if (api_ == nullptr)
      return absl::FailedPreconditionError("ONNX Runtime is too old. Install 1.14 or later.");
    NES_RETURN_IF_ERROR(
        Check(api_->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "nebulastream", &environment_)));
    NES_RETURN_IF_ERROR(Check(api_->DisableTelemetryEvents(environment_)));
    return Check(api_->CreateCpuMemoryInfo(OrtDeviceAllocator, OrtMemTypeDefault, &memory_));
  }

  const OrtApi* api_ = nullptr;
  OrtEnv* environment_ = nullptr;
  OrtMemoryInfo* memory_ = nullptr;
  const absl::Status outcome_;
};

class OnnxSession final : public ModelSession {
 public:
  OnnxSession(const OnnxRuntime& runtime, std::shared_ptr<const Model> model)
      : runtime_(runtime), api_(runtime.api()), model_(std::move(model)) {
    for (const Model::Tensor& output : model_->outputs)
      output_names_.push_back(output.name.c_str());
  }

  // The worker's own threads run batches side by side, so the library gets none.
  absl::Status Load() {
    OrtSessionOptions* options = nullptr;
    NES_RETURN_IF_ERROR(runtime_.Check(api_.CreateSessionOptions(&options)));
    const Owned<OrtSessionOptions> owned(options, api_.ReleaseSessionOptions);
    NES_RETURN_IF_ERROR(runtime_.Check(api_.SetIntraOpNumThreads(options, 1)));
    // It would keep a plan of its memory for each size of batch.
    NES_RETURN_IF_ERROR(runtime_.Check(api_.DisableMemPattern(options)));
    OrtSession* session = nullptr;
    const std::string& content = model_->content;
    NES_RETURN_IF_ERROR(runtime_.Check(api_.CreateSessionFromArray(
        runtime_.environment(), content.data(), content.size(), options, &session)));
    session_.reset(session);
    return absl::OkStatus();
  }

  absl::Status Run(absl::Span<float> input, size_t rows,
                   std::vector<float>& output) const override {
    NES_ASSIGN_OR_RETURN(const Owned<OrtValue> tensor, Wrap(input, rows));
    const char* const name = model_->input.name.c_str();
    const OrtValue* const value = tensor.get();
    std::vector<OrtValue*> results(output_names_.size());
    const absl::Status status =
        runtime_.Check(api_.Run(session_.get(), nullptr, &name, &value, 1, output_names_.data(),
                                results.size(), results.data()));
    std::vector<Owned<OrtValue>> owned;
    owned.reserve(results.size());
    for (OrtValue* result : results) owned.emplace_back(result, api_.ReleaseValue);
    NES_RETURN_IF_ERROR(status);
    return AppendByRow(results, rows, output);
  }

 private:
  absl::StatusOr<Owned<OrtValue>> Wrap(absl::Span<float> values, size_t rows) const {
    std::vector<int64_t> shape = model_->input.shape;
    if (model_->takes_batches) shape[0] = static_cast<int64_t>(rows);
    OrtValue* tensor = nullptr;
    NES_RETURN_IF_ERROR(runtime_.Check(api_.CreateTensorWithDataAsOrtValue(
        runtime_.memory(), values.data(), values.size() * sizeof(float), shape.data(), shape.size(),
        ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, &tensor)));
    return Owned<OrtValue>(tensor, api_.ReleaseValue);
  }

  absl::StatusOr<absl::Span<const float>> Unwrap(OrtValue* tensor) const {
    OrtTensorTypeAndShapeInfo* facts = nullptr;
    NES_RETURN_IF_ERROR(runtime_.Check(api_.GetTensorTypeAndShape(tensor, &facts)));
    const Owned<OrtTensorTypeAndShapeInfo> owned(facts, api_.ReleaseTensorTypeAndShapeInfo);
    size_t size = 0;
    void* values = nullptr;
    NES_RETURN_IF_ERROR(runtime_.Check(api_.GetTensorShapeElementCount(facts, &size)));
    NES_RETURN_IF_ERROR(runtime_.Check(api_.GetTensorMutableData(tensor, &values)));
    return absl::Span<const float>(static_cast<const float*>(values), size);
  }

  absl::Status AppendByRow(const std::vector<OrtValue*>& results, size_t rows,
                           std::vector<float>& output) const {
    std::vector<absl::Span<const float>> tensors;
    for (OrtValue* result : results) {
      NES_ASSIGN_OR_RETURN(tensors.emplace_back(), Unwrap(result));
      if (tensors.back().size() % rows != 0) {
        return InvalidInput(
            "It has given %d values for %d rows. Export it with 1 as its input's first dimension.",
            tensors.back().size(), rows);
      }
    }
    const size_t pieces = tensors.size() == 1 ? 1 : rows;  // A lone tensor is in order already.
    for (size_t piece = 0; piece < pieces; ++piece) {
      for (const absl::Span<const float> tensor : tensors) {
        const auto own = tensor.subspan(piece * (tensor.size() / pieces), tensor.size() / pieces);
        output.insert(output.end(), own.begin(), own.end());
      }
    }
    return absl::OkStatus();
  }

  const OnnxRuntime& runtime_;
  const OrtApi& api_;
  const std::shared_ptr<const Model> model_;
  std::vector<const char*> output_names_;
  Owned<OrtSession> session_{nullptr, api_.ReleaseSession};
};

}  // namespace

absl::StatusOr<std::unique_ptr<ModelSession>> ModelSession::Open(
    std::shared_ptr<const Model> model) {
  NES_ASSIGN_OR_RETURN(const OnnxRuntime* runtime, OnnxRuntime::Get());
  auto session = std::make_unique<OnnxSession>(*runtime, std::move(model));
  NES_RETURN_IF_ERROR(session->Load());
  return session;
}

}  // namespace nes
