#include <layerscope/elementary.h>
#include <layerscope/tensor_layout.h>
#include <layerscope/weights.h>

#include "engine/conformance/problem.h"
#include "engine/conformance/random.h"
#include "tests/support/suite.h"

namespace layerscope::conformance {
namespace {

/// Every finite number survives a round trip, and what lies between two goes to the nearer one, or to the even one.
void check_rounding(float (*widen)(uint16_t), uint16_t (*narrow)(float), uint16_t infinity) {
  for (uint16_t bits = 0; bits + 1 < infinity; ++bits) {
    const float value = widen(bits);
    const float middle = value + (widen(bits + 1) - value) / 2;
    QCOMPARE(narrow(value), bits);
    QCOMPARE(narrow(-value), bits | 0x8000);
    QCOMPARE(narrow(std::nextafter(middle, 0.0F)), bits);
    QCOMPARE(narrow(middle), bits + bits % 2);
    QCOMPARE(narrow(std::nextafter(middle, kit::kInfinity)), bits + 1);
  }
  QCOMPARE(narrow(std::numeric_limits<float>::max()), infinity);
  QCOMPARE(widen(infinity), kit::kInfinity);
  QVERIFY(std::isnan(widen(narrow(std::bit_cast<float>(0x7F800001U)))));
}

}  // namespace

class StorageTest : public QObject {
  Q_OBJECT

 private slots:
  void layouts_give_strides_and_sizes() {
    ls_tensor tensor{4, {2, 35, 4, 5}, LS_PLAIN, {LS_I16}};
    QCOMPARE(kit::strides(tensor), (kit::Strides{700, 20, 5, 1}));
    QCOMPARE(kit::byte_size(tensor), 2800);
    tensor.layout = LS_CHANNELS_LAST;
    QCOMPARE(kit::strides(tensor), (kit::Strides{700, 1, 175, 35}));
    tensor.format.element = LS_BIT;
    QCOMPARE(kit::strides(tensor), (kit::Strides{1280, 1, 320, 64}));
    QCOMPARE(kit::row_bytes(tensor), 8);
    QCOMPARE(kit::byte_size(tensor), 320);
  }

  void bits_are_packed_lowest_first() {
    const ls_format signs{LS_BIT, -1, 1};
    uint32_t word = 0x2;
    kit::store_code(signs, &word, 9, 1);
    kit::store_code(signs, &word, 1, -1);
    QCOMPARE(word, 0x200U);
    QCOMPARE(kit::load_code(signs, &word, 9), 1);
    QCOMPARE(kit::load_code(signs, &word, 8), -1);
  }

  void half_floats_round_to_nearest_even() {
    QCOMPARE(kit::f16_to_float(0x3C00), 1.0F);
    QCOMPARE(kit::f16_to_float(0xFBFF), -65504.0F);
    QVERIFY(kit::f16_to_float(1) == 0x1p-24F);
    QCOMPARE(kit::float_to_f16(65519), 0x7BFF);
    QCOMPARE(kit::float_to_f16(65520), 0x7C00);
    QCOMPARE(kit::bf16_to_float(0xC040), -3.0F);
    check_rounding(kit::f16_to_float, kit::float_to_f16, 0x7C00);
    check_rounding(kit::bf16_to_float, kit::float_to_bf16, 0x7F80);
  }

  void codes_round_to_even_and_saturate() {
    Problem problem;
    const ls_format format = problem.codes(LS_U8, 2, 15, {0.5F}, {7});
    std::vector<int32_t> codes;
    for (const float value : {0.25F, 0.75F, -0.75F, 3e38F, -kit::kInfinity, kit::kNan})
      codes.push_back(kit::code_of(format, 0, value));
    QCOMPARE(codes, (std::vector<int32_t>{7, 9, 5, 15, 2, 2}));
    const ls_format signs = problem.codes(LS_BIT, -1, 1, {0.5F}, {0});
    QCOMPARE(kit::code_of(signs, 0, -0.0F), 1);
    QCOMPARE(kit::code_of(signs, 0, kit::kNan), -1);
  }

  void weight_rows_start_within_a_byte() {
    // Three-bit codes 1, −1, 3 and −4, 2, 0, from the lowest bit.
    const std::array<uint8_t, 7> bytes{0b11'111'001, 0b0'010'100'0, 0b00};
    const std::array<int32_t, 2> zeros{0, 2};
    const ls_weights weights{LS_WEIGHTS_INTEGER, 3, 2, 3, bytes.data(), zeros.data()};
    std::vector<int32_t> row(3);
    kit::unpack_row(weights, 0, row.data());
    QCOMPARE(row, (std::vector<int32_t>{1, -1, 3}));
    kit::unpack_row(weights, 1, row.data());
    QCOMPARE(row, (std::vector<int32_t>{-6, 0, -2}));
  }

  void weights_of_every_width_unpack() {
    Random random(1);
    Problem problem;
    const auto survives = [&](ls_weight_encoding encoding, int bits, const Elements& values) {
      const ls_weights weights = problem.weights(encoding, bits, 3, values);
      Elements unpacked(values.size());
      for (int64_t row = 0; row < weights.rows; ++row) kit::unpack_row(weights, row, &unpacked[row * weights.columns]);
      return unpacked == values;
    };
    for (int bits = 2; bits <= 16; ++bits) {
      Elements codes(3 * 37);
      for (float& code : codes) code = static_cast<float>(random.between(-(1 << (bits - 1)), (1 << (bits - 1)) - 1));
      QVERIFY(survives(LS_WEIGHTS_INTEGER, bits, codes));
    }
    QVERIFY(survives(LS_WEIGHTS_SIGN, 1, {1, -1, -1, 1, 1, 1, -1, 1, -1}));
    QVERIFY(survives(LS_WEIGHTS_F32, 32, {0.1F, -2, 3e30F}));
    QVERIFY(survives(LS_WEIGHTS_BF16, 16, {0.375F, -2, 0x1p100F}));
    QVERIFY(survives(LS_WEIGHTS_F16, 16, {0.375F, -2047, 0x1p-24F}));
  }
};

LAYERSCOPE_TEST(StorageTest)

}  // namespace layerscope::conformance

#include "storage_test.moc"
