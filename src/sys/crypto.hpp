#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cs::sys {

std::string sha256_hex(std::string_view data);
std::string random_hex(std::size_t digits);
std::string to_base64(std::string_view data);
std::string to_base64_url(std::string_view data);               // without padding
std::optional<std::string> from_base64(std::string_view text);  // line breaks are allowed

// RSASSA-PKCS1-v1_5 over SHA-256. Nothing where `pem` is not an RSA private key.
std::optional<std::string> sign_rs256(std::string_view pem, std::string_view data);

}  // namespace cs::sys
