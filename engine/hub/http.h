#pragma once

#include <map>
#include <string>

#include "engine/graph/progress.h"

namespace layerscope::hub {

struct Request {
  std::string url;
  std::string activity;  ///< for progress
  bool headers_only = false;
  bool follow_redirects = true;
  long stall_seconds = 15;
};

struct Response {
  long status = 0;
  std::map<std::string, std::string> headers;  ///< by lower-case name; of all redirects, the first to give each
  std::string body;
};

/// Refuses with the cause if no whole answer arrives. A status of 400 and above is an answer.
Response send(const Request& request, const Progress& progress);

}  // namespace layerscope::hub
