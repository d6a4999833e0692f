#pragma once

#include <random>
#include <string>
#include <vector>

// Seeded text made of the pieces that parsers trip on.
inline std::string noise(std::mt19937& random, std::size_t most_pieces) {
  static const std::vector<std::string> pieces{"/hold",
                                               "/rework ",
                                               "/dismiss a1 ",
                                               "/review ",
                                               "REWORK",
                                               "changes requested",
                                               "\n",
                                               "\n",
                                               "\r\n",
                                               "\n\n",
                                               "`",
                                               "```",
                                               "~~~",
                                               "> ",
                                               "    ",
                                               "<!--",
                                               "-->",
                                               "--!>",
                                               "<pre>",
                                               "</pre>",
                                               " ",
                                               ". ",
                                               "\"",
                                               "\\",
                                               "@everyone",
                                               "é",
                                               "🙂",
                                               "|",
                                               "word",
                                               "/",
                                               "<!-- countersign:receipt:v1 {} -->",
                                               "<!-- countersign:relay:k -->\n"};
  std::string text;
  for (auto count = random() % (most_pieces + 1); count > 0; --count) text += pieces[random() % pieces.size()];
  return text;
}
