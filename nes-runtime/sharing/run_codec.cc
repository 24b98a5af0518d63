#include "nes-runtime/sharing/run_codec.h"

#include <utility>

#include "nes-runtime/sharing/broadcast.h"

namespace nes {
namespace {

struct Header {
  uint64_t number;
  size_t block_size;
  uint64_t position;
  uint64_t offset;
  size_t skipped_lines;
  size_t findings;  // Counts from 1; 0 for a run without a format.
  SampleMark sample;
  Instant arrival;
  Ending ending;
  bool precedes_overlong;
};

}  // namespace

size_t RunCodec::Parcel::size() const { return sizeof(Header) + run.records.size; }

std::string RunCodec::Pack(const Parcel& parcel) {
  const RecordRun& run = parcel.run;
  Findings findings{run.format, run.warnings};
  if (run.format != nullptr && (findings_.empty() || findings_.back() != findings))
    findings_.push_back(std::move(findings));
  const Header header{.number = parcel.number,
                      .block_size = parcel.block_size,
                      .position = run.position,
                      .offset = run.offset,
                      .skipped_lines = run.skipped_lines,
                      .findings = run.format == nullptr ? 0 : findings_.size(),
                      .sample = parcel.sample,
                      .arrival = parcel.arrival,
                      .ending = parcel.ending,
                      .precedes_overlong = run.precedes_overlong};
  return PackParcel(header, run.records.view());
}

std::shared_ptr<RunCodec::Parcel> RunCodec::Unpack(absl::string_view packed) const {
  Header header{};
  const absl::string_view records = UnpackParcel(packed, header);
  const Findings findings = header.findings == 0 ? Findings() : findings_[header.findings - 1];
  auto parcel = std::make_shared<Parcel>(Parcel{.number = header.number,
                                                .block_size = header.block_size,
                                                .ending = header.ending,
                                                .sample = header.sample,
                                                .arrival = header.arrival});
  parcel->memory.Reserve(records.size());
  parcel->run = {.format = findings.format,
                 .records = parcel->memory.Copy(records),
                 .position = header.position,
                 .offset = header.offset,
                 .skipped_lines = header.skipped_lines,
                 .precedes_overlong = header.precedes_overlong,
                 .warnings = findings.warnings};
  return parcel;
}

}  // namespace nes
