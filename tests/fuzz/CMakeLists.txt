add_subdirectory(parsers)
layerscope_tests(fuzz layerscope_parsers layerscope_platform)

# Other builds only compile it, for the linters.
add_library(fuzzer_entry OBJECT fuzzer/entry.cpp)
target_link_libraries(fuzzer_entry PUBLIC layerscope_parsers layerscope_platform)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzzer_entry)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
