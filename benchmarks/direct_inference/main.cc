// Runs a model on ONNX Runtime with nothing around it, and prints the seconds that takes.
// Usage: direct-inference MODEL THREADS ROWS BATCH
#include <onnxruntime_cxx_api.h>

#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>

#include "absl/strings/numbers.h"

namespace {

void RunBatches(Ort::Session& session, int64_t batch, int64_t rows) {
  Ort::AllocatorWithDefaultOptions allocator;
  const Ort::AllocatedStringPtr input_name = session.GetInputNameAllocated(0, allocator);
  const Ort::AllocatedStringPtr output_name = session.GetOutputNameAllocated(0, allocator);
  const std::array names = {input_name.get(), output_name.get()};
  std::vector<int64_t> shape = session.GetInputTypeInfo(0).GetTensorTypeAndShapeInfo().GetShape();
  shape[0] = batch;
  std::vector<float> values(batch * shape[1], 0.5);
  const Ort::Value input = Ort::Value::CreateTensor(allocator.GetInfo(), values.data(),
                                                    values.size(), shape.data(), shape.size());
  for (int64_t done = 0; done < rows; done += batch)
    session.Run(Ort::RunOptions(nullptr), &names[0], &input, 1, &names[1], 1);
}

}  // namespace

int main(int count, char** arguments) {
  int64_t threads = 0;
  int64_t rows = 0;
  int64_t batch = 0;
  if (count != 5 || !absl::SimpleAtoi(arguments[2], &threads) ||
      !absl::SimpleAtoi(arguments[3], &rows) || !absl::SimpleAtoi(arguments[4], &batch) ||
      threads < 1 || batch < 1) {
    std::fputs("Usage: direct-inference MODEL THREADS ROWS BATCH\n", stderr);
    return 1;
  }
  const Ort::Env environment;
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  Ort::Session session(environment, arguments[1], options);

  const auto start = std::chrono::steady_clock::now();
  {
    std::vector<std::jthread> runners(threads);
    for (std::jthread& runner : runners)
      runner = std::jthread(RunBatches, std::ref(session), batch, rows / threads);
  }
  std::printf("%f\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
