#include "nes-compiler/backend/ir_builder.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

#include "nes-common/status.h"

namespace nes {
namespace {

namespace arith = mlir::arith;
namespace scf = mlir::scf;
namespace LLVM = mlir::LLVM;

mlir::Value Unwrap(IrValue value) { return mlir::Value::getFromOpaquePointer(value.handle); }

IrValue Wrap(mlir::Value value) { return {value.getAsOpaquePointer()}; }

llvm::SmallVector<mlir::Value> UnwrapAll(absl::Span<const IrValue> values) {
  return llvm::map_to_vector(values, Unwrap);
}

IrValues WrapAll(mlir::ValueRange values) {
  IrValues wrapped;
  for (const mlir::Value value : values) wrapped.push_back(Wrap(value));
  return wrapped;
}

llvm::SmallVector<mlir::Type> TypesOf(absl::Span<const IrValue> values) {
  return llvm::map_to_vector(values, [](IrValue value) { return Unwrap(value).getType(); });
}

bool IsFloat(IrValue value) { return mlir::isa<mlir::FloatType>(Unwrap(value).getType()); }

}  // namespace

struct IrBuilder::State {
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::ImplicitLocOpBuilder builder{mlir::UnknownLoc::get(&context), &context};
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(builder.getLoc());
  mlir::Block* entry = nullptr;  // Of the function being built.
  size_t hoisted = 0;

  template <typename Operation, typename... Arguments>
  IrValue Emit(Arguments... arguments) {
    return Wrap(builder.create<Operation>(arguments...)->getResult(0));
  }

  template <typename Signed, typename Unsigned, typename Floating>
  IrValue Arithmetic(Sign sign, IrValue left, IrValue right) {
    if (IsFloat(left)) return Emit<Floating>(Unwrap(left), Unwrap(right));
    if (sign == Sign::kSigned) return Emit<Signed>(Unwrap(left), Unwrap(right));
    return Emit<Unsigned>(Unwrap(left), Unwrap(right));
  }

  IrValue Compare(arith::CmpIPredicate integers, arith::CmpFPredicate floats, IrValue left,
                  IrValue right) {
    if (IsFloat(left)) return Emit<arith::CmpFOp>(floats, Unwrap(left), Unwrap(right));
    return Emit<arith::CmpIOp>(integers, Unwrap(left), Unwrap(right));
  }

  mlir::Type TypeOf(IrType type) {
    switch (type) {
      case IrType::kBit:
        return builder.getI1Type();
      case IrType::kInt8:
        return builder.getI8Type();
      case IrType::kInt16:
        return builder.getI16Type();
      case IrType::kInt32:
        return builder.getI32Type();
      case IrType::kInt64:
        return builder.getI64Type();
      case IrType::kFloat32:
        return builder.getF32Type();
      case IrType::kFloat64:
        return builder.getF64Type();
      case IrType::kPointer:
        return LLVM::LLVMPointerType::get(&context);
    }
    NES_UNREACHABLE();
  }

