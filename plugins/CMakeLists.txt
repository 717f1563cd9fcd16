add_library(layerscope_plugin_interface INTERFACE)
target_include_directories(layerscope_plugin_interface INTERFACE include)

# What the installed package gives a plugin's author.
add_library(layerscope_plugin_kit INTERFACE)
add_library(Layerscope::plugin ALIAS layerscope_plugin_kit)
set_target_properties(layerscope_plugin_kit PROPERTIES EXPORT_NAME plugin)
target_include_directories(layerscope_plugin_kit INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(layerscope_plugin_kit INTERFACE cxx_std_20)
target_compile_options(layerscope_plugin_kit INTERFACE -ffp-contract=off -fvisibility=hidden)

add_custom_target(layerscope_plugins)

# A loadable module of every source below the current folder. It sees the plugin headers and nothing of the engine.
function(layerscope_plugin name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} MODULE ${sources})
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${LAYERSCOPE_PLUGIN_DIRECTORY}
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE layerscope_plugin_interface)
  # Template code built for one instruction set must never stand in for another module's copy.
  if(NOT WIN32 AND NOT APPLE)
    target_link_options(${name} PRIVATE -Wl,-Bsymbolic)
    # A sanitizer's functions are in the program that loads the plugin.
    target_link_options(${name} PRIVATE $<$<NOT:$<CONFIG:Sanitize>>:-Wl,--no-undefined>)
  endif()
  if(MINGW)
    set(exact_fma ${PROJECT_SOURCE_DIR}/plugins/mingw/exact_fma.cpp)
    target_sources(${name} PRIVATE ${exact_fma})
    set_source_files_properties(${exact_fma} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
  add_dependencies(layerscope_plugins ${name})
  install(TARGETS ${name} LIBRARY DESTINATION lib/layerscope COMPONENT library)
endfunction()

if(LAYERSCOPE_MINIMAL)
  layerscope_add_folders(cpu reference)
else()
  layerscope_add_folders(*)
endif()
