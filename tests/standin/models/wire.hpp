// The vendors' formats, from the server's side.
#pragma once

#include <stdexcept>

#include "standin/models/model_server.hpp"

namespace standin {

struct BadModelRequest : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A place up to which a vendor would cache the prompt.
struct CachePoint {
  std::size_t hash = 0;
  std::size_t bytes = 0;
};

struct TokenCounts {
  long fresh = 0;
  long cache_read = 0;
  long cache_write = 0;
};

// Fills `call` from its `api`, `body` and `headers`. Throws BadModelRequest. The CLIs use beta
// features, so their requests are read but not judged.
std::vector<CachePoint> read_model_request(ModelCall& call);

Response write_model_reply(const ModelCall& call, const ModelReply& reply, const TokenCounts& input, int serial);

}  // namespace standin
