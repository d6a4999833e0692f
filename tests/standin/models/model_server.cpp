#include "standin/models/model_server.hpp"

#include <fmt/core.h>

#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "standin/models/wire.hpp"

namespace standin {
namespace {

constexpr std::size_t least_cached_bytes = 4096;

bool selects(const std::string& agent, const std::string& topic, const ModelCall& call) {
  return (agent.empty() || agent == call.agent) && (topic.empty() || topic == call.topic);
}

std::string in_single_quotes(const std::string& text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

template <class Item>
std::function<Item()> in_order(std::vector<Item> items) {
  return [items = std::move(items), next = std::make_shared<std::atomic<std::size_t>>()] {
    return items.at(std::min((*next)++, items.size() - 1));
  };
}

}  // namespace

struct ModelServer::Parts {
  struct Rule {
    std::string agent;
    std::string topic;
    Script script;
  };

  explicit Parts(Transport transport) : server([this](const Request& request) { return handle(request); }, transport) {}

  Response handle(const Request& request) {
    const std::map<std::string, ModelApi> routes = {{"/v1/messages", ModelApi::messages},
                                                    {"/v1/responses", ModelApi::responses},
                                                    {"/v1/chat/completions", ModelApi::chat}};
    const auto slash = std::min(request.path.find('/', 1), request.path.size());
    if (request.method == "GET" && request.path.substr(slash) == "/v1/models") return list_models(request, slash);
    const auto route = routes.find(request.path.substr(slash));
    if (request.method != "POST" || route == routes.end()) {
      return json_response(404, {{"error", {{"message", "Not found"}}}});
    }
    const auto client = request.header("user-agent");
    ModelCall call{.agent = request.path.substr(1, slash - 1),
                   .api = route->second,
                   .from_cli = client.starts_with("claude-cli") || client.starts_with("codex"),
                   .body = request.json(),
                   .headers = request.headers,
                   .bytes = request.body.size()};
    if (!authorised(call, request)) return write_model_reply(call, reply::error(401, "Invalid API key"), {}, 0);
    try {
      if (!request.header("content-type").starts_with("application/json")) throw BadModelRequest("content-type");
      const auto points = read_model_request(call);
      return answer(call, points);
    } catch (const BadModelRequest& error) {
      const std::lock_guard lock(mutex);
      violations.push_back(fmt::format("{}: {}", call.agent, error.what()));
      return write_model_reply(call, reply::error(400, error.what()), {}, 0);
    }
  }

  static Response list_models(const Request& request, std::size_t slash) {
    const ModelCall call{.agent = request.path.substr(1, slash - 1),
                         .api = request.header("anthropic-version").empty() ? ModelApi::chat : ModelApi::messages};
    if (!authorised(call, request)) return write_model_reply(call, reply::error(401, "Invalid API key"), {}, 0);
    return json_response(200, {{"data", Json::array()}});
  }

  // A chat server, like a local one, also serves requests with no key. A CLI may log in with a token.
  static bool authorised(const ModelCall& call, const Request& request) {
    const bool bearer = request.header("authorization") == "Bearer " + key(call.agent);
    if (call.api == ModelApi::messages)
      return request.header("x-api-key") == key(call.agent) || (bearer && call.from_cli);
    return bearer || (call.api == ModelApi::chat && request.header("authorization").empty());
  }

  Response answer(const ModelCall& call, const std::vector<CachePoint>& points) {
    std::unique_lock lock(mutex);
    calls.push_back(call);
    const int number = ++serial;
    const auto input = count_input(call, points);
    const auto rule = std::find_if(rules.rbegin(), rules.rend(), [&](const Rule& candidate) {
      return selects(candidate.agent, candidate.topic, call);
    });
    const auto script = rule == rules.rend() ? Script() : rule->script;
    lock.unlock();
    const auto unscripted = call.schema.is_null() ? reply::text("Nothing to change.") : reply::answer();
    const auto scripted = script ? script(call) : unscripted;
    std::this_thread::sleep_for(scripted.delay);
    return write_model_reply(call, scripted, input, number);
  }

