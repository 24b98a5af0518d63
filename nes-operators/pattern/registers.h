#pragma once

#include <memory>
#include <vector>

#include "absl/types/span.h"

#include "nes-common/data/batch.h"
#include "nes-operators/saved_state.h"
#include "nes-plan/operators/signals/match.h"

namespace nes {

// The value of one register, laid out so that a column of one row can point at it.
struct RegisterCell {
  struct KeptText;

  alignas(Text) std::array<char, sizeof(Text)> value{};  // As a column holds it, and then zeros.
  uint8_t validity = 0;
  bool has_row = false;
  std::shared_ptr<const KeptText> text;  // What a Text in `value` points into.

  template <typename Stored>
  Stored As() const {
    Stored stored;
    std::memcpy(&stored, value.data(), sizeof(stored));
    return stored;
  }
};

// One for each register: all that a partial match knows of its rows.
using Cells = std::vector<RegisterCell>;

struct OfferedRow {
  const Batch& batch;
  size_t index;
  uint64_t number;  // Grows from row to row.
};

// What can be done with the registers of one pattern. Not safe for concurrent use.
class Registers {
 public:
  Registers(const plan::Match& match, const Schema& input);

  const Schema& schema() const { return schema_; }
  const Cells& blank() const { return blank_; }

  // Whether rows of that variable change that register.
  bool IsAbout(size_t index, size_t variable) const {
    return registers_[index].variable.value_or(variable) == variable;
  }

  void Record(size_t variable, const OfferedRow& row, Cells& cells);
  void Forget(size_t variable, Cells& cells) const;

  // What that register would become by the row. The result lasts only as long as the row's batch.
  void Preview(size_t index, const OfferedRow& row, const Cells& cells, RegisterCell& result) const;

  bool AreEqual(size_t index, const RegisterCell& one, const RegisterCell& other) const;

  // Valid while the cell is.
  ColumnData AsColumn(size_t index, const RegisterCell& cell) const;

  void Save(const Cells& cells, StateWriter& writer) const;
  Cells Restore(StateReader& reader) const;

 private:
  // How to handle the values of a register's type.
  struct Handling {
    void (*read)(const ColumnData& column, size_t row, RegisterCell& cell);
    bool (*precedes)(const RegisterCell& one, const RegisterCell& other);
    void (*add)(const RegisterCell& more, RegisterCell& sum);
    bool is_text;
  };

  // Many partial matches may take one row, and share its text.
  struct LastText {
    uint64_t row = UINT64_MAX;
    RegisterCell cell;
  };

  // These return whether the cell has taken the row's value, which it only borrows.
  bool Update(size_t index, const OfferedRow& row, const Cells& cells, RegisterCell& cell) const;
  bool Aggregate(size_t index, const OfferedRow& row, RegisterCell& cell) const;

  void Read(size_t index, const OfferedRow& row, RegisterCell& cell) const;
  static void Keep(absl::string_view text, RegisterCell& cell);

  const std::vector<plan::Match::Register> registers_;
  const Schema schema_;
  std::vector<Handling> handlings_;
  std::vector<std::vector<size_t>> changed_by_;  // For each variable its registers, the last first.
  std::vector<LastText> last_texts_;
  Cells blank_;
};

}  // namespace nes
