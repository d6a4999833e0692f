// libFuzzer's entry points, for the target that COUNTERSIGN_FUZZ_TARGET names.
// With no name it writes each target's samples to a folder of that name.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "fuzz/target.hpp"
#include "sys/files.hpp"

namespace {
fuzz::Target target;
}

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* name = std::getenv("COUNTERSIGN_FUZZ_TARGET");
  for (const fuzz::Target& each : fuzz::all_targets()) {
    if (name != nullptr && each.name == name) target = each;
    for (std::size_t i = 0; name == nullptr && i < each.samples.size(); ++i)
      cs::sys::write_file(cs::sys::Path(each.name) / std::to_string(i), each.samples[i]);
  }
  if (target.read == nullptr) std::exit(name == nullptr ? 0 : 2);
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  target.accepts({data, data + size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  if (seed % 2 == 0) return LLVMFuzzerMutate(data, size, most);
  std::mt19937 random(seed);
  const std::string text = fuzz::mutated({data, data + size}, random).substr(0, most);
  std::ranges::copy(text, data);
  return text.size();
}
}