  // Fills a new region with one block. Operations whose types follow from their bodies are made
  // after those, and take the regions over.
  std::unique_ptr<mlir::Region> BuildRegion(mlir::TypeRange arguments,
                                            absl::FunctionRef<void(const IrValues&)> fill) {
    const mlir::OpBuilder::InsertionGuard guard(builder);
    auto region = std::make_unique<mlir::Region>();
    const llvm::SmallVector<mlir::Location> locations(arguments.size(), builder.getLoc());
    fill(WrapAll(builder.createBlock(region.get(), {}, arguments, locations)->getArguments()));
    return region;
  }
};

IrBuilder::IrBuilder() : state_(std::make_unique<State>()) {
  state_->context.loadDialect<arith::ArithDialect, scf::SCFDialect, LLVM::LLVMDialect>();
}

IrBuilder::~IrBuilder() = default;

void IrBuilder::Function(absl::string_view name, absl::Span<const IrType> parameters,
                         absl::FunctionRef<IrValue(const IrValues&)> body) {
  mlir::ImplicitLocOpBuilder& builder = state_->builder;
  const auto types =
      llvm::map_to_vector(parameters, [&](IrType type) { return state_->TypeOf(type); });
  builder.setInsertionPointToEnd(state_->module->getBody());
  auto function = builder.create<LLVM::LLVMFuncOp>(
      std::string(name), LLVM::LLVMFunctionType::get(builder.getI64Type(), types));
  state_->entry = function.addEntryBlock(builder);
  state_->hoisted = 0;
  builder.setInsertionPointToEnd(state_->entry);
  const IrValue result = body(WrapAll(state_->entry->getArguments()));
  builder.create<LLVM::ReturnOp>(Unwrap(result));
}

IrValue IrBuilder::Hoisted(absl::FunctionRef<IrValue()> emit) {
  // More would not fit the registers, and allocating those takes quadratic time.
  constexpr size_t kMostHoisted = 24;
  if (++state_->hoisted > kMostHoisted) return emit();
  const mlir::OpBuilder::InsertionGuard guard(state_->builder);
  state_->builder.setInsertionPointToStart(state_->entry);
  return emit();
}

IrValue IrBuilder::Integer(IrType type, uint64_t bits) {
  const mlir::Type integer = state_->TypeOf(type);
  const llvm::APInt value = llvm::APInt(64, bits).trunc(integer.getIntOrFloatBitWidth());
  return state_->Emit<arith::ConstantOp>(state_->builder.getIntegerAttr(integer, value));
}

IrValue IrBuilder::Float(IrType type, double value) {
  return state_->Emit<arith::ConstantOp>(state_->builder.getFloatAttr(state_->TypeOf(type), value));
}

IrValue IrBuilder::Add(IrValue left, IrValue right) {
  return state_->Arithmetic<arith::AddIOp, arith::AddIOp, arith::AddFOp>({}, left, right);
}

IrValue IrBuilder::Subtract(IrValue left, IrValue right) {
  return state_->Arithmetic<arith::SubIOp, arith::SubIOp, arith::SubFOp>({}, left, right);
}

IrValue IrBuilder::Multiply(IrValue left, IrValue right) {
  return state_->Arithmetic<arith::MulIOp, arith::MulIOp, arith::MulFOp>({}, left, right);
}

IrValue IrBuilder::Divide(Sign sign, IrValue left, IrValue right) {
  return state_->Arithmetic<arith::DivSIOp, arith::DivUIOp, arith::DivFOp>(sign, left, right);
}

IrValue IrBuilder::Remainder(Sign sign, IrValue left, IrValue right) {
  return state_->Arithmetic<arith::RemSIOp, arith::RemUIOp, arith::RemFOp>(sign, left, right);
}

IrValue IrBuilder::NegateFloat(IrValue operand) {
  return state_->Emit<arith::NegFOp>(Unwrap(operand));
}

IrValue IrBuilder::And(IrValue left, IrValue right) {
  return state_->Emit<arith::AndIOp>(Unwrap(left), Unwrap(right));
}

IrValue IrBuilder::Or(IrValue left, IrValue right) {
  return state_->Emit<arith::OrIOp>(Unwrap(left), Unwrap(right));
}

IrValue IrBuilder::Xor(IrValue left, IrValue right) {
  return state_->Emit<arith::XOrIOp>(Unwrap(left), Unwrap(right));
}

IrValue IrBuilder::ShiftLeft(IrValue value, IrValue bits) {
  return state_->Emit<arith::ShLIOp>(Unwrap(value), Unwrap(bits));
}

IrValue IrBuilder::ShiftRight(IrValue value, IrValue bits) {
  return state_->Emit<arith::ShRUIOp>(Unwrap(value), Unwrap(bits));
}

IrValue IrBuilder::Equal(IrValue left, IrValue right) {
  if (mlir::isa<LLVM::LLVMPointerType>(Unwrap(left).getType())) {
    return state_->Emit<LLVM::ICmpOp>(LLVM::ICmpPredicate::eq, Unwrap(left), Unwrap(right));
  }
  return state_->Compare(arith::CmpIPredicate::eq, arith::CmpFPredicate::OEQ, left, right);
}

IrValue IrBuilder::Less(Sign sign, IrValue left, IrValue right) {
  const auto integers =
      sign == Sign::kSigned ? arith::CmpIPredicate::slt : arith::CmpIPredicate::ult;
  return state_->Compare(integers, arith::CmpFPredicate::OLT, left, right);
}

IrValue IrBuilder::LessOrEqual(Sign sign, IrValue left, IrValue right) {
  const auto integers =
      sign == Sign::kSigned ? arith::CmpIPredicate::sle : arith::CmpIPredicate::ule;
  return state_->Compare(integers, arith::CmpFPredicate::OLE, left, right);
}

IrValue IrBuilder::Select(IrValue condition, IrValue if_true, IrValue if_false) {
  return state_->Emit<arith::SelectOp>(Unwrap(condition), Unwrap(if_true), Unwrap(if_false));
}

IrValue IrBuilder::Convert(Sign sign, IrValue value, IrType type) {
  const mlir::Value from = Unwrap(value);
  const mlir::Type to = state_->TypeOf(type);
  if (from.getType() == to) return value;
  const unsigned from_width = from.getType().getIntOrFloatBitWidth();
  const unsigned to_width = to.getIntOrFloatBitWidth();
  const bool is_signed = sign == Sign::kSigned;
  if (IsFloat(value) && mlir::isa<mlir::FloatType>(to)) {
    if (to_width > from_width) return state_->Emit<arith::ExtFOp>(to, from);
    return state_->Emit<arith::TruncFOp>(to, from);
  }
  if (IsFloat(value)) {
    return Call(
        absl::StrFormat("llvm.fpto%si.sat.i%d.f%d", is_signed ? "s" : "u", to_width, from_width),
        nullptr, type, {value});
  }
  if (mlir::isa<mlir::FloatType>(to)) {
    if (is_signed) return state_->Emit<arith::SIToFPOp>(to, from);
    return state_->Emit<arith::UIToFPOp>(to, from);
  }
  if (to_width < from_width) return state_->Emit<arith::TruncIOp>(to, from);
  if (is_signed) return state_->Emit<arith::ExtSIOp>(to, from);
  return state_->Emit<arith::ExtUIOp>(to, from);
}

IrValue IrBuilder::Offset(IrValue pointer, IrValue bytes) {
  const llvm::SmallVector<mlir::Value> indices = {Unwrap(bytes)};
  return state_->Emit<LLVM::GEPOp>(state_->TypeOf(IrType::kPointer), state_->TypeOf(IrType::kInt8),
                                   Unwrap(pointer), mlir::ValueRange(indices));
}

IrValue IrBuilder::Load(IrType type, IrValue pointer) {
  return state_->Emit<LLVM::LoadOp>(state_->TypeOf(type), Unwrap(pointer), /*alignment=*/1U);
}

void IrBuilder::Store(IrValue value, IrValue pointer) {
  state_->builder.create<LLVM::StoreOp>(Unwrap(value), Unwrap(pointer), /*alignment=*/1U);
}

void IrBuilder::PrefetchForWrite(IrValue pointer) {
  state_->builder.create<LLVM::Prefetch>(Unwrap(pointer), /*rw=*/1U, /*hint=*/3U, /*cache=*/1U);
}

IrValue IrBuilder::Call(absl::string_view name, void* address, IrType result,
                        const IrValues& arguments) {
  const std::string symbol(name);
  auto function = state_->module->lookupSymbol<LLVM::LLVMFuncOp>(symbol);
  if (!function) {
    const mlir::OpBuilder::InsertionGuard guard(state_->builder);
    state_->builder.setInsertionPointToStart(state_->module->getBody());
    function = state_->builder.create<LLVM::LLVMFuncOp>(
        symbol, LLVM::LLVMFunctionType::get(state_->TypeOf(result), TypesOf(arguments)));
    if (address != nullptr) native_functions_[symbol] = address;
  }
  return state_->Emit<LLVM::CallOp>(function, mlir::ValueRange(UnwrapAll(arguments)));
}

IrValue IrBuilder::For(IrValue begin, IrValue end, IrValue carried,
                       absl::FunctionRef<IrValue(IrValue, IrValue)> body) {
  mlir::ImplicitLocOpBuilder& builder = state_->builder;
  const mlir::Value step = Unwrap(Int64(1));
  auto loop = builder.create<scf::ForOp>(Unwrap(begin), Unwrap(end), step, UnwrapAll({carried}));
  const mlir::OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(loop.getBody());
  const IrValue next = body(Wrap(loop.getInductionVar()), Wrap(loop.getRegionIterArgs()[0]));
  builder.create<scf::YieldOp>(Unwrap(next));
  return Wrap(loop.getResult(0));
}

IrValues IrBuilder::Repeat(IrValue carried, absl::FunctionRef<IrValues(IrValue)> body) {
  mlir::ImplicitLocOpBuilder& builder = state_->builder;
  llvm::SmallVector<mlir::Type> types;
  const auto round = state_->BuildRegion(TypesOf({carried}), [&](const IrValues& arguments) {
    const IrValues values = body(arguments[0]);
    const auto results = absl::MakeConstSpan(values).subspan(1);
    types = TypesOf(results);
    builder.create<scf::ConditionOp>(Unwrap(values[0]), UnwrapAll(results));
  });
  const auto again = state_->BuildRegion(types, [&](const IrValues& arguments) {
    builder.create<scf::YieldOp>(Unwrap(arguments[0]));
  });
  auto loop = builder.create<scf::WhileOp>(types, UnwrapAll({carried}));
  loop.getBefore().takeBody(*round);
  loop.getAfter().takeBody(*again);
  return WrapAll(loop.getResults());
}

IrValues IrBuilder::If(IrValue condition, absl::FunctionRef<IrValues()> if_true,
                       absl::FunctionRef<IrValues()> if_false) {
  llvm::SmallVector<mlir::Type> types;
  const auto build_side = [&](absl::FunctionRef<IrValues()> side) {
    return state_->BuildRegion({}, [&](const IrValues& /*arguments*/) {
      const IrValues results = side();
      types = TypesOf(results);
      state_->builder.create<scf::YieldOp>(UnwrapAll(results));
    });
  };
  const auto true_side = build_side(if_true);
  const auto false_side = build_side(if_false);
  auto branch = state_->builder.create<scf::IfOp>(types, Unwrap(condition));
  branch.getThenRegion().takeBody(*true_side);
  branch.getElseRegion().takeBody(*false_side);
  return WrapAll(branch.getResults());
}

std::string IrBuilder::Print() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  state_->module->print(stream);
  return text;
}

mlir::ModuleOp IrBuilder::module() const { return *state_->module; }

}  // namespace nes
