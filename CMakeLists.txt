cmake_minimum_required(VERSION 3.22)
project(Layerscope VERSION 0.2.0 LANGUAGES CXX)

include(cmake/Settings.cmake)
include(cmake/Targets.cmake)

layerscope_add_folders(plugins engine/* cli gui)

enable_testing()
add_subdirectory(tests)
