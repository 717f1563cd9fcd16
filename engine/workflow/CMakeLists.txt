find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
layerscope_library(workflow
  PUBLIC layerscope_execute layerscope_export
         layerscope_fit layerscope_load layerscope_report layerscope_stepped layerscope_vision
  PRIVATE layerscope_arrays layerscope_describe layerscope_hub layerscope_platform CLI11::CLI11
          fmt::fmt nlohmann_json::nlohmann_json)
# CLI11 is slow to compile, and nothing else here needs it.
set_source_files_properties(model_arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Recipe files are a library of their own, so that a program can read them without linking OpenCV.
file(GLOB recipe_sources recipe_file.cpp recipe_arrays.cpp)
get_target_property(sources layerscope_workflow SOURCES)
list(REMOVE_ITEM sources ${recipe_sources})
set_target_properties(layerscope_workflow PROPERTIES SOURCES "${sources}")
add_library(layerscope_recipe_file STATIC ${recipe_sources})
set_target_properties(layerscope_recipe_file PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(layerscope_recipe_file PUBLIC layerscope_fit
                      PRIVATE layerscope_arrays layerscope_describe layerscope_hub layerscope_platform)
target_link_libraries(layerscope_workflow PUBLIC layerscope_recipe_file)
