include(${PROJECT_SOURCE_DIR}/cmake/OpenCv.cmake)
find_package(Threads REQUIRED)
layerscope_library(vision PUBLIC layerscope_graph Threads::Threads PRIVATE layerscope_platform opencv)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set_source_files_properties(internal/numbered_camera.cpp PROPERTIES HEADER_FILE_ONLY ON)
else()
  set_source_files_properties(internal/linux_camera.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
