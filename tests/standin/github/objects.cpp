#include "standin/github/objects.hpp"

#include <fmt/ranges.h>

#include <mutex>
#include <sstream>

#include "support/git.hpp"

namespace standin::gh {
namespace {

std::optional<std::string> remembered(const Repo& repo, const rig::Args& args, Text input = "") {
  static std::mutex mutex;
  static std::map<std::string, std::string> answers;
  const std::string key = fmt::format("{} {} {}", repo.path.string(), fmt::join(args, " "), input);
  {
    const std::lock_guard lock(mutex);
    if (answers.contains(key)) return answers[key];
  }
  const rig::Result result = rig::try_git(repo.path, args, input);
  if (result.exit_code != 0) return std::nullopt;
  const std::lock_guard lock(mutex);
  return answers[key] = result.out;
}

std::vector<std::string> pieces(Text text, char separator) {
  std::vector<std::string> found;
  std::istringstream in(text);
  for (std::string piece; std::getline(in, piece, separator);) found.push_back(piece);
  return found;
}

std::optional<std::string> first_sha(const std::optional<std::string>& output) {
  return output ? std::optional(output->substr(0, 40)) : std::nullopt;
}

struct Touched : FileChange {
  std::string old_path;
};

std::vector<Touched> touched_files(const Repo& repo, Text base, Text head) {
  std::vector<Touched> files;
  const auto fields =
      pieces(remembered(repo, {"diff", "--numstat", "-z", "-M", base + "..." + head}).value_or(""), '\0');
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::size_t first = fields[i].find('\t'), second = fields[i].find('\t', first + 1);
    Touched file{
        {fields[i].substr(second + 1), std::atoi(fields[i].c_str()), std::atoi(fields[i].c_str() + first + 1)}};
    file.old_path = file.path.empty() ? fields.at(++i) : file.path;  // a rename's two paths follow
    if (file.path.empty()) file.path = fields.at(++i);
    files.push_back(file);
  }
  return files;
}

}  // namespace

std::optional<Entry> entry_at(const Repo& repo, Text sha, Text path) {
  const std::string output = remembered(repo, {"cat-file", "--batch"}, sha + ":" + path + "\n").value();
  const std::size_t end = output.find('\n');
  if (output.substr(0, end).ends_with(" missing")) return std::nullopt;
  const auto header = pieces(output.substr(0, end), ' ');
  return Entry{header.at(0), header.at(1), output.substr(end + 1, std::stoul(header.at(2)))};
}

std::optional<std::string> resolve(const Repo& repo, Text revision) {
  std::string name = revision == "HEAD" ? repo.default_branch : revision;
  for (const std::string prefix : {"refs/", "heads/"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  if (repo.branches.contains(name)) return repo.branches.at(name);
  if (name.size() < 7 || name.find_first_not_of("0123456789abcdef") != std::string::npos) return std::nullopt;
  return first_sha(remembered(repo, {"rev-parse", "-q", "--verify", name + "^{commit}"}));
}

CommitInfo commit_info(const Repo& repo, Text sha) {
  const auto fields =
      pieces(remembered(repo, {"log", "-1", "--format=%T%x00%P%x00%an%x00%ct%x00%B", sha}).value(), '\0');
  const std::string& message = fields.at(4);
  return {sha,
          fields[0],
          fields[2],
          message.substr(0, message.find_last_not_of('\n') + 1),
          pieces(fields[1], ' '),
          std::stol(fields[3])};
}

std::vector<std::string> commits_between(const Repo& repo, Text base, Text head) {
  return pieces(remembered(repo, {"rev-list", "--reverse", base + ".." + head}).value(), '\n');
}

std::optional<std::string> merge_base(const Repo& repo, Text base, Text head) {
  return first_sha(remembered(repo, {"merge-base", base, head}));
}

std::optional<std::string> merged_tree(const Repo& repo, Text base, Text head) {
  if (const CommitInfo tip = commit_info(repo, head); tip.parents == std::vector{base}) return tip.tree;
  return first_sha(remembered(repo, {"merge-tree", "--write-tree", base, head}));
}

std::vector<FileChange> changed_files(const Repo& repo, Text base, Text head) {
  const auto files = touched_files(repo, base, head);
  return {files.begin(), files.end()};
}

std::optional<std::vector<std::pair<int, int>>> hunks(const Repo& repo, Text base, Text head, Text path, Text side) {
  for (const Touched& file : touched_files(repo, base, head)) {
    if (file.path != path) continue;
    std::vector<std::pair<int, int>> ranges;
    const auto patch =
        remembered(repo, {"--literal-pathspecs", "diff", "-M", base + "..." + head, "--", file.old_path, path});
    for (const std::string& line : pieces(patch.value(), '\n')) {
      int start = 0, count = 1;
      if (!line.starts_with("@@ ")) continue;
      std::sscanf(line.c_str() + line.find(side == "LEFT" ? '-' : '+') + 1, "%d,%d", &start, &count);
      ranges.emplace_back(start, start + count - 1);
    }
    return ranges;
  }
  return std::nullopt;
}

}  // namespace standin::gh
