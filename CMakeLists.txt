cmake_minimum_required(VERSION 3.22)
project(Layerscope VERSION 0.2.1 LANGUAGES CXX)

include(cmake/Settings.cmake)
include(cmake/Targets.cmake)

option(LAYERSCOPE_MINIMAL "Only what needs no library but OpenMP: planning, running and the processor's plugins" OFF)
if(LAYERSCOPE_MINIMAL)
  layerscope_add_folders(plugins engine/graph engine/platform engine/runtime engine/quantize engine/simplify
                         engine/plan engine/execute engine/conformance engine/arrays engine/library)
else()
  layerscope_add_folders(plugins engine/* cli gui)
endif()
include(cmake/Install.cmake)

enable_testing()
add_subdirectory(tests)
