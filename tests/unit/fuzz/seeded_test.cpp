#include <catch2/catch_test_macros.hpp>

#include "fuzz/target.hpp"
#include "support/sweep_size.hpp"

TEST_CASE("each parser keeps its properties over seeded mutations of its samples") {
  for (const fuzz::Target& target : fuzz::all_targets()) {
    DYNAMIC_SECTION(target.name) {
      std::mt19937 random(1);
      int accepted = 0;
      const int rounds = rig::sweep_size("COUNTERSIGN_FUZZ", 400);
      for (int round = 0; round < rounds; ++round) {
        const std::string input = fuzz::mutated(target.samples[round % target.samples.size()], random);
        INFO(input);
        REQUIRE_NOTHROW(accepted += target.accepts(input) ? 1 : 0);
      }
      // Otherwise the samples have gone out of date, and the properties were never put to the test.
      CHECK(accepted > rounds / 100);
    }
  }
}
