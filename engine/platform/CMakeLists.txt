layerscope_library(platform PUBLIC layerscope_graph PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(layerscope_platform PUBLIC LAYERSCOPE_VERSION="${PROJECT_VERSION}")

# Of the folder `systems`, only the files whose names start with this one are compiled.
string(TOLOWER ${CMAKE_SYSTEM_NAME} own_systems)
if(UNIX)
  list(APPEND own_systems posix)
endif()
file(GLOB system_sources CONFIGURE_DEPENDS systems/*.cpp)
foreach(source IN LISTS system_sources)
  cmake_path(GET source STEM stem)
  string(REGEX MATCH "^[a-z]+" system ${stem})
  if(NOT system IN_LIST own_systems)
    set_source_files_properties(${source} PROPERTIES HEADER_FILE_ONLY ON)
  endif()
endforeach()
# The macros of windows.h must not reach other files.
set_source_files_properties(systems/windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
