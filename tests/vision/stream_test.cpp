#include <QTcpServer>
#include <QTcpSocket>
#include <QTimer>
#include <future>

#include "engine/platform/files.h"
#include "engine/platform/urls.h"
#include "engine/vision/capture.h"
#include "tests/support/suite.h"
#include "tests/vision/pictures.h"

namespace layerscope::testing {

/// A network camera on the loopback interface that sends one JPEG over and over.
class JpegStreamServer : public QTcpServer {
 public:
  explicit JpegStreamServer(const std::string& jpeg)
      : part_(QByteArray::fromStdString(concatenate(
            "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: ", jpeg.size(), "\r\n\r\n", jpeg, "\r\n"))) {
    listen(QHostAddress::LocalHost);
    connect(this, &QTcpServer::newConnection, this, [this] { serve(nextPendingConnection()); });
  }

  std::string address() const { return concatenate("127.0.0.1:", serverPort(), "/video"); }
  void set_available(bool available) { available_ = available; }

 private:
  void serve(QTcpSocket* client) {
    client->write(available_ ? "HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"
                             : "HTTP/1.0 503 Unavailable\r\n\r\n");
    auto* timer = new QTimer(client);
    connect(timer, &QTimer::timeout, client, [this, client] {
      if (available_ && client->state() == QAbstractSocket::ConnectedState) {
        client->write(part_);
      } else {
        client->disconnectFromHost();
      }
    });
    timer->start(5);
  }

  QByteArray part_;
  bool available_ = true;
};

class StreamTest : public QObject {
  Q_OBJECT

  /// The server needs this thread's event loop while the stream opens.
  static std::unique_ptr<Capture> open_while_serving(const std::string& url) {
    auto opening = std::async(std::launch::async, [&] { return std::make_unique<Capture>(url, [] {}); });
    while (opening.wait_for(std::chrono::seconds(0)) != std::future_status::ready) QTest::qWait(5);
    return opening.get();
  }

 private slots:
  void initTestCase() { qunsetenv("http_proxy"); }

  void follows_a_stream_and_never_shows_its_password() {
    const Scratch scratch;
    std::unique_ptr<Capture> capture;  // outlives the server, or it would wait for its next frame
    JpegStreamServer server(read_file(scratch.grey_image("frame.jpg", 90)));
    const std::string url = "http://user:secret@" + server.address() + "?token=secret";
    capture = open_while_serving(url);
    QCOMPARE(capture->status().info.kind, SourceKind::Stream);
    QCOMPARE(capture->status().info.name, "http://" + server.address());
    QTRY_VERIFY(capture->has_frame());
    QVERIFY(looks_like(capture->take()->pixel(2, 2), {90, 90, 90}));

    server.set_available(false);
    QTRY_VERIFY(!capture->status().trouble.empty());
    QCOMPARE(capture->status().trouble.find("secret"), std::string::npos);
    const QString refusal = refusal_of([&] { open_while_serving(url); });
    QVERIFY(refusal.contains("Cannot open the stream") && !refusal.contains("secret"));

    server.set_available(true);
    QTRY_VERIFY_WITH_TIMEOUT(capture->status().trouble.empty(), 20000);
  }

  void hides_credentials_in_any_text() {
    QCOMPARE(without_credentials("at rtsp://me:p@ss/w?rd@camera:554/a?key=1 and ftp://b#c."),
             "at rtsp://camera:554/a and ftp://b");
    QCOMPARE(without_credentials("http://camera/a?user=me@home&password=secret"), "http://…");
    QCOMPARE(without_credentials("/videos/me@home?.mp4"), "/videos/me@home?.mp4");
    QCOMPARE(without_credentials("rtsp://camera/live/user=me&password=secret/0.sdp"), "rtsp://camera/live/");
    QCOMPARE(without_credentials("rtsp://camera/user=me&password=se@cret"), "rtsp://…");
    QCOMPARE(location_without_credentials("rtsp://me:top secret@camera/a b?key=c d"), "rtsp://camera/a b");
  }
};

LAYERSCOPE_TEST(StreamTest)

}  // namespace layerscope::testing

#include "stream_test.moc"
