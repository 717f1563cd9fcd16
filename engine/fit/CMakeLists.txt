find_package(Eigen3 REQUIRED NO_MODULE)
layerscope_library(fit PUBLIC layerscope_execute PRIVATE layerscope_platform Eigen3::Eigen)
target_compile_definitions(layerscope_fit PRIVATE EIGEN_DONT_PARALLELIZE)
target_compile_options(layerscope_fit PRIVATE -fopenmp-simd -fno-trapping-math)
# Eigen is slow to compile, and nothing else here needs it.
set_source_files_properties(error_feedback.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
