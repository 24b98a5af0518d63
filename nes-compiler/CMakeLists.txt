# Linked statically, LLVM and MLIR take half the memory of the shared libraries. Debian's MLIR
# targets name the shared LLVM as a dependency, so their archives are listed by file instead.
set(mlir_archives
    ArithAttrToLLVMConversion ArithDialect ArithToLLVM ArithTransforms ArithUtils Analysis
    AsmParser BuiltinToLLVMIRTranslation BytecodeOpInterface BytecodeReader BytecodeWriter
    CallInterfaces CastInterfaces ComplexDialect ControlFlowDialect ControlFlowInterfaces
    ControlFlowToLLVM DataLayoutInterfaces DestinationStyleOpInterface Dialect DialectUtils
    DLTIDialect FuncDialect FunctionInterfaces InferIntRangeCommon InferIntRangeInterface
    InferTypeOpInterface IR LLVMCommonConversion LLVMDialect LLVMIRTransforms
    LLVMToLLVMIRTranslation LoopLikeInterface MemorySlotInterfaces MemRefDialect NVVMDialect
    ParallelCombiningOpInterface Parser Pass PDLDialect PDLInterpDialect PDLToPDLInterp Presburger
    Rewrite RewritePDL SCFDialect SCFToControlFlow SCFTransforms ShapedOpInterfaces
    SideEffectInterfaces SubsetOpInterface Support TargetLLVMIRExport TensorDialect Transforms
    TransformUtils UBDialect ValueBoundsOpInterface ViewLikeInterface AffineDialect)
list(TRANSFORM mlir_archives REPLACE "(.+)" "${LLVM_LIBRARY_DIR}/libMLIR\\1.a")
llvm_map_components_to_libnames(llvm_archives orcjit passes frontendopenmp nativecodegen)

nes_library(compiler PUBLIC nes::operators PRIVATE ${mlir_archives} ${llvm_archives})
target_include_directories(nes_compiler SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

# LLVM's allocators poison memory in inline code and unpoison it in the library, which Debian builds
# without AddressSanitizer.
set_source_files_properties(backend/ir_builder.cc backend/machine_code.cc
                            PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