  TokenCounts count_input(const ModelCall& call, const std::vector<CachePoint>& points) {
    std::size_t read = 0;
    std::size_t cached = 0;
    for (const auto& point : points) {
      if (point.bytes < least_cached_bytes) continue;
      if (!cache.emplace(call.agent, point.hash).second) read = point.bytes;
      cached = point.bytes;
    }
    const auto tokens = [](std::size_t bytes) { return static_cast<long>(bytes / 4); };
    return {tokens(call.bytes - cached), tokens(read), tokens(cached - read)};
  }

  std::mutex mutex;
  std::vector<Rule> rules;
  std::vector<ModelCall> calls;
  std::vector<std::string> violations;
  std::set<std::pair<std::string, std::size_t>> cache;
  int serial = 0;
  Server server;
};

bool ModelCall::mentions(const std::string& text) const {
  return system.find(text) != std::string::npos || prompt.find(text) != std::string::npos;
}

std::string write_command(const std::string& path, const std::string& content) {
  const auto slash = path.rfind('/');
  const auto folder = slash == std::string::npos ? "" : "mkdir -p " + in_single_quotes(path.substr(0, slash)) + " && ";
  return fmt::format("{}printf %s {} > {}", folder, in_single_quotes(content), in_single_quotes(path));
}

ModelServer::ModelServer(Transport transport) : parts_(std::make_unique<Parts>(transport)) {}
ModelServer::~ModelServer() = default;

std::map<std::string, std::string> ModelServer::environment() const {
  return {{"ANTHROPIC_API_KEY", key("claude")},
          {"ANTHROPIC_BASE_URL", base_url("claude", ModelApi::messages)},
          {"OPENAI_API_KEY", key("codex")},
          {"OPENAI_BASE_URL", base_url("codex", ModelApi::responses)}};
}

std::string ModelServer::base_url(const std::string& agent, ModelApi api) const {
  return fmt::format("{}/{}{}", parts_->server.url(), agent, api == ModelApi::messages ? "" : "/v1");
}

std::string ModelServer::key(const std::string& agent) { return fmt::format("dummy-{}-key-5f0c1e7a9b", agent); }

void ModelServer::script(const std::string& agent, const std::string& topic, std::vector<ModelReply> replies) {
  script_with(agent, topic, [next = in_order(std::move(replies))](const ModelCall&) { return next(); });
}

void ModelServer::script_with(const std::string& agent, const std::string& topic, Script script) {
  const std::lock_guard lock(parts_->mutex);
  parts_->rules.push_back({agent, topic, std::move(script)});
}

void ModelServer::develop(const std::string& agent, std::vector<std::string> commands) {
  script_with(agent, "develop", [next = in_order(std::move(commands))](const ModelCall& call) {
    return call.turn == 0 ? reply::shell(next()) : reply::text("Done.");
  });
}

Server& ModelServer::server() { return parts_->server; }
void ModelServer::set_latency(std::chrono::milliseconds latency) { parts_->server.set_latency(latency); }
int ModelServer::most_at_once() const { return parts_->server.most_at_once(); }

std::vector<ModelCall> ModelServer::calls(const std::string& agent, const std::string& topic) const {
  const std::lock_guard lock(parts_->mutex);
  std::vector<ModelCall> selected;
  std::copy_if(parts_->calls.begin(), parts_->calls.end(), std::back_inserter(selected),
               [&](const ModelCall& call) { return selects(agent, topic, call); });
  return selected;
}

void ModelServer::forget_calls() {
  const std::lock_guard lock(parts_->mutex);
  parts_->calls.clear();
}

std::vector<std::string> ModelServer::violations() const {
  const std::lock_guard lock(parts_->mutex);
  return parts_->violations;
}

}  // namespace standin
