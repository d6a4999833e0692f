// The model as REST replies and webhook payloads show it.
#pragma once

#include "standin/github/act.hpp"

namespace standin::gh {

Json time_json(Time time);  // null for 0
Json or_null(Text text);    // null if empty
Id id_of(Text name);        // for what the model knows only by name
std::string node_id(Text kind, Id id);
std::string web_url(const Act& act, Text path = "");
std::string api_url(const Act& act, Text path = "");
std::string item_url(const Act& act, const Issue& item);
std::string run_url(const Act& act, const Run& run);
std::string association(const Repo& repo, Text login);

Json user_json(const Site& site, Text login);
Json repo_json(const Site& site, const Repo& repo);
Json label_json(const Act& act, Text name);
Json issue_json(const Act& act, const Issue& item);
Json pull_json(const Act& act, const Pull& pull, const Seen& seen);  // without the counts that only its own page has
Json comment_json(const Act& act, const Issue& item, const Comment& comment);
Json review_json(const Act& act, const Pull& pull, const Review& review);
Json inline_json(const Act& act, const Pull& pull, const Review& review, const InlineComment& comment);
Json commit_json(const Act& act, Text sha);
Json status_json(const Act& act, const Status& status);
Json run_json(const Act& act, const Run& run);
Json check_run_json(const Act& act, const Run& run, const Job& job);
Json deployment_json(const Act& act, const Deployment& deployment);
Json deployment_status_json(const Act& act, const Deployment& deployment);

}  // namespace standin::gh
