#pragma once

#include <QJsonArray>
#include <QJsonObject>
#include <QStringList>
#include <QTemporaryDir>
#include <array>
#include <filesystem>

#include "engine/graph/tensor.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

/// What one call of layerscope-cli left behind.
struct Reply {
  int status = -1;
  QString out;
  QString errors;

  /// Empty unless standard output is exactly one JSON object.
  QJsonValue json() const;
  /// The entry of its "layers" that has this name.
  QJsonValue layer(const QString& name) const;
  /// Whether it ended with that status, no result and a message that holds `cause`.
  bool failed(int expected_status, const QString& cause) const;
};

/// A scratch folder in which the real program runs. It starts with two models:
/// - colours.json names a picture red, green or blue by its strongest channel, with 8 times its mean as the score;
/// - small.json has random weights in its layers first, middle and last, and takes 3×16×16.
class Desk {
 public:
  using Colour = std::array<uint8_t, 3>;
  static constexpr Colour kRed{255, 0, 0};
  static constexpr Colour kGreen{0, 255, 0};
  static constexpr Colour kBlue{0, 0, 255};

  QString program = QCoreApplication::applicationDirPath() + "/layerscope-cli";

  Desk();

  /// `arguments` are separated by spaces.
  Reply call(const QString& arguments) const;

  /// Makes the folders that lead to it.
  std::filesystem::path path(const std::string& name) const;
  void write(const std::string& name, std::string_view text) const;
  void paint(const std::string& name, Colour colour) const;
  /// Writes seeded normal noise, and returns it.
  Tensor write_noise(const std::string& name, const Shape& shape, uint32_t seed = 1) const;
  Tensor read_array(const std::string& name) const;

 private:
  QTemporaryDir folder_;
};

}  // namespace layerscope::testing

#define VERIFY_SUCCEEDED(reply)                        \
  do {                                                 \
    const ::layerscope::testing::Reply& got = reply;   \
    QVERIFY2(got.status == 0, qPrintable(got.errors)); \
  } while (false)

#define VERIFY_FAILED(reply, expected_status, cause)                                                           \
  do {                                                                                                         \
    const ::layerscope::testing::Reply& got = reply;                                                           \
    QVERIFY2(got.failed(expected_status, cause), qPrintable(QString::number(got.status) + ": " + got.errors)); \
  } while (false)
