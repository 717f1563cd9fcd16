# The other suites need Qt, and imitate or watch Linux's system calls.
if(LAYERSCOPE_MINIMAL OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  layerscope_add_folders(support/sketch portable)
  return()
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)

layerscope_add_folders(*)
