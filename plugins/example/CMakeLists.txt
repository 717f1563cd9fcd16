cmake_minimum_required(VERSION 3.22)
project(LayerscopeExample LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(Layerscope 0.2 REQUIRED)
endif()

add_library(example MODULE example.cpp)
set_target_properties(example PROPERTIES PREFIX "")
target_link_libraries(example PRIVATE Layerscope::plugin)
