if(LAYERSCOPE_MINIMAL)
  layerscope_add_folders(support/sketch portable)
  return()
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)

layerscope_add_folders(*)
