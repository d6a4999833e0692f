#include <fmt/format.h>
#include <openssl/pem.h>

#include "standin/github/act.hpp"

namespace standin::gh {
namespace {

EVP_PKEY* app_key_pair() {
  static const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(EVP_RSA_gen(2048), EVP_PKEY_free);
  return key.get();
}

const unsigned char* bytes_of(Text text) { return reinterpret_cast<const unsigned char*>(text.data()); }

// Either alphabet, padded or not.
std::string from_base64(std::string text) {
  std::erase(text, '=');
  std::replace(text.begin(), text.end(), '-', '+');
  std::replace(text.begin(), text.end(), '_', '/');
  const std::size_t size = text.size() * 3 / 4;
  text.append((4 - text.size() % 4) % 4, '=');
  std::string bytes(text.size(), '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), bytes_of(text), static_cast<int>(text.size()));
  return bytes.substr(0, size);
}

std::string credential_in(Text authorization) {
  std::string value = authorization.substr(authorization.find(' ') + 1);
  if (!lower(authorization).starts_with("basic ")) return value;
  const std::string pair = from_base64(value);
  return pair.substr(pair.find(':') + 1);
}

}  // namespace

void not_found() { throw Refusal(404, "Not Found"); }

void invalid(Text resource, Text message) {
  throw Refusal(422, "Validation Failed",
                Json::array({{{"resource", resource}, {"code", "custom"}, {"message", message}}}));
}

std::string lower(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string base64(Text bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(
      EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), bytes_of(bytes), static_cast<int>(bytes.size())));
  return text;
}

bool is_bot(Text login) { return login.ends_with("[bot]"); }

Repo* find_repo(Site& site, Text name) {
  const auto found = site.repos.find(lower(name));
  return found == site.repos.end() ? nullptr : &found->second;
}

Access access_of(const Repo& repo, const Token& token) {
  const Access anyone = repo.is_private ? Access::none : Access::read;
  if (!token.repos.empty() && !token.repos.contains(repo.name)) return anyone;
  if (token.kind != TokenKind::personal) return Access::write;
  const auto found = repo.collaborators.find(lower(token.login));
  return found == repo.collaborators.end() ? anyone : found->second;
}

std::string role_name(Access access) {
  return std::array{"none", "read", "triage", "write", "maintain", "admin"}.at(static_cast<std::size_t>(access));
}

bool may(const Act& act, Text permission, Text level, Access least) {
  const Token& token = act.by;
  const Access access = access_of(act.repo, token);
  if (access == Access::none || (token.kind == TokenKind::personal && access < least)) return false;
  if (level == "write" && (token.login.empty() || act.repo.archived)) return false;
  if (level == "write" && token.kind != TokenKind::personal && access < Access::write) return false;
  if (permission == "metadata" || (level == "read" && least == Access::read && !act.repo.is_private)) return true;
  static const std::set<std::string> beyond_actions{"workflows", "administration", "secrets", "variables"};
  if (token.kind == TokenKind::actions && beyond_actions.contains(permission)) return false;
  if (!token.permissions) return true;
  const auto granted = token.permissions->find(permission);
  return granted != token.permissions->end() && (granted->second == "write" || granted->second == level);
}

void need(const Act& act, Text permission, Text level, Access least) {
  if (may(act, permission, level, least)) return;
  if (access_of(act.repo, act.by) == Access::none) not_found();
  if (act.by.login.empty()) throw Refusal(401, "Requires authentication");
  if (act.repo.archived && level == "write") throw Refusal(403, "Repository was archived so is read-only.");
  throw Refusal(403, act.by.kind == TokenKind::personal ? "Resource not accessible by personal access token"
                                                        : "Resource not accessible by integration");
}

Token authenticate(const Site& site, Text authorization) {
  if (authorization.empty()) return {};
  const auto found = site.tokens.find(credential_in(authorization));
  if (found == site.tokens.end() || (found->second.expires_at && found->second.expires_at <= std::time(nullptr))) {
    throw Refusal(401, "Bad credentials");
  }
  return found->second;
}

std::string issue_token(Site& site, const Token& token) {
  // An App's token, and so a job's, holds a JWT.
  std::string secret = token.kind == TokenKind::personal
                           ? fmt::format("ghp_standin{:029}", site.next_id())
                           : fmt::format("ghs_{0}_eyJstandin.{1:x<400}.{1:y<86}", site.app.id, site.next_id());
  site.tokens[secret] = token;
  return secret;
}

const std::string& app_key() {
  static const std::string pem = [] {
    const std::unique_ptr<BIO, decltype(&BIO_free)> out(BIO_new(BIO_s_mem()), BIO_free);
    PEM_write_bio_PrivateKey_traditional(out.get(), app_key_pair(), nullptr, nullptr, 0, nullptr, nullptr);
    char* data = nullptr;
    const long size = BIO_get_mem_data(out.get(), &data);
    return std::string(data, size);
  }();
  return pem;
}

void verify_app_jwt(const Site& site, Text authorization) {
  const std::string jwt = credential_in(authorization);
  const std::size_t first = jwt.find('.'), last = jwt.rfind('.');
  const std::string signature = from_base64(jwt.substr(last + 1));
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> check(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  EVP_DigestVerifyInit(check.get(), nullptr, EVP_sha256(), nullptr, app_key_pair());
  if (first == last || !authorization.starts_with("Bearer ") || jwt.find_first_of("+/=") != std::string::npos ||
      EVP_DigestVerify(check.get(), bytes_of(signature), signature.size(), bytes_of(jwt), last) != 1) {
    throw Refusal(401, "A JSON web token could not be decoded");
  }
  const Json claims = Json::parse(from_base64(jwt.substr(first + 1, last - first - 1)));
  const Time now = std::time(nullptr), expires = claims.at("exp");
  if (claims.at("iss") != site.app.id && claims.at("iss") != std::to_string(site.app.id))
    throw Refusal(404, "Integration not found");
  if (claims.at("iat") > now)
    throw Refusal(401,
                  "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued");
  if (expires > now + 600) throw Refusal(401, "'Expiration time' claim ('exp') is too far in the future");
  if (expires <= now)
    throw Refusal(401,
                  "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the "
                  "assertion expires");
}

}  // namespace standin::gh
