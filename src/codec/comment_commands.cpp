#include "codec/comment_commands.hpp"

#include <algorithm>
#include <cctype>

#include "codec/marker.hpp"
#include "codec/spoken_lines.hpp"
#include "core/markdown.hpp"
#include "core/text.hpp"

namespace cs {
namespace {

constexpr std::string_view marker_opening = "<!-- countersign:";
constexpr std::string_view relay_tag = "command";

std::string_view strip_marks(std::string_view word, std::string_view marks) {
  const auto first = word.find_first_not_of(marks);
  if (first == std::string_view::npos) return {};
  return word.substr(first, word.find_last_not_of(marks) - first + 1);
}

// Takes the first word off `rest`.
std::string_view take_word(std::string_view& rest) {
  rest = text::trim(rest);
  const auto word = rest.substr(0, rest.find_first_of(" \t"));
  rest = text::trim(rest.substr(word.size()));
  return word;
}

// A SHA as people paste it: bare, in backticks, or as the URL of its commit.
std::string named_commit(std::string_view word) {
  word = strip_marks(word, "`.,");
  auto sha = text::lower(word.substr(word.rfind('/') + 1));
  const bool is_sha = sha.size() >= 7 && sha.size() <= 40 && sha.find_first_not_of("0123456789abcdef") == sha.npos;
  return is_sha ? sha : "";
}

std::optional<Command> slash_command(const SpokenLine& line) {
  if (!text::trim(line.spoken).starts_with('/')) return std::nullopt;
  auto rest = line.raw;
  const auto kind = from_name<CommandKind>(strip_marks(take_word(rest).substr(1), ":.,!"));
  if (!kind || *kind == CommandKind::approve || *kind == CommandKind::merge || *kind == CommandKind::reject) {
    return std::nullopt;
  }
  Command command{.kind = *kind};
  if (*kind == CommandKind::dismiss) {
    command.finding = text::lower(strip_marks(take_word(rest), "`#:,.[]\"'"));
    if (command.finding.empty()) return std::nullopt;
  } else if (*kind == CommandKind::review || *kind == CommandKind::visual) {
    for (auto words = rest; command.head.empty() && !words.empty();) command.head = named_commit(take_word(words));
  }
  command.text = rest;
  return command;
}

// "Please REWORK the parser" and "Changes requested: ..." ask; "no REWORK needed", "REWORK is done"
// and "the changes requested earlier" do not. So only known words may come before and after.
bool asks_for_rework(std::string_view sentence) {
  if (sentence.ends_with('?')) return false;
  const auto bare = [](std::string_view word) { return text::lower(strip_marks(word, "#*_-:,.!")); };
  auto rest = sentence;
  auto word = take_word(rest);
  bool pleads = false;
  while (!rest.empty() &&
         (word.starts_with('@') || text::is_one_of(bare(word), {"", "please", "verdict", "needs", "❌"}))) {
    pleads = pleads || text::is_one_of(bare(word), {"please", "needs"});
    word = take_word(rest);
  }

  const bool is_rework = bare(word) == "rework";
  if (!is_rework) {
    if (bare(word) != "changes") return false;
    word = take_word(rest);
    if (bare(word) != "requested") return false;
  }
  if (text::is_one_of(text::lower(strip_marks(rest, " *_-:,.!")),
                      {"no", "none", "nothing", "n/a", "0", "not needed", "not required", "not necessary", "no need",
                       "done", "addressed", "fixed", "complete", "completed"})) {
    return false;
  }
  const auto ending = strip_marks(word, "*_");
  if (rest.empty() || ending.ends_with(':') || ending.ends_with(',')) return true;
  const auto next = take_word(rest);
  if (text::is_one_of(next, {"-", "–", "—", ":"})) return true;
  return is_rework && (pleads || text::contains(word, "REWORK")) &&
         text::is_one_of(bare(next),
                         {"the", "this", "that", "these", "it", "please", "needed", "required", "so", "to"});
}

bool line_asks_for_rework(std::string_view line) {
  bool in_quotes = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const auto rest = line.substr(i);
    if (line[i] == '"' || rest.starts_with("“") || rest.starts_with("”")) in_quotes = !in_quotes;
    const bool ends_sentence = rest.starts_with(". ") || rest.starts_with("! ") || rest.starts_with("? ");
    if (rest.size() > 1 && (in_quotes || !ends_sentence)) continue;
    if (asks_for_rework(text::trim(line.substr(start, i + 1 - start)))) return true;
    start = i + 1;
  }
  return false;
}

bool has_skip_marker(std::string_view line) {
  const auto lowered = text::lower(line);
  return std::ranges::any_of(std::array{"[skip-review]", "[rework-round]", "[bot-tag]", "[consensus-report]"},
                             [&](const char* marker) { return text::contains(lowered, marker); });
}

// solo-cto-agent posts under a person's token, and its old reports stay on open pull requests.
bool is_predecessors_post(std::string_view body) {
  return std::ranges::any_of(std::array{"<!-- review-engine", "<!-- cross-review", "<!-- visual-review"},
                             [&](const char* marker) { return text::trim(body).starts_with(marker); });
}

}  // namespace

