set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Parsing Qt, protobuf and JSON headers dominates build and lint time; batches pay for it once.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 8)

# No contraction: a fused multiply-add would make integer results depend on the instruction set.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare -ffp-contract=off -fno-math-errno)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# The build tree has the layout of an installation, so programs find plugins and resources relative to themselves.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(LAYERSCOPE_PLUGIN_DIRECTORY ${PROJECT_BINARY_DIR}/lib/layerscope)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
if(CMAKE_HOST_WIN32)  # where links need a privilege
  file(COPY ${PROJECT_SOURCE_DIR}/resources/ DESTINATION ${PROJECT_BINARY_DIR}/share/layerscope)
else()
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/resources ${PROJECT_BINARY_DIR}/share/layerscope SYMBOLIC)
endif()

# Windows finds the compiler's runtime beside a program. MSYS2 has it in the search path; a cross build does not.
if(MINGW AND CMAKE_CROSSCOMPILING)
  foreach(library gcc_s_seh-1 gomp-1 stdc++-6 winpthread-1)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${library}.dll
                    OUTPUT_VARIABLE file OUTPUT_STRIP_TRAILING_WHITESPACE)
    file(COPY ${file} DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  endforeach()
endif()
