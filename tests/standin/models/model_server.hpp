// A scripted stand-in for Anthropic Messages, OpenAI Responses and chat completions, plain and
// streamed, for countersign itself and for the real claude and codex CLIs. It refuses what the
// vendors document that they refuse.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "standin/server.hpp"

namespace standin {

enum class ModelApi { messages, responses, chat };

// One request, with the three wire formats read into one shape.
struct ModelCall {
  std::string agent;  // the first segment of the URL's path
  ModelApi api = ModelApi::messages;
  // The first required key of the answer's schema, such as "findings"; "develop" where there is no schema.
  std::string topic;
  std::string model;
  std::string system;
  std::string prompt;                     // all the user's text, repairs included
  std::vector<std::string> tools;         // those that the model may call now
  std::vector<std::string> tool_results;  // so far in this conversation
  int turn = 0;                           // the model's earlier turns in this conversation
  bool from_cli = false;
  nlohmann::json schema;
  nlohmann::json body;
  std::map<std::string, std::string> headers;
  std::size_t bytes = 0;

  bool mentions(const std::string& text) const;  // in `system` or `prompt`
};

struct ModelReply {
  enum class Kind {
    answer,
    text,
    tool,
    shell,
    refusal,
    thinking_only,
    cut_off,
    unfinished,
    error,
    quota,
    too_long,
    raw
  };
  Kind kind = Kind::text;
  nlohmann::json value;
  std::string text;
  int status = 200;
  std::map<std::string, std::string> headers;
  std::chrono::milliseconds delay{0};
  long output_tokens = 0;  // 0: a quarter of the reply's bytes

  ModelReply after(std::chrono::milliseconds wait) const;
  ModelReply with_header(const std::string& name, const std::string& content) const;
  ModelReply costing(long tokens) const;
};

namespace reply {
// A structured answer. Required keys that it leaves out, at any depth, get the schema's emptiest value
// (null, [], "", 0, false, an enum's first name), so a test names only what matters to it.
ModelReply answer(nlohmann::json value = nlohmann::json::object());
ModelReply text(std::string content);  // as it is: prose, HTML, broken JSON, nothing
ModelReply tool(std::string name, nlohmann::json arguments);
ModelReply shell(std::string command);  // through the CLI's own shell tool
ModelReply refusal();
ModelReply thinking_only();
ModelReply cut_off();
ModelReply unfinished();  // a clean review that the vendor does not mark as the final answer
ModelReply error(int status, std::string message = "");  // in the vendor's shape, with Retry-After: 0
ModelReply quota();
ModelReply too_long();  // the prompt does not fit the model
ModelReply raw(int status, std::string body);
}  // namespace reply

// A shell command that writes `content` to `path`, for `develop`.
std::string write_command(const std::string& path, const std::string& content);

// With no script, a question gets `reply::answer()`, which is a clean review, and a developer changes nothing.
// Later scripts replace earlier ones. An empty agent or topic stands for any.
class ModelServer {
 public:
  using Script = std::function<ModelReply(const ModelCall&)>;

  explicit ModelServer(Transport transport = Transport::plain);
  ~ModelServer();

  // ANTHROPIC_* for the agent "claude" and OPENAI_* for "codex": keys and base URLs.
  std::map<std::string, std::string> environment() const;
  std::string base_url(const std::string& agent, ModelApi api) const;
  static std::string key(const std::string& agent);

  // One reply for each request, in order; the last repeats.
  void script(const std::string& agent, const std::string& topic, std::vector<ModelReply> replies);
  void script_with(const std::string& agent, const std::string& topic, Script script);  // called concurrently
  // One shell command for each run of the CLI, in order; the last repeats. The agent runs it and says it is done.
  void develop(const std::string& agent, std::vector<std::string> commands);

  Server& server();  // for faults and hooks
  void set_latency(std::chrono::milliseconds latency);

  std::vector<ModelCall> calls(const std::string& agent = "", const std::string& topic = "") const;
  void forget_calls();
  int most_at_once() const;
  std::vector<std::string> violations() const;  // why requests were refused as malformed

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace standin
