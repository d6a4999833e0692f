// The model as GraphQL objects. They hold references, so they last for one request.
#pragma once

#include "standin/github/graphql.hpp"
#include "standin/github/shapes.hpp"

namespace standin::gh {

std::string upper(std::string text);
bool is_listed(const Json& args, const char* filter, Text value);  // true where there is no such filter

Value actor_node(Text login);
Value label_node(Text name);
Value repository_node(Act& act);
Value ref_node(Act& act, const Repo& repo, Text branch);
Value commit_node(Act& act, Text sha);
Value issue_node(Act& act, Issue& issue);
Value pull_node(Act& act, Pull& pull);
Value thread_node(Act& act, Pull& pull, Review& review, InlineComment& comment);

}  // namespace standin::gh
