# Static dispatch needs only the headers of Highway.
find_path(LAYERSCOPE_HIGHWAY_DIRECTORY hwy/highway.h NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(highway ${LAYERSCOPE_HIGHWAY_DIRECTORY})
if(CMAKE_CROSSCOMPILING)
  # They serve any target, but their neighbours, such as the host's C library, do not.
  file(COPY ${highway}/hwy DESTINATION highway)
  set(highway ${CMAKE_CURRENT_BINARY_DIR}/highway)
endif()

set(LAYERSCOPE_SKIPPED_INSTRUCTION_SETS "" CACHE STRING "Builds of the cpu plugin to leave out, such as baseline;avx2")

# One build of the same sources. The options select a Highway target, and base/simd.h asserts that it is `target`.
function(layerscope_cpu_plugin instruction_set target)
  if(instruction_set IN_LIST LAYERSCOPE_SKIPPED_INSTRUCTION_SETS)
    return()
  endif()
  set(name layerscope-cpu-${instruction_set})
  layerscope_plugin(${name})
  target_compile_definitions(${name} PRIVATE HWY_COMPILE_ONLY_STATIC LAYERSCOPE_HIGHWAY_TARGET=${target})
  target_include_directories(${name} SYSTEM PRIVATE ${highway})
  target_compile_options(${name} PRIVATE -fno-strict-aliasing $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic> ${ARGN})
  # In these builds Highway checks its preconditions, and reports through its library.
  target_link_libraries(${name} PRIVATE $<$<CONFIG:Debug,Sanitize>:hwy>)
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # There g++ spills AVX vectors with aligned moves to a stack that it does not align.
    target_compile_options(${name} PRIVATE -Wa,-muse-unaligned-vector-move)
  endif()
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # Highway's NEON target includes AES. No kernel uses that, so both builds run on processors without it.
  layerscope_cpu_plugin(neon HWY_NEON -march=armv8-a+crypto)
  layerscope_cpu_plugin(dotprod HWY_NEON -march=armv8.2-a+crypto+dotprod)
else()
  # Highway distrusts its emulated vectors under g++ 12.2 for an aliasing fault, which -fno-strict-aliasing avoids.
  # Later versions would pick an SSE2 target of their own.
  layerscope_cpu_plugin(baseline HWY_EMU128 -DHWY_BROKEN_EMU128=0 -DHWY_BASELINE_TARGETS=HWY_EMU128)
  layerscope_cpu_plugin(avx2 HWY_AVX2 -march=haswell -mtune=skylake -maes -mpclmul)
  layerscope_cpu_plugin(avx512 HWY_AVX3 -march=cascadelake -mprefer-vector-width=512)
endif()
