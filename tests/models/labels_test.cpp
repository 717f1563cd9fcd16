#include "engine/describe/labels.h"
#include "engine/load/labelling.h"
#include "engine/load/load_model.h"
#include "tests/models/model_folder.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class LabelsTest : public QObject {
  Q_OBJECT

  using Names = std::vector<std::string>;

  ModelFolder folder_;

  Labels read(const std::string& text) { return read_labels(folder_.write("labels.txt", text)); }

  std::shared_ptr<const Model> classifier(int64_t classes, const std::string& labels) {
    folder_.network({1, classes}, R"({"type": "relu"})");
    return load_model(folder_.path("net.json"), {.labels_file = folder_.write("labels.txt", labels)});
  }

  static std::string imagenet_names() {
    std::string text;
    for (const std::string& name : imagenet_labels().names) text += name.substr(0, name.find(',')) + '\n';
    return text;
  }

 private slots:
  void reads_lists_as_people_save_them() {
    for (const char* text :
         {"red fox\ncafé\n", "\xEF\xBB\xBFred fox\r\n\r\n café \r\n", "red fox\rcafé", "0 red fox\n1 café",
          "2:café\n1:red fox", "index;name\n0;\"red fox\";\n1;café;\n;;", "Labels\n1,café\n0,red fox",
          "café;1\nred fox;0", "{0: 'red fox',\n 1: 'café'}", R"(["red fox", "café"])",
          R"({"1": "café", "0": ["n02119022", "red fox"]})", "n02119022 red fox\nn07929519\tcafé"}) {
      QVERIFY2((read(text).names == Names{"red fox", "café"}), text);
    }
    QCOMPARE(read("n02119022 red fox, Vulpes").ids, Names{"n02119022"});
  }

  void finds_the_columns_of_a_spreadsheet() {
    for (const char* text :
         {"Name,Class ID\ncafé,1\nred fox,0", "index,mid,display_name\n0,/m/0306r,red fox\n1,/m/02vqfm,\"café\"",
          "Our classes;\n;\nid;label;checked\n0.0;red fox;yes\n;;\nMore;;\n1.0;café;no"}) {
      QVERIFY2((read(text).names == Names{"red fox", "café"}), text);
    }
    QCOMPARE(read("id,name\n0,tench, Tinca tinca\n1,b").names[0], std::string("tench, Tinca tinca"));
    VERIFY_REFUSED(read("id,name\n0,a\n1,\n2,c"), "line 3 has no name");
    QCOMPARE(read("Our classes\n\"b\",\"2.0\"\n\"a\",\"1.0\"").names, (Names{"a", "b"}));
    QCOMPARE(read("Classes\nof May\n1,b\n0,a\n2,c").names, (Names{"a", "b", "c"}));
    QCOMPARE(read("0.0 V\n1.0 V").names, (Names{"0.0 V", "1.0 V"}));
    VERIFY_REFUSED(read("a,0\nb,n/a\nc,2\nd,3"), "missing or given twice");
    VERIFY_REFUSED(read("name,id\na,0\nb,1\nc,1"), "class 1 twice");
  }

  void keeps_names_that_start_with_numbers() {
    QCOMPARE(read("0\n1\n2").names, (Names{"0", "1", "2"}));
    QCOMPARE(read("1 euro\n2 euro").names, (Names{"1 euro", "2 euro"}));
    QCOMPARE(read("20 km/h\n30 km/h\nstop").names, (Names{"20 km/h", "30 km/h", "stop"}));
  }

  void refuses_by_cause() {
    VERIFY_REFUSED(read("caf\xE9"), "UTF-8");
    VERIFY_REFUSED(read("\n\n"), "no labels");
    VERIFY_REFUSED(read("0,a\n1,b\n3,c"), "missing");
    VERIFY_REFUSED(classifier(5, "a\nb\nc\nd"), "has 4 labels");
    VERIFY_REFUSED(classifier(3, "a\nb\nc\nd"), "has 4 labels");
  }

  void offsets_the_background_class_visibly() {
    const auto more_classes = classifier(1001, imagenet_names());
    QCOMPARE(more_classes->labels[1], std::string("tench"));
    QCOMPARE(more_classes->label_ids[1], std::string("n01440764"));
    QVERIFY(has_note(*more_classes, "background"));
    for (const std::string& text : {"dummy\n" + imagenet_names(), imagenet_names() + "background"}) {
      const auto more_labels = classifier(1000, text);
      QCOMPARE(more_labels->labels.front(), std::string("tench"));
      QCOMPARE(more_labels->label_ids.back(), std::string("n15075141"));
      QVERIFY(has_note(*more_labels, "left out"));
    }
  }

  void labels_a_thousand_scores_as_imagenet() {
    const auto model = folder_.network({2, 1000, 1, 1}, R"({"type": "relu"})");
    QCOMPARE(model->labels[281], std::string("tabby, tabby cat"));
    QVERIFY(has_note(*model, "ImageNet"));
    QVERIFY(folder_.network({1, 1000, 4}, R"({"type": "relu"})")->labels.empty());
  }
};

LAYERSCOPE_TEST(LabelsTest)

}  // namespace layerscope::testing

#include "labels_test.moc"
