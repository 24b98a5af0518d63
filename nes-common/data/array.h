// An array, packed into one Text:
//
//   header     a uint32: twice the number of elements, plus one if any is NULL
//   validity   only if any is NULL: a bit for each element, lowest first, set unless it is NULL
//   ends       only for text and JSON: a uint32 for each element, where it ends within `values`
//   values     the elements, one after the other. A NULL is zeros, or an empty text.
//
// The empty array is the empty text. Nothing is aligned. Each array has one packing, so arrays are
// hashed and tested for equality as bytes.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>

#include "absl/strings/string_view.h"

#include "nes-common/data/text.h"
#include "nes-common/data/type.h"

namespace nes {

// Reads a packed array in place. It stays within the bytes, whatever they are.
class ArrayView {
 public:
  // If the parts of `packed` do not add up to its size, the view is empty.
  ArrayView(Type element_type, Text packed);

  Type element_type() const { return element_type_; }
  size_t size() const { return size_; }
  bool is_well_formed() const { return is_well_formed_; }
  bool has_nulls() const { return validity_ != nullptr; }

  // For a type of fixed width, size() values as a column holds them, but not aligned.
  absl::string_view values() const { return values_; }

  // These REQUIRE: index < size(). `Stored` is what DispatchOnStorage gives for the elements.
  bool IsNull(size_t index) const {
    return has_nulls() && ((validity_[index / 8] >> (index % 8)) & 1) == 0;
  }

  absl::string_view BytesOf(size_t index) const;

  template <typename Stored>
  Stored Get(size_t index) const {
    if constexpr (std::is_same_v<Stored, Text>) {
      const absl::string_view bytes = BytesOf(index);
      return {.data = bytes.data(), .size = bytes.size()};
    } else {
      Stored value{};
      std::memcpy(&value, values_.data() + (index * sizeof(value)), sizeof(value));
      return value;
    }
  }

 private:
  size_t EndOf(size_t index) const;

  Type element_type_;
  size_t size_ = 0;
  bool is_well_formed_ = true;
  const uint8_t* validity_ = nullptr;
  const char* ends_ = nullptr;
  absl::string_view values_;
};

// Collects elements and packs them. Its user keeps the result under 2 GiB.
class ArrayBuilder {
 public:
  explicit ArrayBuilder(Type element_type) : element_type_(element_type) {}

  Type element_type() const { return element_type_; }

  void AppendNull();

  // REQUIRES: they are a text, or as wide as the type.
  void AppendBytes(absl::string_view bytes);

  // REQUIRES: `Stored` is what DispatchOnStorage gives for the elements.
  template <typename Stored>
  void Append(Stored value) {
    if constexpr (std::is_same_v<Stored, Text>) {
      AppendBytes(value.view());
    } else {
      if constexpr (std::is_floating_point_v<Stored>) {
        if (std::isnan(value)) value = std::numeric_limits<Stored>::quiet_NaN();
      }
      AppendBytes({reinterpret_cast<const char*>(&value), sizeof(value)});
    }
  }

  // The elements [begin, end) of an array of the same type.
  void AppendRange(const ArrayView& array, size_t begin, size_t end);

  size_t packed_size() const;

  // Writes packed_size() bytes.
  void PackInto(char* bytes) const;

 private:
  void EndElement(bool is_null);

  Type element_type_;
  size_t size_ = 0;
  bool has_nulls_ = false;
  std::string validity_;
  std::string ends_;
  std::string values_;
};

}  // namespace nes
