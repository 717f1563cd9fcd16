#include "engine/vision/image_file.h"

#include "engine/platform/files.h"
#include "tests/support/suite.h"
#include "tests/vision/pictures.h"

namespace layerscope::testing {

class ImageFileTest : public QObject {
  Q_OBJECT

  static std::string fixture(const std::string& name) { return VISION_TEST_DATA "/" + name; }

  Scratch scratch_;

 private slots:
  void reads_every_kind_upright_as_rgb() {
    for (const std::string name : {"rotated.jpg", "rotated.png", "cmyk.jpg", "progressive.jpg", "alpha.png",
                                   "palette.png", "grey_alpha.png", "grey_16_bits.png"}) {
      const Frame frame = read_image(fixture(name));
      QVERIFY2(frame.width == 32 && frame.height == 16, name.c_str());
      const Colour left = name.starts_with("grey") ? Colour{76, 76, 76} : Colour{255, 0, 0};
      QVERIFY2(looks_like(frame.pixel(4, 8), left), name.c_str());
      QVERIFY2(looks_like(frame.pixel(28, 8), {255, 255, 255}), name.c_str());
    }
  }

  void reads_back_lossless_formats() {
    const Frame frame = noise_picture(13, 7);
    for (const char* name : {"a.png", "ä b.PNG", "a.bmp", "a.tiff", "a.ppm"}) {
      write_image(scratch_.path(name), frame);
      QCOMPARE(read_image(scratch_.path(name)).rgb, frame.rgb);
    }
  }

  void refuses_a_file_cut_anywhere() {
    for (const char* name : {"rotated.jpg", "progressive.jpg", "alpha.png"}) {
      const std::string bytes = read_file(fixture(name));
      for (size_t size = 8; size < bytes.size(); ++size) {
        write_file(scratch_.path("cut"), bytes.substr(0, size));
        VERIFY_REFUSED(read_image(scratch_.path("cut")), "is truncated");
      }
    }
  }

  void does_not_take_a_thumbnail_for_the_end() {
    const std::string bytes = read_file(fixture("progressive.jpg"));
    const std::string with_thumbnail =
        bytes.substr(0, 2) + std::string("\xFF\xE2\x00\x06\xFF\xD8\xFF\xD9", 8) + bytes.substr(2);
    write_file(scratch_.path("phone.jpg"), with_thumbnail + "what phones append");
    QCOMPARE(read_image(scratch_.path("phone.jpg")).width, 32);
    write_file(scratch_.path("phone.jpg"), with_thumbnail.substr(0, with_thumbnail.size() - 20));
    VERIFY_REFUSED(read_image(scratch_.path("phone.jpg")), "is truncated");
  }

  void names_what_else_is_wrong() {
    const std::string path = scratch_.path("bad.png");
    VERIFY_REFUSED(read_image(path), "No such file");
    write_file(path, "");
    VERIFY_REFUSED(read_image(path), "is empty");
    write_file(path, "<html>Not found</html>");
    VERIFY_REFUSED(read_image(path), "not an image");

    std::string bytes = read_file(fixture("alpha.png"));
    bytes[bytes.find("IDAT") + 8] ^= 1;
    write_file(path, bytes);
    VERIFY_REFUSED(read_image(path), "damaged");
    write_file(path, bytes.replace(16, 8, 8, '\x7F'));
    VERIFY_REFUSED(read_image(path), "past the limit");
  }

  void lists_images_once_and_in_order() {
    const Scratch folder;
    const std::vector<std::filesystem::path> wanted{folder.grey_image("a/z.JPG"), folder.grey_image("b.png")};
    folder.grey_image("._b.png");
    folder.grey_image(".thumbnails/c.png");
    write_file(folder.path("notes.txt"), "text");
    std::filesystem::create_directory_symlink(folder.root(), folder.path("a/loop"));
    QCOMPARE(list_images(folder.root()), wanted);
    VERIFY_REFUSED(list_images(folder.path("missing")), "Cannot read the folder");
  }
};

LAYERSCOPE_TEST(ImageFileTest)

}  // namespace layerscope::testing

#include "image_file_test.moc"
