# The installed library. It compiles the parts of `workflow` and `vision` that it needs a second time, because their
# static libraries would bring OpenCV's with them.
set(engine ${PROJECT_SOURCE_DIR}/engine)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(layerscope_shared SHARED ${sources} ${engine}/workflow/ranking.cpp ${engine}/workflow/samples.cpp)
add_library(Layerscope::layerscope ALIAS layerscope_shared)
add_dependencies(layerscope_shared layerscope_plugins)
target_link_libraries(layerscope_shared PRIVATE layerscope_arrays layerscope_execute)
target_include_directories(layerscope_shared INTERFACE $<BUILD_INTERFACE:${engine}/include>)
target_compile_features(layerscope_shared INTERFACE cxx_std_20)
set_target_properties(layerscope_shared PROPERTIES
  OUTPUT_NAME layerscope
  EXPORT_NAME layerscope
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  UNITY_BUILD_BATCH_SIZE 32)
target_link_options(layerscope_shared PRIVATE
  "$<$<PLATFORM_ID:Linux>:LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map>"
  "$<$<AND:$<PLATFORM_ID:Linux>,$<NOT:$<CONFIG:Sanitize>>>:LINKER:--no-undefined>")
target_compile_options(layerscope_shared PRIVATE -fno-semantic-interposition)

if(LAYERSCOPE_MINIMAL)
  target_sources(layerscope_shared PRIVATE minimal/files.cpp)
  return()
endif()

find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/OpenCv.cmake)
file(GLOB sources CONFIGURE_DEPENDS full/*.cpp)
set(borrowed workflow/ranges vision/image_folder vision/preprocess vision/resize vision/sampling
             vision/internal/filter_taps vision/internal/image_structure vision/internal/location vision/internal/samples)
list(TRANSFORM borrowed REPLACE ".+" "${engine}/\\0.cpp")
target_sources(layerscope_shared PRIVATE ${sources} ${borrowed})
# Resizing uses OpenCV's vector types, which are headers alone.
target_include_directories(layerscope_shared SYSTEM PRIVATE ${OPENCV_INCLUDE_DIRECTORY})
target_link_libraries(layerscope_shared PRIVATE layerscope_load layerscope_recipe_file JPEG::JPEG PNG::PNG)
