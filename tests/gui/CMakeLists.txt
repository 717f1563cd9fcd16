layerscope_tests(gui layerscope_window_support layerscope_platform layerscope_fake_camera)
target_compile_options(test_gui PRIVATE -O0)

set_source_files_properties(hand_over_order.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  set(queue_call _ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv)
  set(start_task _ZN11QThreadPool5startESt8functionIFvvEEi)
  set_source_files_properties(hand_over_order.cpp PROPERTIES
    COMPILE_DEFINITIONS "LAYERSCOPE_THREAD_SANITIZER;LAYERSCOPE_QUEUE_CALL=\"${queue_call}\";LAYERSCOPE_START_TASK=\"${start_task}\"")
  target_link_options(test_gui PRIVATE LINKER:--wrap=${queue_call} LINKER:--wrap=${start_task})
endif()
