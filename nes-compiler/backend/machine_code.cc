#include "nes-compiler/backend/machine_code.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"

#include "nes-common/status.h"

namespace nes {
namespace {

namespace orc = llvm::orc;

// In instructions. Optimizing takes more than linear time: minutes for a list of thousands of
// values.
constexpr size_t kLargestOptimized = 4000;

absl::Status Failure(absl::string_view reason) {
  return absl::InternalError(absl::StrCat("Cannot compile the query: ", reason));
}

absl::Status ToStatus(llvm::Error error) {
  return error ? Failure(llvm::toString(std::move(error))) : absl::OkStatus();
}

template <typename Result>
absl::StatusOr<Result> ToStatusOr(llvm::Expected<Result> expected) {
  if (!expected) return ToStatus(expected.takeError());
  return std::move(*expected);
}

// The `scf.if`s directly in a loop's body, of which there may be thousands, last to first.
llvm::SmallVector<mlir::Operation*> ConditionalsInLoops(mlir::ModuleOp module) {
  llvm::SmallVector<mlir::Operation*> conditionals;
  module.walk([&](mlir::scf::ForOp loop) {
    for (mlir::scf::IfOp conditional : loop.getBody()->getOps<mlir::scf::IfOp>()) {
      conditionals.push_back(conditional);
    }
  });
  std::ranges::reverse(conditionals);
  return conditionals;
}

// A conditional splits its block and moves all that follows, so in their own order many of them
// would take quadratic time.
mlir::LogicalResult LowerConditionalsInLoops(mlir::ModuleOp module) {
  mlir::MLIRContext& context = *module.getContext();
  mlir::RewritePatternSet patterns(&context);
  mlir::populateSCFToControlFlowConversionPatterns(patterns);
  mlir::ConversionTarget target(context);
  target.markUnknownOpDynamicallyLegal(
      [](mlir::Operation* operation) { return !mlir::isa<mlir::scf::IfOp>(operation); });
  return mlir::applyPartialConversion(ConditionalsInLoops(module), target, std::move(patterns));
}

// Turns structured control flow into branches, and everything into the llvm dialect.
mlir::LogicalResult LowerToLlvmDialect(mlir::ModuleOp module) {
  mlir::MLIRContext& context = *module.getContext();
  mlir::LLVMTypeConverter types(&context);
  mlir::RewritePatternSet patterns(&context);
  mlir::populateSCFToControlFlowConversionPatterns(patterns);
  mlir::cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
  mlir::arith::populateArithToLLVMConversionPatterns(types, patterns);
  mlir::LLVMConversionTarget target(context);
  target.addLegalOp<mlir::ModuleOp>();
  return mlir::applyFullConversion(module, target, std::move(patterns));
}

// Kernels are single loops, already in SSA form and with their invariants hoisted, so a few passes
// will do. Every further one would delay the start of each query.
void Optimize(llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder analyses(&machine);
  analyses.registerLoopAnalyses(loops);
  analyses.registerFunctionAnalyses(functions);
  analyses.registerCGSCCAnalyses(call_graph);
  analyses.registerModuleAnalyses(modules);
  analyses.crossRegisterProxies(loops, functions, call_graph, modules);

  llvm::FunctionPassManager passes;
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::InstCombinePass());
  passes.addPass(llvm::SimplifyCFGPass());
  passes.addPass(llvm::createFunctionToLoopPassAdaptor(llvm::LoopRotatePass()));
  passes.addPass(llvm::InstCombinePass());
  llvm::createModuleToFunctionPassAdaptor(std::move(passes)).run(module, modules);
}

absl::StatusOr<orc::ThreadSafeModule> TranslateAndOptimize(mlir::ModuleOp module,
                                                           orc::JITTargetMachineBuilder& host) {
  mlir::registerBuiltinDialectTranslation(*module.getContext());
  mlir::registerLLVMDialectTranslation(*module.getContext());
  auto context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> translated = mlir::translateModuleToLLVMIR(module, *context);
  if (translated == nullptr) return Failure("the generated code cannot be translated.");
  NES_ASSIGN_OR_RETURN(const auto machine, ToStatusOr(host.createTargetMachine()));
  translated->setDataLayout(machine->createDataLayout());
  translated->setTargetTriple(machine->getTargetTriple().str());
  if (translated->getInstructionCount() <= kLargestOptimized) {
    Optimize(*translated, *machine);
  } else {
    host.setCodeGenOptLevel(llvm::CodeGenOptLevel::None);
  }
  return orc::ThreadSafeModule(std::move(translated), std::move(context));
}

absl::Status DefineNativeFunctions(const IrBuilder& ir, orc::LLJIT& jit) {
  orc::SymbolMap symbols;
  for (const auto& [name, address] : ir.native_functions()) {
    symbols[jit.mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                          llvm::JITSymbolFlags::Exported};
  }
  return ToStatus(jit.getMainJITDylib().define(orc::absoluteSymbols(std::move(symbols))));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const MachineCode>> MachineCode::Compile(IrBuilder& ir) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  ir.module().getContext()->loadDialect<mlir::cf::ControlFlowDialect>();
  if (mlir::failed(mlir::verify(ir.module())) ||
      mlir::failed(LowerConditionalsInLoops(ir.module())) ||
      mlir::failed(LowerToLlvmDialect(ir.module()))) {
    return Failure("the generated code is not valid.");
  }
  NES_ASSIGN_OR_RETURN(auto host, ToStatusOr(orc::JITTargetMachineBuilder::detectHost()));
  NES_ASSIGN_OR_RETURN(orc::ThreadSafeModule module, TranslateAndOptimize(ir.module(), host));
  NES_ASSIGN_OR_RETURN(auto jit, ToStatusOr(orc::LLJITBuilder()
                                                .setJITTargetMachineBuilder(std::move(host))
                                                .setPlatformSetUp(orc::setUpInactivePlatform)
                                                .create()));
  NES_RETURN_IF_ERROR(DefineNativeFunctions(ir, *jit));
  NES_RETURN_IF_ERROR(ToStatus(jit->addIRModule(std::move(module))));
  return std::make_shared<const MachineCode>(std::move(jit));
}

MachineCode::MachineCode(std::unique_ptr<orc::LLJIT> jit) : jit_(std::move(jit)) {}

MachineCode::~MachineCode() = default;

absl::StatusOr<void*> MachineCode::Find(const std::string& function) const {
  const std::scoped_lock lock(mutex_);
  NES_ASSIGN_OR_RETURN(const orc::ExecutorAddr address, ToStatusOr(jit_->lookup(function)));
  return address.toPtr<void*>();
}

}  // namespace nes
