#include "nes-runtime/journal/stored_values.h"

namespace nes {

proto::StoredProgress ToProto(const Progress& progress) {
  proto::StoredProgress stored;
  stored.set_watermark(progress.watermark);
  stored.set_has_ended(progress.ended);
  stored.set_last_watermark(progress.last_watermark);
  if (progress.silence)
    stored.set_silent_microseconds(absl::ToInt64Microseconds(*progress.silence));
  stored.set_is_cut_off(progress.is_cut_off);
  stored.set_is_live(progress.is_live);
  stored.set_is_suspended(progress.is_suspended);
  stored.set_whole_from(progress.whole_from);
  return stored;
}

Progress FromProto(const proto::StoredProgress& stored) {
  Progress progress{.watermark = stored.watermark(),
                    .ended = stored.has_ended(),
                    .last_watermark = stored.last_watermark(),
                    .is_cut_off = stored.is_cut_off(),
                    .is_live = stored.is_live(),
                    .is_suspended = stored.is_suspended(),
                    .whole_from = stored.whole_from()};
  if (stored.has_silent_microseconds())
    progress.silence = absl::Microseconds(stored.silent_microseconds());
  return progress;
}

proto::StoredPlace ToProto(const Place& place) {
  proto::StoredPlace stored;
  stored.mutable_numbers()->Add(place.numbers.begin(), place.numbers.end());
  stored.set_bytes(place.bytes);
  return stored;
}

Place FromProto(const proto::StoredPlace& stored) {
  return {.numbers = {stored.numbers().begin(), stored.numbers().end()}, .bytes = stored.bytes()};
}

}  // namespace nes
