#include "engine/hub/http.h"

#include <curl/curl.h>

#include <array>
#include <exception>
#include <memory>

#include "engine/describe/text.h"

namespace layerscope::hub {
namespace {

constexpr long kConnectSeconds = 4;
constexpr size_t kMaxDownloadBytes = size_t{1} << 31;

struct Transfer {
  const Request& request;
  const Progress& progress;
  Response response;
  std::exception_ptr failure;

  /// Exceptions must not pass through libcurl, so they wait here while it aborts.
  template <typename Action>
  bool attempt(const Action& action) {
    try {
      if (!failure) action();
    } catch (...) {
      failure = std::current_exception();
    }
    return !failure;
  }
};

size_t on_header(char* data, size_t /*one*/, size_t size, Transfer* transfer) {
  const std::string_view line(data, size);
  const size_t colon = line.find(':');
  const auto keep = [&] {
    transfer->response.headers.emplace(describe::lower_case(std::string(line.substr(0, colon))),
                                       describe::trimmed(line.substr(colon + 1)));
  };
  return colon == std::string_view::npos || transfer->attempt(keep) ? size : 0;
}

size_t on_body(char* data, size_t /*one*/, size_t size, Transfer* transfer) {
  return transfer->attempt([&] { transfer->response.body.append(data, size); }) ? size : 0;
}

int on_progress(Transfer* transfer, curl_off_t total, curl_off_t done, curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  const auto report = [&] {
    if (std::max(total, done) > kMaxDownloadBytes)
      refuse("the file is past the limit of ", kMaxDownloadBytes, " bytes");
    if (!transfer->request.headers_only && total > transfer->response.body.capacity())
      transfer->response.body.reserve(total);
    transfer->progress(transfer->request.activity, done, transfer->request.headers_only ? 0 : total);
  };
  return transfer->attempt(report) ? 0 : 1;
}

}  // namespace

Response send(const Request& request, const Progress& progress) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), curl_easy_cleanup);
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl.get(), option, value); };
  Transfer transfer{request, progress};
  std::array<char, CURL_ERROR_SIZE> cause{};
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "https,http");
  set(CURLOPT_USERAGENT, "layerscope/" LAYERSCOPE_VERSION);
  set(CURLOPT_NOBODY, long{request.headers_only});
  set(CURLOPT_FOLLOWLOCATION, long{request.follow_redirects});
  set(CURLOPT_MAXREDIRS, 10L);
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, request.stall_seconds);
  set(CURLOPT_BUFFERSIZE, 1L << 18);
  set(CURLOPT_ERRORBUFFER, cause.data());
  set(CURLOPT_HEADERFUNCTION, on_header);
  set(CURLOPT_WRITEFUNCTION, on_body);
  set(CURLOPT_XFERINFOFUNCTION, on_progress);
  set(CURLOPT_NOPROGRESS, 0L);
  for (const CURLoption option : {CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_XFERINFODATA}) set(option, &transfer);

  const CURLcode result = curl_easy_perform(curl.get());
  if (transfer.failure) std::rethrow_exception(transfer.failure);
  if (result != CURLE_OK) refuse(cause.front() != '\0' ? cause.data() : curl_easy_strerror(result));
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &transfer.response.status);
  return std::move(transfer.response);
}

}  // namespace layerscope::hub
