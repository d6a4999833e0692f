#pragma once

struct ssl_ctx_st;

namespace cs::sys {

// Makes a TLS context trust SSL_CERT_FILE and SSL_CERT_DIR, or else the machine's certificates. They are
// loaded once, where libcurl would load them for each connection. False where they cannot be read.
bool trust_certificates(ssl_ctx_st* context);

}  // namespace cs::sys
