#include "nes-operators/pattern/registers.h"

#include "nes-common/data/memory_account.h"
#include "nes-common/data/type_dispatch.h"
#include "nes-functions/nested/element_order.h"

namespace nes {
namespace {

using Kind = plan::Match::Register::Kind;

template <typename Stored>
void Put(Stored value, RegisterCell& cell) {
  std::memcpy(cell.value.data(), &value, sizeof(value));
}

template <typename Stored>
void ReadValue(const ColumnData& column, size_t row, RegisterCell& cell) {
  cell.validity = column.IsNull(row) ? 0 : 1;
  Put(cell.validity == 0 ? Stored() : column.As<Stored>()[row], cell);
}

template <typename Stored>
bool Precedes(const RegisterCell& one, const RegisterCell& other) {
  return ElementPrecedes(one.As<Stored>(), other.As<Stored>());
}

// Integers are added without a sign, so that they wrap.
template <typename Stored>
void AddTo(const RegisterCell& more, RegisterCell& sum) {
  using Sum = std::conditional_t<std::is_floating_point_v<Stored>, Stored, uint64_t>;
  Put(sum.As<Sum>() + more.As<Sum>(), sum);
}

}  // namespace

struct RegisterCell::KeptText {
  std::string bytes;  // With the padding that a Text needs.
  MemoryCharge charge;
};

Registers::Registers(const plan::Match& match, const Schema& input)
    : registers_(match.registers),
      schema_(match.Output(input)),
      changed_by_(match.variables.size()),
      last_texts_(schema_.size()),
      blank_(schema_.size()) {
  for (size_t index = 0; index < schema_.size(); ++index) {
    DispatchOnStorage(schema_[index].type, [&]<typename Stored>() {
      handlings_.push_back(
          {ReadValue<Stored>, Precedes<Stored>, AddTo<Stored>, std::is_same_v<Stored, Text>});
      Put(Stored(), blank_[index]);
    });
    blank_[index].validity = registers_[index].kind == Kind::kCount ? 1 : 0;
  }
  for (size_t variable = 0; variable < changed_by_.size(); ++variable) {
    for (size_t index = schema_.size(); index-- > 0;) {
      if (IsAbout(index, variable)) changed_by_[variable].push_back(index);
    }
  }
}

void Registers::Read(size_t index, const OfferedRow& row, RegisterCell& cell) const {
  cell.has_row = true;
  if (const std::optional<size_t>& column = registers_[index].column)
    return handlings_[index].read(row.batch.columns[*column], row.index, cell);
  cell.validity = 1;
  Put(row.number, cell);
}

bool Registers::Update(size_t index, const OfferedRow& row, const Cells& cells,
                       RegisterCell& cell) const {
  const auto& [kind, variable, column, nearer, name] = registers_[index];
  if (kind != Kind::kFirst && kind != Kind::kLast) return Aggregate(index, row, cell);
  if (kind == Kind::kLast && nearer) {
    cell = cells[*nearer];
    return false;
  }
  if (kind == Kind::kFirst && (cell.has_row || (nearer && !cells[*nearer].has_row))) return false;
  Read(index, row, cell);
  return true;
}

bool Registers::Aggregate(size_t index, const OfferedRow& row, RegisterCell& cell) const {
  const auto& [kind, variable, column, nearer, name] = registers_[index];
  if (column && row.batch.columns[*column].IsNull(row.index)) return false;
  if (kind == Kind::kCount) {
    Put(cell.As<uint64_t>() + 1, cell);
    return false;
  }
  RegisterCell next;
  Read(index, row, next);
  const Handling& handling = handlings_[index];
  if (cell.has_row && kind == Kind::kSum) handling.add(next, cell);
  const bool replaces = !cell.has_row || (kind == Kind::kLeast && handling.precedes(next, cell)) ||
                        (kind == Kind::kGreatest && handling.precedes(cell, next));
  if (replaces) cell = std::move(next);
  return replaces;
}

// A register with an offset takes what the nearer one had before, and so is updated first.
void Registers::Record(size_t variable, const OfferedRow& row, Cells& cells) {
  for (const size_t index : changed_by_[variable]) {
    RegisterCell& cell = cells[index];
    if (!Update(index, row, cells, cell) || !handlings_[index].is_text) continue;
    LastText& last = last_texts_[index];
    if (std::exchange(last.row, row.number) != row.number) {
      Keep(cell.As<Text>().view(), cell);
      last.cell = cell;
    } else {
      cell = last.cell;
    }
  }
}

void Registers::Keep(absl::string_view text, RegisterCell& cell) {
  auto kept = std::make_shared<RegisterCell::KeptText>();
  kept->bytes.resize(text.size() + kTextPadding);
  std::ranges::copy(text, kept->bytes.begin());
  kept->charge.Set(sizeof(*kept) + kept->bytes.size());
  Put(Text{.data = kept->bytes.data(), .size = text.size()}, cell);
  cell.text = std::move(kept);
}

void Registers::Forget(size_t variable, Cells& cells) const {
  for (const size_t index : changed_by_[variable]) {
    if (registers_[index].variable) cells[index] = blank_[index];
  }
}

void Registers::Preview(size_t index, const OfferedRow& row, const Cells& cells,
                        RegisterCell& result) const {
  result = cells[index];
  Update(index, row, cells, result);
}

bool Registers::AreEqual(size_t index, const RegisterCell& one, const RegisterCell& other) const {
  if (one.validity != other.validity || one.has_row != other.has_row) return false;
  if (!handlings_[index].is_text) return one.value == other.value;
  return one.As<Text>().view() == other.As<Text>().view();
}

// A batch has no way to say that it is only read.
ColumnData Registers::AsColumn(size_t index, const RegisterCell& cell) const {
  auto& open = const_cast<RegisterCell&>(cell);
  return {.values = open.value.data(),
          .validity = schema_[index].nullable ? &open.validity : nullptr};
}

void Registers::Save(const Cells& cells, StateWriter& writer) const {
  for (size_t index = 0; index < cells.size(); ++index) {
    const RegisterCell& cell = cells[index];
    writer.WriteFlag(cell.has_row);
    writer.WriteFlag(cell.validity != 0);
    if (handlings_[index].is_text) {
      writer.WriteBytes(cell.As<Text>().view());
    } else {
      writer.WriteNumber(cell.As<int64_t>());
    }
  }
}

Cells Registers::Restore(StateReader& reader) const {
  Cells cells = blank_;
  for (size_t index = 0; index < cells.size(); ++index) {
    RegisterCell& cell = cells[index];
    cell.has_row = reader.ReadFlag();
    cell.validity = reader.ReadFlag() ? 1 : 0;
    if (handlings_[index].is_text) {
      Keep(reader.ReadBytes(), cell);
    } else {
      Put(reader.ReadNumber(), cell);
    }
  }
  return cells;
}

}  // namespace nes
