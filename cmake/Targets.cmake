# Adds every folder that matches one of the patterns and holds a CMakeLists.txt.
function(layerscope_add_folders)
  list(TRANSFORM ARGN APPEND /CMakeLists.txt OUTPUT_VARIABLE patterns)
  file(GLOB lists CONFIGURE_DEPENDS ${patterns})
  foreach(list_file IN LISTS lists)
    cmake_path(GET list_file PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# A static library `layerscope_NAME` of every source below the current folder but main.cpp.
function(layerscope_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(layerscope_${name} STATIC ${sources})
  target_include_directories(layerscope_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  # The installed shared library is made of these.
  set_target_properties(layerscope_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(layerscope_${name} PRIVATE -fno-semantic-interposition)
  target_link_libraries(layerscope_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# One program `test_NAME` of the sources in the current folder. Each *_test.cpp is a CTest case of its own.
function(layerscope_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
  add_executable(test_${name} ${sources})
  set_target_properties(test_${name} PROPERTIES AUTOMOC ON)
  target_compile_options(test_${name} PRIVATE -O1)
  target_link_libraries(test_${name} PRIVATE layerscope_test_support ${ARGN})
  add_dependencies(test_${name} layerscope_plugins)
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM suite)
    add_test(NAME ${name}/${suite} COMMAND test_${name} ${suite})
    # The developer's own plugins and measurements stay out of it.
    set_tests_properties(${name}/${suite} PROPERTIES TIMEOUT $<IF:$<CONFIG:Sanitize>,1800,600> ENVIRONMENT
      "QT_QPA_PLATFORM=offscreen;XDG_DATA_HOME=${CMAKE_CURRENT_BINARY_DIR};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")
  endforeach()
endfunction()
