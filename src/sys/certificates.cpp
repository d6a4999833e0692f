#include "sys/certificates.hpp"

#include <openssl/ssl.h>

#include <filesystem>

#include "sys/env.hpp"

namespace cs::sys {
namespace {

struct CertificatePlaces {
  std::optional<std::string> file;
  std::optional<std::string> folder;
};

// A static binary has no built-in location. A hashed folder is read on demand, and a bundle is parsed whole.
CertificatePlaces find_certificates() {
  CertificatePlaces given{env("SSL_CERT_FILE"), env("SSL_CERT_DIR")};
  if (given.file || given.folder) return given;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/etc/ssl/certs", ignored)) {
    if (entry.path().extension() == ".0") return {.folder = "/etc/ssl/certs"};
  }
  for (const auto* bundle : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"}) {
    if (std::filesystem::exists(bundle, ignored)) return {.file = bundle};
  }
  return {};
}

X509_STORE* load_certificates() {
  const auto [file, folder] = find_certificates();
  X509_STORE* store = X509_STORE_new();
  if ((file && X509_STORE_load_file(store, file->c_str()) != 1) ||
      (folder && X509_STORE_load_path(store, folder->c_str()) != 1)) {
    X509_STORE_free(store);
    return nullptr;
  }
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);  // as libcurl does: an intermediate may be what is trusted
  return store;
}

}  // namespace

bool trust_certificates(ssl_ctx_st* context) {
  static X509_STORE* const store = load_certificates();
  return store != nullptr && SSL_CTX_set1_verify_cert_store(context, store) == 1;
}

}  // namespace cs::sys
