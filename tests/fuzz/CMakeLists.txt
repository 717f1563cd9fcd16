add_subdirectory(parsers)
layerscope_tests(fuzz layerscope_parsers layerscope_platform)

# Other builds only compile it, for the linters.
add_library(fuzzer_entry OBJECT fuzzer/entry.cpp)
target_link_libraries(fuzzer_entry PUBLIC layerscope_parsers layerscope_platform)
option(LAYERSCOPE_FUZZER "Build the libFuzzer program, which needs clang" OFF)
if(LAYERSCOPE_FUZZER)
  # Coverage counters would only slow the rest down.
  foreach(library arrays describe graph onnx quantize recipe_file simplify simulate)
    target_compile_options(layerscope_${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzzer_entry)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
