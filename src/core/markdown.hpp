// Others' text in GitHub Markdown: shown as typed, with no markup, mention, link or hidden marker.
#pragma once

#include <string>
#include <string_view>

namespace cs::markdown {

std::string escape(std::string_view text);  // one line; safe in a heading, list item or table cell
std::string prose(std::string_view text);   // keeps paragraphs and `code spans`
std::string code(std::string_view text);    // one line in a code span
std::string fence(std::string_view text, std::string_view info = "");
std::string html(std::string_view text);  // for HTML and SVG text and attributes

}  // namespace cs::markdown
