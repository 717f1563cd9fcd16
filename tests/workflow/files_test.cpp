#include "engine/platform/files.h"

#include <QTemporaryDir>

#include "tests/support/suite.h"

namespace layerscope::testing {

namespace fs = std::filesystem;

class FilesTest : public QObject {
  Q_OBJECT

  QTemporaryDir directory_;
  const fs::path folder_ = directory_.path().toStdString();

 private slots:
  void a_private_file_stays_private() {
    const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
    write_file(folder_ / "private", "old");
    fs::permissions(folder_ / "private", owner_only);
    write_file(folder_ / "private", "new");
    QCOMPARE(read_file(folder_ / "private"), "new");
    QCOMPARE(fs::status(folder_ / "private").permissions(), owner_only);
  }

  void a_link_is_written_through() {
    write_file(folder_ / "target", "old");
    fs::create_symlink("target", folder_ / "link");
    write_file(folder_ / "link", "new");
    QVERIFY(fs::is_symlink(folder_ / "link"));
    QCOMPARE(read_file(folder_ / "target"), "new");
  }

  void only_plain_files_are_replaced() {
    fs::create_directory(folder_ / "folder");
    VERIFY_REFUSED(write_file(folder_ / "folder", "new"), "not a plain file");
  }
};

LAYERSCOPE_TEST(FilesTest)

}  // namespace layerscope::testing

#include "files_test.moc"
