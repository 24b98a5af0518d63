#include "nes-connectors/file/packing/inflater.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <utility>

#include "nes-common/status.h"
#include "nes-connectors/file/packing/signature.h"

namespace nes {
namespace {

constexpr int kGzipWindowBits = MAX_WBITS + 16;
constexpr char kFirstMagicByte = '\x1F';

absl::Status OutOfMemory() {
  return absl::ResourceExhaustedError("There is no memory left to unpack gzip.");
}

}  // namespace

void Inflater::EndStream::operator()(z_stream_s* stream) const {
  inflateEnd(stream);
  delete stream;
}

absl::StatusOr<size_t> Inflater::Inflate(absl::string_view& packed, absl::Span<char> room) {
  const absl::Span<char> whole_room = room;
  do {
    if (member_ == nullptr) NES_RETURN_IF_ERROR(SeekMember(packed));
    if (member_ != nullptr) NES_RETURN_IF_ERROR(InflateMember(packed, room));
  } while (!packed.empty() && !room.empty());
  const absl::string_view output(whole_room.data(), whole_room.size() - room.size());
  if (!output.empty() && !std::exchange(has_output_, true)) {
    NES_RETURN_IF_ERROR(CheckInflated(output));
  }
  return output.size();
}

absl::Status Inflater::SeekMember(absl::string_view& packed) {
  packed.remove_prefix(std::min(packed.find_first_not_of('\0'), packed.size()));
  if (packed.empty()) return absl::OkStatus();
  if (has_given_up_ || packed.front() != kFirstMagicByte) {
    has_given_up_ = true;
    packed.remove_prefix(packed.size());
    return absl::OkStatus();
  }
  member_.reset(new z_stream());
  return inflateInit2(member_.get(), kGzipWindowBits) == Z_OK ? absl::OkStatus() : OutOfMemory();
}

absl::Status Inflater::InflateMember(absl::string_view& packed, absl::Span<char>& room) {
  z_stream& stream = *member_;
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = static_cast<uInt>(room.size());
  const int result = inflate(&stream, Z_NO_FLUSH);
  packed.remove_prefix(packed.size() - stream.avail_in);
  room.remove_prefix(room.size() - stream.avail_out);

  // Z_BUF_ERROR only says that there was nothing to do.
  if (result == Z_OK || result == Z_BUF_ERROR) return absl::OkStatus();
  if (result == Z_MEM_ERROR) return OutOfMemory();
  if (result != Z_STREAM_END) {
    return absl::DataLossError(absl::StrFormat(
        "The gzip data is damaged (%s). Get a fresh copy, and test it with `gzip -t`.",
        stream.msg != nullptr ? stream.msg : zError(result)));
  }
  member_.reset();
  ++whole_members_;
  return absl::OkStatus();
}

absl::Status Inflater::CheckEnd() const {
  if (member_ != nullptr) {
    return absl::DataLossError(
        "The gzip data is cut short. Wait until it is completely written, or get a fresh copy.");
  }
  if (!has_given_up_) return absl::OkStatus();
  if (whole_members_ == 0) return InvalidInput("The data is not gzip. Leave out `compression`.");
  return absl::DataLossError(
      "The gzip data is followed by bytes that are not gzip. If something was appended, pack that "
      "too.");
}

}  // namespace nes
