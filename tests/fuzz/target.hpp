// The parsers that we wrote, each with samples and with what must hold for any input.
// `unit_fuzz` drives them with seeded mutations, and scripts/fuzz with libFuzzer.
#pragma once

#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace fuzz {

struct Target {
  std::string name;
  // Whether the input was taken as meaning something; a cs::Error counts as a refusal.
  bool (*read)(const std::string& input);
  std::vector<std::string> samples;

  bool accepts(const std::string& input) const;
};

std::vector<Target> all_targets();
std::vector<Target> targets_for_people();  // what is typed or posted
std::vector<Target> targets_for_agents();  // what models, CLIs and work jobs send
std::vector<Target> targets_for_files();

inline void insist(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

// Often swaps a whole JSON value, since broken syntax never gets past the library that parses it.
std::string mutated(std::string text, std::mt19937& random);

}  // namespace fuzz
