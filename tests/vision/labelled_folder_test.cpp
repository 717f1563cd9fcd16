#include "engine/vision/labelled_folder.h"

#include "tests/support/suite.h"
#include "tests/vision/pictures.h"

namespace layerscope::testing {

class LabelledFolderTest : public QObject {
  Q_OBJECT

  /// The classes of sub-folders with one image each, in sorted order, and how they were matched.
  static std::string classes_of(const std::vector<std::string>& subfolders, const Model& model, int class_count) {
    const Scratch folder;
    for (const std::string& name : subfolders) folder.grey_image(name + "/a.png");
    const LabelledFolder labelled = read_labelled_folder(folder.root(), model, class_count);
    std::string text;
    for (const LabelledImage& image : labelled.images) text += concatenate(image.class_index, " ");
    return text + "by " + labelled.matched_by;
  }

  const Model animals_{.name = "animals",
                       .labels = {"tench, Tinca tinca", "crane", "great white shark", "crane"},
                       .label_ids = {"n04", "n03", "n02", "n01"}};

 private slots:
  void matches_ids_labels_and_indices() {
    QCOMPARE(classes_of({"n01", "N04"}, animals_, 4), "0 3 by label ids");
    QCOMPARE(classes_of({"Great_White-shark", "tench"}, animals_, 4), "2 0 by labels");
    QCOMPARE(classes_of({"00003", "1", ".git"}, animals_, 4), "3 1 by class indices");
    QCOMPARE(classes_of({"n07"}, {.labels = {"n09 cat", "n07 dog, hound"}}, 2), "1 by labels");
  }

  void prefers_labels_as_they_are_written() {
    QCOMPARE(classes_of({"+", "A", "a"}, {.labels = {"a", "-", "+", "A"}}, 4), "2 3 0 by labels");
    QCOMPARE(classes_of({"1", "2"}, {.labels = {"1", "2", "3"}}, 3), "0 1 by labels");
  }

  void takes_sorted_order_only_for_a_full_set() {
    QCOMPARE(classes_of({"cat", "ant", "bee"}, {}, 3), "0 1 2 by sorted order");
    VERIFY_REFUSED(classes_of({"ant", "bee"}, {}, 3), "\"ant\" is no class");
  }

  void refuses_a_sorted_order_that_the_names_contradict() {
    VERIFY_REFUSED(classes_of({"car", "plane"}, {.labels = {"airplane", "car"}}, 2), "\"plane\" is no class");
    VERIFY_REFUSED(classes_of({"9", "10"}, {}, 2), "0 to 1");
  }

  void names_what_does_not_fit() {
    VERIFY_REFUSED(classes_of({"n01", "n09"}, animals_, 4), "\"n09\" is no class of animals");
    VERIFY_REFUSED(classes_of({"crane"}, animals_, 4), "could be class 1 or 3");
    VERIFY_REFUSED(classes_of({}, animals_, 4), "has no sub-folders");
  }
};

LAYERSCOPE_TEST(LabelledFolderTest)

}  // namespace layerscope::testing

#include "labelled_folder_test.moc"
