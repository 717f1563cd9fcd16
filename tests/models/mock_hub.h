#pragma once

#include <atomic>
#include <map>
#include <string>
#include <thread>

namespace layerscope::testing {

/// A loopback server that answers as huggingface.co does: a redirect with the checksum, then the file from storage.
class MockHub {
 public:
  enum class Fault { None, WrongBytes, DroppedConnection, ServerError, NoMetadata };
  static constexpr const char* kCommit = "0123456789abcdef0123456789abcdef01234567";

  /// Serves the files, by name, for the model "owner/model".
  explicit MockHub(std::map<std::string, std::string> files, Fault fault = Fault::None);

  std::string endpoint() const;
  int requests() const { return requests_; }

 private:
  std::string answer(const std::string& method, const std::string& path) const;

  std::map<std::string, std::string> files_;
  Fault fault_;
  int port_ = 0;
  std::atomic<int> requests_ = 0;
  std::jthread thread_;
};

}  // namespace layerscope::testing
