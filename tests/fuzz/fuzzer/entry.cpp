// libFuzzer's way into the parsers. LAYERSCOPE_FUZZ names one; the seeds go into the folder `corpus`, and each input
// into `scratch`. Without that variable the program lists the names.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <random>

#include "engine/graph/error.h"
#include "engine/platform/files.h"
#include "tests/fuzz/parsers/parsers.h"

namespace {

const layerscope::testing::Parser* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace layerscope;
  const char* name = std::getenv("LAYERSCOPE_FUZZ");
  for (const testing::Parser& parser : testing::parsers()) {
    if (name == nullptr) std::cout << parser.name << '\n';
    if (name != nullptr && parser.name == name) chosen = &parser;
  }
  if (name == nullptr) std::exit(0);
  if (chosen == nullptr) {
    std::cerr << "There is no parser named " << name << '\n';
    std::exit(2);
  }
  std::filesystem::create_directory("corpus");
  std::filesystem::create_directory("scratch");
  int count = 0;
  for (const std::string& seed : chosen->seeds("scratch/seed")) write_file(concatenate("corpus/seed", count++), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  chosen->accepts({bytes, size}, "scratch");
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(char* bytes, size_t size, size_t capacity);

/// Changed bytes seldom spell the numbers at which arithmetic goes wrong, so every fourth change writes one.
extern "C" size_t LLVMFuzzerCustomMutator(char* bytes, size_t size, size_t capacity, unsigned seed) {
  constexpr std::array kEdges{
      "0",          "1",          "-1",         "2",    "0.5",   "33",     "65536",     "16777216",
      "1073741824", "2147483647", "4294967296", "1e38", "1e308", "1e-320", "-16777216", "9223372036854775807"};
  constexpr const char* kDigits = "0123456789";
  std::minstd_rand random(seed);
  std::string text(bytes, size);
  const size_t start = text.find_first_of(kDigits, random() % (size + 1));
  if (random() % 4 != 0 || start == std::string::npos) return LLVMFuzzerMutate(bytes, size, capacity);
  text.replace(start, text.find_first_not_of(kDigits, start) - start, kEdges[random() % kEdges.size()]);
  return text.copy(bytes, capacity);
}
