find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)
layerscope_library(hub PUBLIC layerscope_graph
                   PRIVATE layerscope_describe layerscope_platform CURL::libcurl OpenSSL::Crypto)
