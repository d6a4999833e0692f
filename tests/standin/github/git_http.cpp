// Git's smart HTTP protocol, served by the git program behind GitHub's checks.
#include <fmt/format.h>

#include <sstream>

#include "standin/github/api.hpp"
#include "support/git.hpp"

namespace standin::gh {
namespace {

std::string packet(Text text) { return fmt::format("{:04x}{}", text.size() + 4, text); }

struct Push {
  struct Update {
    std::string before, after, ref;
  };
  std::vector<Update> updates;
  bool side_band = false;
  std::string pack;
};

Push parse_push(Text body) {
  Push push;
  std::size_t at = 0;
  for (std::size_t size = 0; (size = std::stoul(body.substr(at, 4), nullptr, 16)) > 0; at += size) {
    const std::string line = body.substr(at + 4, size - 4);
    if (line.starts_with("shallow ")) continue;
    push.side_band = push.side_band || rig::contains(line, "side-band");
    Push::Update& update = push.updates.emplace_back();
    std::istringstream(line.substr(0, line.find('\0'))) >> update.before >> update.after >> update.ref;
  }
  push.pack = body.substr(at + 4);
  return push;
}

std::string push_objection(const Act& act, const Push& push) {
  if (!push.updates.empty() && act.repo.rejected_pushes > 0 && act.repo.rejected_pushes--) return "failure";
  for (const auto& [before, after, ref] : push.updates) {
    if (ref.starts_with("refs/pull/")) return "deny updating a hidden ref";
    if (ref.starts_with("refs/heads/") && act.repo.rules.contains(ref.substr(11)))
      return "protected branch hook declined";
    if (after == std::string(40, '0') || may(act, "workflows", "write")) continue;
    if (ref == "refs/heads/countersign/state") continue;  // spares the commonest push two processes
    rig::try_git(act.repo.path, {"unpack-objects", "-q"}, push.pack);
    const std::string touched = rig::try_git(act.repo.path, {"log", "--format=", "--name-only", after, "--not", "--all",
                                                             "--", ".github/workflows"})
                                    .out;
    if (touched.empty()) continue;
    return fmt::format(
        "refusing to allow a GitHub App to create or update workflow `{}` without `workflows` permission",
        touched.substr(0, touched.find('\n')));
  }
  return "";
}

std::string refusal_report(const Push& push, Text reason) {
  std::string report = packet("unpack ok\n");
  for (const auto& update : push.updates) report += packet("ng " + update.ref + " " + reason + "\n");
  report += "0000";
  return push.side_band ? packet("\1" + report) + "0000" : report;
}

Response plain_refusal(int status, Text message) {
  Response response{status, message, {{"Content-Type", "text/plain"}}};
  if (status == 401) response.headers["WWW-Authenticate"] = "Basic realm=\"GitHub\"";
  return response;
}

}  // namespace

Response answer_git(Site& site, const Request& request, std::unique_lock<std::recursive_mutex>& lock) {
  const bool advertise = request.path.ends_with("/info/refs");
  const std::string service =
      advertise ? request.query.at("service") : request.path.substr(request.path.rfind('/') + 1);
  const bool pushing = service == "git-receive-pack";
  std::string name = request.path.substr(1, request.path.rfind(advertise ? "/info/refs" : "/") - 1);
  if (name.ends_with(".git")) name.resize(name.size() - 4);

  Token token;
  Repo* repo = find_repo(site, name);
  try {
    token = authenticate(site, request.header("authorization"));
    if (!repo) not_found();
    need({site, *repo, token}, "contents", pushing ? "write" : "read", pushing ? Access::write : Access::read);
  } catch (const Refusal& refusal) {
    if (token.login.empty()) return plain_refusal(401, "Invalid username or token.");
    return plain_refusal(refusal.status,
                         refusal.status == 404 ? "Repository not found." : "Write access to repository not granted.");
  }

  const Act act{site, *repo, token};
  Response response{
      200, "", {{"Content-Type", fmt::format("application/x-{}-{}", service, advertise ? "advertisement" : "result")}}};
  if (pushing && !advertise) {
    const Push push = parse_push(request.body);
    if (const std::string reason = push_objection(act, push); !reason.empty()) {
      response.body = refusal_report(push, reason);
      return response;
    }
  } else {
    lock.unlock();  // git alone answers these, so they can overlap
  }

  const std::string protocol = request.header("git-protocol");
  rig::Args args{"-c",
                 "uploadpack.allowAnySHA1InWant=true",
                 "-c",
                 "uploadpack.allowFilter=true",
                 "-c",
                 "receive.autogc=false",
                 service.substr(4),
                 "--stateless-rpc",
                 "."};
  if (advertise) args.insert(args.end() - 1, "--advertise-refs");
  if (advertise && (pushing || !rig::contains(protocol, "version=2")))
    response.body = packet("# service=" + service + "\n") + "0000";
  response.body += rig::try_git(repo->path, args, request.body, {{"GIT_PROTOCOL", protocol}}).out;
  if (lock.owns_lock()) sync_branches(act);
  return response;
}

}  // namespace standin::gh
