#include "tests/models/mock_hub.h"

#include <QTcpServer>
#include <QTcpSocket>
#include <filesystem>
#include <future>

#include "engine/graph/error.h"
#include "engine/hub/sha256.h"

namespace layerscope::testing {

MockHub::MockHub(std::map<std::string, std::string> files, Fault fault) : files_(std::move(files)), fault_(fault) {
  std::promise<int> listening;
  std::future<int> port = listening.get_future();
  thread_ = std::jthread([this, listening = std::move(listening)](const std::stop_token& stop) mutable {
    QTcpServer server;
    server.listen(QHostAddress::LocalHost);
    listening.set_value(server.serverPort());
    while (!stop.stop_requested()) {
      if (!server.waitForNewConnection(20)) continue;
      const std::unique_ptr<QTcpSocket> socket(server.nextPendingConnection());
      QByteArray request;
      while (!request.endsWith("\r\n\r\n") && socket->waitForReadyRead()) request += socket->readAll();
      ++requests_;
      const QByteArrayList words = request.split(' ');
      socket->write(QByteArray::fromStdString(answer(words.value(0).toStdString(), words.value(1).toStdString())));
      while (socket->bytesToWrite() > 0 && socket->waitForBytesWritten()) continue;
    }
  });
  port_ = port.get();
}

std::string MockHub::endpoint() const { return concatenate("http://127.0.0.1:", port_, '/'); }

std::string MockHub::answer(const std::string& method, const std::string& path) const {
  const auto head = [](int status, size_t length, const std::string& headers = "") {
    return concatenate("HTTP/1.1 ", status, " \r\nConnection: close\r\nContent-Length: ", length, "\r\n", headers,
                       "\r\n");
  };
  const std::string name = std::filesystem::path(path).filename();
  const bool in_storage = path == "/storage/" + name;
  if (fault_ == Fault::ServerError) return head(503, 0);
  if (!files_.contains(name) || (!in_storage && path != "/owner/model/resolve/main/" + name)) return head(404, 0);

  std::string body = files_.at(name);
  if (!in_storage && fault_ != Fault::NoMetadata) {
    return head(302, 0,
                concatenate("Location: /storage/", name, "\r\nX-Repo-Commit: ", kCommit, "\r\nX-Linked-Etag: \"",
                            sha256_of(body), "\"\r\n"));
  }
  const std::string headers = head(200, body.size(), "ETag: \"../not-a-checksum\"\r\n");
  if (name != "config.json" && fault_ == Fault::WrongBytes) ++body.back();
  if (name != "config.json" && fault_ == Fault::DroppedConnection) body.resize(body.size() / 2);
  return method == "HEAD" ? headers : headers + body;
}

}  // namespace layerscope::testing
