// From argv to a command's function, and from its errors to an exit code.

// With std::regex, cxxopts would build its patterns at every start and overflow the stack on a long value.
#define CXXOPTS_NO_REGEX
#include <algorithm>
#include <cxxopts.hpp>

#include "cli/command.hpp"
#include "cli/help.hpp"
#include "core/embedded.hpp"
#include "core/text.hpp"
#include "sys/console.hpp"

namespace cs::cli {
namespace {

using Words = std::span<const char* const>;

std::string did_you_mean(std::string_view word, const std::vector<std::string>& known) {
  const auto near = text::nearest(word, known);
  return near ? fmt::format(" Did you mean {}?", *near) : "";
}

void check_operands(const CommandSpec& command, const std::vector<std::string>& given) {
  const auto& wanted = command.operands;
  if (given.size() < wanted.size() && !wanted[given.size()].starts_with('[')) {
    fail(ErrorKind::invalid, "{} needs {}. Example: {}", command.name, wanted[given.size()], command.example);
  }
  if (given.size() > wanted.size() && (wanted.empty() || !text::contains(wanted.back(), "..."))) {
    fail(ErrorKind::invalid, "{} does not take '{}'. Put quotes around a value with spaces, or see --help.",
         command.name, text::clip(given[wanted.size()], 80));
  }
}

// `words` starts with the command's name, where cxxopts expects the program's.
Arguments parse_arguments(const CommandSpec& command, Words words) {
  const auto options = all_options(command);
  cxxopts::Options parser(command.name);
  std::vector<std::string> flags;
  for (const auto& option : options) {
    const std::shared_ptr<const cxxopts::Value> value =
        option.value.empty() ? cxxopts::value<bool>() : cxxopts::value<std::string>();
    parser.add_option("", option.name == "help" ? "h" : "", option.name, "", value, "");
    flags.push_back("--" + option.name);
  }

  Arguments arguments;
  try {
    const auto parsed = parser.parse(static_cast<int>(words.size()), words.data());
    arguments.operands = parsed.unmatched();
    for (const auto& given : parsed.arguments()) arguments.options[given.key()].push_back(given.value());
    for (const auto& option : options) {
      const auto values = arguments.all(option.name);
      if (option.value.empty() && !parsed[option.name].as<bool>()) arguments.options.erase(option.name);
      if (!option.repeats && std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) != values.end()) {
        fail(ErrorKind::invalid, "--{} is given twice with different values. Keep one.", option.name);
      }
    }
  } catch (const cxxopts::exceptions::exception& error) {
    std::string hint;
    for (const std::string_view word : words) {
      const auto flag = word.substr(0, word.find('='));
      const bool known = std::find(flags.begin(), flags.end(), flag) != flags.end();
      if (hint.empty() && flag.starts_with('-') && !known) hint = did_you_mean(flag, flags);
    }
    fail(ErrorKind::invalid, "{}.{} See countersign {} --help.", text::clip(error.what(), 200), hint, command.name);
  }

  if (const auto format = arguments.text("format")) {
    const std::vector<std::string_view> known(command.formats.begin(), command.formats.end());
    const auto index = find_name(known, *format);
    if (!index) fail_unknown_name(known, *format, "--format", ErrorKind::invalid);
    arguments.format = command.formats[*index];
  }
  return arguments;
}

Exit run_command(const CommandSpec& command, Words words) {
  const auto arguments = parse_arguments(command, words);
  if (arguments.has("help")) {
    sys::print(help(command));
    return Exit::done;
  }
  check_operands(command, arguments.operands);
  return command.run(arguments);
}

Exit dispatch(Words words) {
  const auto word = [&](std::size_t i) { return i < words.size() ? text::lower(text::trim(words[i])) : ""; };
  const auto asks_help = [](const std::string& typed) { return typed == "--help" || typed == "-h" || typed == "help"; };
  if (word(0) == "--version" || word(0) == "version") {
    sys::print(fmt::format("countersign {}", version()));
    return Exit::done;
  }
  const auto table = command_table();
  const auto two_words = word(0) + " " + word(1);
  std::vector<std::string> known;
  bool group = false;
  for (const auto& command : table) {
    if (command.name == word(0)) return run_command(command, words);
    if (command.name == two_words) return run_command(command, words.subspan(1));
    if (asks_help(word(0)) && text::is_one_of(command.name, {word(1), word(1) + " " + word(2)})) {
      sys::print(help(command));
      return Exit::done;
    }
    group = group || command.name.starts_with(word(0) + " ");
    known.push_back(command.name);
  }
  const auto last = word(group ? 1 : 0);
  if (last.empty() || asks_help(last)) {
    const auto list = overview(table, group ? word(0) + " " : "");
    last.empty() ? sys::print_progress(list) : sys::print(list);
    return last.empty() ? Exit::bad_usage : Exit::done;
  }
  const auto typed = text::clip(group ? two_words : word(0), 80);
  fail(ErrorKind::invalid, "There is no command '{}'.{} See countersign --help.", typed, did_you_mean(typed, known));
}

}  // namespace

Exit run(int argc, const char* const* argv) {
  try {
    return dispatch(Words(argv, argc).subspan(1));
  } catch (const Error& error) {
    sys::progress("countersign: {}", error.what());
    return error.kind() == ErrorKind::invalid ? Exit::bad_usage : Exit::unfinished;
  } catch (const std::exception& error) {
    sys::progress("countersign: could not finish: {}", error.what());
    return Exit::unfinished;
  }
}

}  // namespace cs::cli