std::string post_marker(std::string_view key) {
  std::string marker(marker_opening);
  for (const unsigned char c : key) marker += std::isalnum(c) != 0 || c == ':' ? static_cast<char>(c) : '-';
  return marker + " -->\n";
}

bool is_our_post(std::string_view body) { return text::trim(body).starts_with(marker_opening); }

std::vector<Command> parse_commands(std::string_view original) {
  // Phone keyboards type no-break spaces.
  const auto body = text::replace_all(text::without_bom(original), "\u00a0", " ");
  if (is_our_post(body)) return {};
  std::vector<Command> commands;
  bool in_words = false;
  bool skips = is_predecessors_post(body);
  for (const auto& line : spoken_lines(body)) {
    skips = skips || has_skip_marker(line.spoken);
    if (auto command = slash_command(line)) {
      commands.push_back(std::move(*command));
      continue;
    }
    in_words = in_words || line_asks_for_rework(line.spoken);
    if (!commands.empty()) commands.back().text.append("\n").append(line.raw);
  }

  const auto whole = std::string(text::trim(text::replace_all(body, "\r\n", "\n")));
  for (auto& command : commands) {
    command.text = std::string(text::trim(command.text));
    if (command.kind != CommandKind::rework) continue;
    in_words = false;
    // What to change may stand above the command.
    if (commands.size() == 1 && !whole.starts_with('/')) command.text = whole;
  }
  if (in_words) commands.push_back({.kind = CommandKind::rework, .text = whole});
  // A marker stops what would spend; it never swallows a /hold.
  std::erase_if(commands, [&](const Command& command) {
    return skips && (command.kind == CommandKind::rework || command.kind == CommandKind::review);
  });
  return commands;
}

std::string relay_key(const Command& command) { return "relay:" + command.key; }

std::string write_relay(const Command& command) {
  const auto words = text::clip(command.text, 4096);
  const auto data = json::object({{"kind", command.kind},
                                  {"by", command.by},
                                  {"head", command.head},
                                  {"finding", command.finding},
                                  {"text", words},
                                  {"key", command.key}});
  auto body = fmt::format("{}\n\n{} asked in chat for **{}**", write_hidden(relay_tag, data),
                          markdown::escape(command.by), name_of(command.kind));
  if (!command.head.empty()) body += " at " + markdown::code(command.head.substr(0, 7));
  return body + (words.empty() ? "." : ":\n\n" + markdown::fence(words, "text"));
}

std::optional<Command> read_relay(std::string_view body) {
  const auto line_end = body.find('\n');
  if (!body.starts_with(std::string(marker_opening) + "relay:") || line_end == body.npos) return std::nullopt;
  const auto data = read_hidden(relay_tag, body.substr(line_end + 1));
  if (!data) return std::nullopt;
  try {
    const auto fields = data->root();
    return Command{.kind = fields["kind"].as<CommandKind>(),
                   .by = fields["by"].str(),
                   .head = fields["head"].str(),
                   .finding = fields["finding"].str(),
                   .text = fields["text"].str(),
                   .key = fields["key"].str()};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace cs
