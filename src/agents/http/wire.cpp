#include "agents/http/wire.hpp"

#include "core/text.hpp"

namespace cs::agents {

std::vector<std::string_view> Exchange::user_parts() const {
  std::vector<std::string_view> parts = {question.prefix, question.prompt, repair};
  std::erase_if(parts, [](std::string_view part) { return text::trim(part).empty(); });
  return parts;
}

const Wire& wire_for(Provider provider) {
  if (provider == Provider::anthropic) return messages_wire();
  return provider == Provider::openai ? responses_wire() : chat_wire();
}

json::Value schema_value(std::string_view schema) { return json::Document(schema, "a schema").root(); }

std::vector<std::string> bearer_headers(const std::optional<std::string>& key) {
  if (!key) return {};
  return {"Authorization: Bearer " + *key};
}

}  // namespace cs::agents
