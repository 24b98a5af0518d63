#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "kissfft/kissfft.hh"

#include "nes-common/status.h"
#include "nes-functions/native/numbers.h"

namespace nes {
namespace {

using Complex = std::complex<double>;

// A transform takes about as many steps as its size times the sum of the size's prime factors.
constexpr size_t kMostSteps = size_t{1} << 27;
constexpr int64_t kMostBands = 512;
constexpr double kLeastPower = 1e-10;

absl::Status CheckEffort(size_t size, size_t transforms) {
  size_t factors = 0;
  size_t rest = size;
  for (size_t factor = 2; factor * factor <= rest; ++factor) {
    for (; rest % factor == 0; rest /= factor) factors += factor;
  }
  if ((factors + rest) * size <= kMostSteps / transforms) return absl::OkStatus();
  return InvalidInput(
      "A spectrum of %d samples would take too long. Take a number of them with small prime "
      "factors, such as a power of two, or fewer.",
      size);
}

// Transforms of one size. A stream's arrays tend to have one, so each thread keeps its last.
class Fourier {
 public:
  static Fourier& For(size_t size) {
    thread_local std::optional<Fourier> last;
    if (!last || last->input_.size() != size) last.emplace(size);
    return *last;
  }

  explicit Fourier(size_t size)
      : plan_(size, /*inverse=*/false), input_(size), output_(size), hann_(size) {
    for (size_t index = 0; index < size; ++index) {
      const double phase =
          2 * std::numbers::pi * static_cast<double>(index) / static_cast<double>(size);
      hann_[index] = (1 - std::cos(phase)) / 2;
    }
  }

  // Of the samples from `first` on, from 0 Hz to half the rate. Valid until the next call.
  absl::Span<const Complex> Transform(const Numbers& samples, size_t first, bool tapers) {
    for (size_t index = 0; index < input_.size(); ++index)
      input_[index] = samples[first + index] * (tapers ? hann_[index] : 1);
    plan_.transform(input_.data(), output_.data());
    return absl::MakeSpan(output_).first((output_.size() / 2) + 1);
  }

 private:
  kissfft<double> plan_;
  std::vector<Complex> input_;
  std::vector<Complex> output_;
  std::vector<double> hann_;
};

absl::StatusOr<std::vector<float>> Magnitudes(Numbers samples) {
  std::vector<float> magnitudes;
  if (samples.size() == 0) return magnitudes;
  NES_RETURN_IF_ERROR(CheckEffort(samples.size(), 1));
  for (const Complex bin : Fourier::For(samples.size()).Transform(samples, 0, /*tapers=*/false))
    magnitudes.push_back(static_cast<float>(std::abs(bin)));
  return magnitudes;
}

// Triangles that lie evenly on the mel scale, each from the peak before it to the one after.
class MelBands {
 public:
  MelBands(size_t bands, double rate, size_t frame) : peaks_(bands + 2) {
    // The scale's own factor cancels out.
    constexpr double kKnee = 700;
    const double top = std::log1p(rate / 2 / kKnee);
    for (size_t peak = 0; peak < peaks_.size(); ++peak) {
      const double hertz =
          kKnee * std::expm1(top * static_cast<double>(peak) / static_cast<double>(bands + 1));
      peaks_[peak] = hertz / rate * static_cast<double>(frame);
    }
  }

  void AppendDecibels(absl::Span<const Complex> bins, std::vector<float>& levels) const {
    for (size_t band = 0; band + 2 < peaks_.size(); ++band) {
      const double low = peaks_[band];
      const double peak = peaks_[band + 1];
      const double high = peaks_[band + 2];
      double power = 0;
      for (auto bin = static_cast<size_t>(low) + 1;
           bin < bins.size() && static_cast<double>(bin) < high; ++bin) {
        const auto place = static_cast<double>(bin);
        power += std::norm(bins[bin]) *
                 std::min((place - low) / (peak - low), (high - place) / (high - peak));
      }
      levels.push_back(static_cast<float>(10 * std::log10(std::max(power, kLeastPower))));
    }
  }

 private:
  std::vector<double> peaks_;  // In bins.
};

absl::StatusOr<std::vector<float>> MelSpectrum(Numbers samples, double rate, int64_t bands,
                                               int64_t frame, int64_t hop) {
  if (!(rate >= 1) || !std::isfinite(rate) || bands < 1 || bands > kMostBands || frame < 0 ||
      hop < 0) {
    return InvalidInput(
        "MEL_SPECTRUM takes at least 1 sample a second, 1 to %d bands, and no negative frame or "
        "hop.",
        kMostBands);
  }
  const size_t size = frame == 0 ? samples.size() : frame;
  const size_t step = hop == 0 ? size : hop;
  std::vector<float> levels;
  if (size == 0 || size > samples.size()) return levels;
  const size_t frames = ((samples.size() - size) / step) + 1;
  NES_RETURN_IF_ERROR(CheckEffort(size, frames));
  NES_RETURN_IF_ERROR(CheckTextSize(frames * bands * sizeof(float)));
  const MelBands mel(bands, rate, size);
  for (size_t index = 0; index < frames; ++index)
    mel.AppendDecibels(Fourier::For(size).Transform(samples, index * step, /*tapers=*/true),
                       levels);
  return levels;
}

const ScalarRegistration kFft(Native<Magnitudes>({
    .name = "FFT",
    .takes = "an array of numbers",
    .summary = "The magnitudes of the Fourier transform of n samples, not scaled: n/2 + 1 of them. "
               "Element k is about (k - 1) / n times the sampling rate.",
    .example = {.sql = "ARGMAX(FFT([0, 1, 0, -1]))", .yields = "2"},
}));

const ScalarRegistration kMelSpectrum(Native<MelSpectrum>({
    .name = "MEL_SPECTRUM",
    .defaults = {Constant::Integer(Type::kInt64, 0), Constant::Integer(Type::kInt64, 0)},
    .takes = "an array of samples, their rate, a number of bands, and perhaps a frame and a hop",
    .summary = "`MEL_SPECTRUM(samples, rate, bands [, frame [, hop]])`: the power in decibels, at "
               "least -100, under a Hann window, in triangular bands on HTK's mel scale up to half "
               "the rate. With `frame`, the bands for each so many samples, `hop` apart.",
    .example = {.sql = "ARRAY_LENGTH(MEL_SPECTRUM([0, 1, 0, -1, 0, 1], 8000, 3, 4, 2))",
                .yields = "6"},
}));

}  // namespace
}  // namespace nes
