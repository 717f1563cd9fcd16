include(${PROJECT_SOURCE_DIR}/cmake/OpenCv.cmake)

# Shared, so that its open(), ioctl() and poll() come before the C library's, linked or in LD_PRELOAD.
add_library(layerscope_fake_camera SHARED driver.cpp fake_camera.cpp system_calls.cpp)
target_include_directories(layerscope_fake_camera PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(layerscope_fake_camera PRIVATE -U_FORTIFY_SOURCE)
target_link_libraries(layerscope_fake_camera PRIVATE opencv ${CMAKE_DL_LIBS})
set_target_properties(layerscope_fake_camera PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
