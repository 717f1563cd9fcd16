#include <cmath>

#include "engine/arrays/elements.h"
#include "engine/arrays/npy.h"
#include "engine/arrays/safetensors.h"
#include "engine/platform/files.h"
#include "tests/models/model_folder.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

using namespace std::string_literals;

class ArraysTest : public QObject {
  Q_OBJECT

  ModelFolder folder_;

  Tensor npy(const std::string& dictionary, const std::string& data) {
    return read_npy(
        folder_.write("a.npy", "\x93NUMPY\1\0"s + static_cast<char>(dictionary.size()) + '\0' + dictionary + data));
  }

  SafetensorsFile safetensors(const std::string& header, const std::string& data) {
    return SafetensorsFile(
        folder_.write("a.safetensors", static_cast<char>(header.size()) + std::string(7, '\0') + header + data));
  }

 private slots:
  void reads_fortran_order_and_big_endian() {
    const Tensor tensor =
        npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 3L), }", "\0\1\0\4\0\2\0\5\1\0\xFF\xFE"s);
    QCOMPARE(tensor, (Tensor{{2, 3}, {1, 2, 256, 4, 5, -2}}));
  }

  void reads_scalars_and_empty_arrays() {
    QCOMPARE(npy("{'shape': (), 'fortran_order': False, 'descr': '<f2'}", "\0\xC1"s), (Tensor{{}, {-2.5}}));
    QCOMPARE(npy("{'descr': '|b1', 'fortran_order': True, 'shape': (0, 3)}", ""), (Tensor{{0, 3}, {}}));
  }

  void npy_round_trips_in_every_type() {
    QVERIFY(rc::check([&] {
      const auto type = static_cast<DataType>(*rc::gen::inRange(0, static_cast<int>(DataType::Bool) + 1));
      Tensor tensor{*rc::gen::container<Shape>(*rc::gen::inRange<size_t>(0, 5), rc::gen::inRange<int64_t>(1, 4))};
      for (int64_t left = element_count(tensor.shape); left > 0; --left) {
        tensor.values.push_back(static_cast<float>(*rc::gen::inRange(0, type == DataType::Bool ? 2 : 128)));
      }
      write_npy(folder_.path("a.npy"), tensor, type);
      RC_ASSERT(read_npy(folder_.path("a.npy")) == tensor);
      RC_ASSERT(read_file(folder_.path("a.npy")).find('\n', 10) % 64 == size_t{63});
    }));
  }

  void integers_round_and_saturate() {
    const auto stored = [](const Values& values, DataType type) {
      return decode_elements(encode_elements(values, type), type);
    };
    QCOMPARE(stored({-300, -1.5, 0.5, 2.5, 300, NAN}, DataType::Int8), (Values{-128, -2, 0, 2, 127, 0}));
    QCOMPARE(stored({-1, 1e30F}, DataType::UInt64), (Values{0, 0x1p64F}));
    QCOMPARE(stored({2049, 2051, 65519, 65520, 0x1p-25F}, DataType::Float16), (Values{2048, 2052, 65504, INFINITY, 0}));
  }

  void every_16_bit_float_round_trips() {
    for (const DataType type : {DataType::Float16, DataType::BFloat16}) {
      for (int bits = 0; bits < 1 << 16; ++bits) {
        const std::string bytes{static_cast<char>(bits), static_cast<char>(bits >> 8)};
        const Values real = decode_elements(bytes, type);
        QVERIFY(std::isnan(real[0]) || encode_elements(real, type) == bytes);
      }
    }
  }

  void refuses_other_npy_files_by_cause() {
    VERIFY_REFUSED(npy("{'descr': '<c8', 'fortran_order': False, 'shape': (1,)}", "12345678"), "<c8");
    VERIFY_REFUSED(npy("{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (1,)}", "1234"), "records");
    VERIFY_REFUSED(npy("{'descr': '<f4', 'fortran_order': False, 'shape': (99999, 99999)}", ""), "past the limit");
    VERIFY_REFUSED(read_npy(folder_.write("a.npz", "PK\3\4")), "zip archive");
    VERIFY_REFUSED(read_npy(folder_.path("none.npy")), "none.npy");
  }

  void safetensors_round_trips() {
    const Arrays arrays{{"a", noise({2, 3})}, {"scalar", {{}, {7}}}, {"empty", {{0}, {}}}};
    write_safetensors(folder_.path("a.safetensors"), arrays, {{"version", "1"}});
    const SafetensorsFile file(folder_.path("a.safetensors"));
    for (const auto& [name, tensor] : arrays) QCOMPARE(file.read(name), tensor);
    QCOMPARE(file.metadata().at("version"), "1"s);
    VERIFY_REFUSED(file.read("b"), "no such tensor");
  }

  void safetensors_checks_types_and_sizes() {
    QCOMPARE(safetensors(R"({"a":{"dtype":"BF16","shape":[1],"data_offsets":[0,2]}} )", "\xC0\x3F").read("a").values,
             Values{1.5});
    VERIFY_REFUSED(safetensors(R"({"a":{"dtype":"F8_E4M3","shape":[1],"data_offsets":[0,1]}})", "x").read("a"),
                   "F8_E4M3");
    VERIFY_REFUSED(safetensors(R"({"a":{"dtype":"F32","shape":[2],"data_offsets":[0,4]}})", "1234"), "does not fit");
    VERIFY_REFUSED(safetensors(R"({"a":{"dtype":"U8","shape":[1],"data_offsets":[1e308,1]}})", "x"), "damaged");
    VERIFY_REFUSED(safetensors(R"({"a":{"dtype":"U8","shape":[1.5],"data_offsets":[0,1]}})", "x"), "damaged");
    VERIFY_REFUSED(safetensors("[1]", ""), "header is damaged");
    VERIFY_REFUSED(safetensors(R"({"a":{"dtype":"U8","shape":[1,1,1,1,1,1,1,1,1],"data_offsets":[0,1]}})", "x"),
                   "limit of 8 axes");
    const std::string whole = R"({"dtype":"U8","shape":[500],"data_offsets":[0,500]})";
    VERIFY_REFUSED(safetensors("{\"a\":" + whole + ",\"b\":" + whole + '}', std::string(500, 'x')), "overlap");
    const std::string nested = "\0\0\x40\0\0\0\0\0"s + std::string(0x400000, '[');
    VERIFY_REFUSED(SafetensorsFile(folder_.write("c.safetensors", nested)), "limit of 4000000 values");
    VERIFY_REFUSED(SafetensorsFile(folder_.write("b.safetensors", "version https://git-lfs")), "Git LFS");
  }

  void every_truncation_is_refused() {
    write_npy(folder_.path("a.npy"), noise({2, 2}));
    write_safetensors(folder_.path("a.safetensors"), {{"a", noise({2, 2})}});
    for (std::string bytes = read_file(folder_.path("a.npy")); bytes.size() > 6;) {
      bytes.pop_back();
      VERIFY_REFUSED(read_npy(folder_.write("cut", bytes)), "truncated");
    }
    for (std::string bytes = read_file(folder_.path("a.safetensors")); !bytes.empty();) {
      bytes.pop_back();
      VERIFY_REFUSED(SafetensorsFile(folder_.write("cut", bytes)), "truncated");
    }
  }
};

LAYERSCOPE_TEST(ArraysTest)

}  // namespace layerscope::testing

#include "arrays_test.moc"
