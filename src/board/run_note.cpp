#include "board/run_note.hpp"

#include "codec/json.hpp"

namespace cs::board {
namespace {

sys::Path run_note_path(const sys::Path& git_dir, const std::string& plain_id) {
  return git_dir / "countersign/runs" / plain_id / "note.json";
}

const sys::Path& made_folder(const sys::Path& folder) {
  std::filesystem::create_directories(folder);
  return folder;
}

}  // namespace

RunNoteFile::RunNoteFile(const sys::Path& git_dir, const std::string& plain_id)
    : path_(run_note_path(git_dir, plain_id)), lock_(made_folder(path_.parent_path())) {}

RunNote read_run_note(const sys::Path& git_dir, const std::string& plain_id) {
  const sys::Path path = run_note_path(git_dir, plain_id);
  const auto content = sys::read_file_if_exists(path);
  if (!content) return {};
  const json::Document file(*content, path.string(), ErrorKind::conflict);
  RunNote note{.branch = file["branch"].str(),
               .started_at = file["started_at"].time(),
               .ignored_pull = file["ignored_pull"].small_integer(),
               .activity = file["activity"].as<Activity>(),
               .commit = Sha(file["commit"].text()),
               .process = file["process"].str(),
               .lease = file["lease"].str(),
               .subject = file["subject"].small_integer(),
               .unfinished = file["unfinished"].boolean(),
               .written = Sha(file["written"].text()),
               .implement_usd = file["implement_usd"].number(),
               .tested = file["tested"].str()};
  for (const auto& writer : file["writers"].items()) note.writers.emplace_back(writer.text());
  for (auto& identity : file["identities"].strings_or_none()) note.identities.insert(std::move(identity));
  return note;
}

void RunNoteFile::write(const RunNote& note) const {
  sys::write_file(path_, json::object({{"branch", note.branch},
                                       {"started_at", note.started_at},
                                       {"ignored_pull", note.ignored_pull},
                                       {"activity", note.activity},
                                       {"commit", note.commit},
                                       {"process", note.process},
                                       {"lease", note.lease},
                                       {"subject", note.subject},
                                       {"unfinished", note.unfinished},
                                       {"writers", note.writers},
                                       {"identities", std::vector(note.identities.begin(), note.identities.end())},
                                       {"written", note.written},
                                       {"implement_usd", note.implement_usd},
                                       {"tested", note.tested}})
                             .pretty());
}

void RunNoteFile::remove() const { std::filesystem::remove(path_); }

}  // namespace cs::board
