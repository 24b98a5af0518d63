#include "nes-common/data/array.h"

#include <algorithm>

#include "nes-common/data/batch.h"

namespace nes {
namespace {

using Count = uint32_t;

size_t LoadCount(const char* bytes) {
  Count count = 0;
  std::memcpy(&count, bytes, sizeof(count));
  return count;
}

void StoreCount(size_t count, char* bytes) {
  const auto narrow = static_cast<Count>(count);
  std::memcpy(bytes, &narrow, sizeof(narrow));
}

}  // namespace

ArrayView::ArrayView(Type element_type, Text packed)
    : element_type_(element_type), is_well_formed_(packed.size == 0) {
  if (packed.size < sizeof(Count)) return;
  const size_t header = LoadCount(packed.data);
  const size_t count = header / 2;
  const bool marks_nulls = header % 2 != 0;
  const bool has_ends = IsStoredAsText(element_type);
  const size_t ends_start = sizeof(Count) + (marks_nulls ? ValidityBytes(count) : 0);
  const size_t values_start = ends_start + (has_ends ? count * sizeof(Count) : 0);
  if (count == 0 || values_start > packed.size) return;
  const size_t values_size = has_ends ? LoadCount(packed.data + values_start - sizeof(Count))
                                      : count * WidthOf(element_type);
  if (values_size != packed.size - values_start) return;

  is_well_formed_ = true;
  size_ = count;
  if (marks_nulls) validity_ = reinterpret_cast<const uint8_t*>(packed.data + sizeof(Count));
  if (has_ends) ends_ = packed.data + ends_start;
  values_ = packed.view().substr(values_start);
}

size_t ArrayView::EndOf(size_t index) const {
  if (ends_ == nullptr) return (index + 1) * WidthOf(element_type_);
  return std::min(LoadCount(ends_ + (index * sizeof(Count))), values_.size());
}

absl::string_view ArrayView::BytesOf(size_t index) const {
  const size_t begin = index == 0 ? 0 : EndOf(index - 1);
  return values_.substr(begin, std::max(begin, EndOf(index)) - begin);
}

void ArrayBuilder::AppendNull() {
  if (!IsStoredAsText(element_type_)) values_.append(WidthOf(element_type_), '\0');
  has_nulls_ = true;
  EndElement(true);
}

void ArrayBuilder::AppendBytes(absl::string_view bytes) {
  values_.append(bytes.data(), bytes.size());
  EndElement(false);
}

void ArrayBuilder::AppendRange(const ArrayView& array, size_t begin, size_t end) {
  for (size_t index = begin; index < end; ++index) {
    if (array.IsNull(index)) {
      AppendNull();
    } else {
      AppendBytes(array.BytesOf(index));
    }
  }
}

void ArrayBuilder::EndElement(bool is_null) {
  if (size_ % 8 == 0) validity_ += '\0';
  if (!is_null) validity_.back() = static_cast<char>(validity_.back() | (1 << (size_ % 8)));
  if (IsStoredAsText(element_type_)) {
    ends_.append(sizeof(Count), '\0');
    StoreCount(values_.size(), &ends_[size_ * sizeof(Count)]);
  }
  ++size_;
}

size_t ArrayBuilder::packed_size() const {
  if (size_ == 0) return 0;
  return sizeof(Count) + (has_nulls_ ? validity_.size() : 0) + ends_.size() + values_.size();
}

void ArrayBuilder::PackInto(char* bytes) const {
  if (size_ == 0) return;
  StoreCount((2 * size_) + (has_nulls_ ? 1 : 0), bytes);
  bytes += sizeof(Count);
  if (has_nulls_) bytes = std::ranges::copy(validity_, bytes).out;
  bytes = std::ranges::copy(ends_, bytes).out;
  std::ranges::copy(values_, bytes);
}

}  // namespace nes
