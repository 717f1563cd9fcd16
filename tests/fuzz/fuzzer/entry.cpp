// libFuzzer's way into the parsers. LAYERSCOPE_FUZZ names one; the seeds go into the folder `corpus`, and each input
// into `scratch`. Without that variable the program lists the names.

#include <cstdlib>
#include <iostream>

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
