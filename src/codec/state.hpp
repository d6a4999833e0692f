// state.json, as docs/state.md describes it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/state.hpp"

namespace cs {

inline constexpr std::int64_t state_version = 1;

// The store's own part of the file. By it a writer whose push got no reply sees whether it landed.
struct WriteLog {
  std::int64_t revision = 0;
  std::string ids;  // of the latest writes, with spaces between, the newest last
};

struct StateFile {
  State state;
  WriteLog log;
};

// Throws Error(conflict) for a file that is corrupt, or of a newer version.
StateFile parse_state(std::string_view text);
std::string format_state(const State& state, const WriteLog& log);

}  // namespace cs
