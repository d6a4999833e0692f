#include "sys/crypto.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <memory>
#include <random>

namespace cs::sys {
namespace {

const unsigned char* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* writable_bytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

template <class T, class Release>
std::unique_ptr<T, Release> owned(T* object, Release release) {
  return {object, release};
}

}  // namespace

// The EVP form loads a provider first, which costs more than a whole idle step.
std::string sha256_hex(std::string_view data) {
  SHA256_CTX context;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Init(&context);
  SHA256_Update(&context, data.data(), data.size());
  SHA256_Final(digest.data(), &context);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string random_hex(std::size_t digits) {
  std::random_device random("getentropy");
  std::string result;
  while (result.size() < digits) result += fmt::format("{:08x}", random());
  return result.substr(0, digits);
}

std::string to_base64(std::string_view data) {
  std::string result((data.size() + 2) / 3 * 4 + 1, '\0');
  result.resize(EVP_EncodeBlock(writable_bytes(result), unsigned_bytes(data), static_cast<int>(data.size())));
  return result;
}

std::string to_base64_url(std::string_view data) {
  auto result = to_base64(data);
  std::replace(result.begin(), result.end(), '+', '-');
  std::replace(result.begin(), result.end(), '/', '_');
  std::erase(result, '=');
  return result;
}

std::optional<std::string> from_base64(std::string_view text) {
  // OpenSSL takes a '-' for the end of the data.
  if (text.find('-') != std::string_view::npos) return std::nullopt;
  if (text.empty()) return "";
  const auto context = owned(EVP_ENCODE_CTX_new(), EVP_ENCODE_CTX_free);
  std::string result(text.size() + 3, '\0');
  int most = 0;
  int rest = 0;
  EVP_DecodeInit(context.get());
  auto* out = writable_bytes(result);
  if (EVP_DecodeUpdate(context.get(), out, &most, unsigned_bytes(text), static_cast<int>(text.size())) < 0 ||
      EVP_DecodeFinal(context.get(), out + most, &rest) < 0) {
    return std::nullopt;
  }
  result.resize(most + rest);
  return result;
}

std::optional<std::string> sign_rs256(std::string_view pem, std::string_view data) {
  const auto source = owned(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const auto no_passphrase = [](char*, int, int, void*) { return 0; };
  const auto key = owned(PEM_read_bio_PrivateKey(source.get(), nullptr, no_passphrase, nullptr), EVP_PKEY_free);
  if (!key || EVP_PKEY_is_a(key.get(), "RSA") != 1) return std::nullopt;
  const auto context = owned(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(EVP_PKEY_get_size(key.get()), '\0');
  auto size = signature.size();
  if (EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), writable_bytes(signature), &size, unsigned_bytes(data), data.size()) != 1) {
    return std::nullopt;
  }
  signature.resize(size);
  return signature;
}

}  // namespace cs::sys
