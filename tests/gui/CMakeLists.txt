layerscope_tests(gui layerscope_window_support layerscope_platform layerscope_fake_camera)
target_compile_options(test_gui PRIVATE -O0)

set_source_files_properties(queued_call_order.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  set(queue_call _ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv)
  set_source_files_properties(queued_call_order.cpp PROPERTIES
    COMPILE_DEFINITIONS "LAYERSCOPE_THREAD_SANITIZER;LAYERSCOPE_QUEUE_CALL=\"${queue_call}\"")
  target_link_options(test_gui PRIVATE LINKER:--wrap=${queue_call})
endif()
