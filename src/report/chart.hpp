// Charts as SVG. They are laid out in percentages, so they fit any width while their text keeps its size.
// chart.css gives their colours.
#pragma once

#include <string>
#include <vector>

namespace cs::report {

struct Series {
  std::string name;
  std::size_t colour = 0;
  std::vector<double> values;  // evenly spaced; at least two
};

struct Bar {
  double value = 0;
  std::string tooltip;
  std::string colour_class;
};

struct Frame {
  std::string description;            // for those who cannot see it
  std::vector<std::string> x_labels;  // evenly spaced from edge to edge
};

std::string colour_class(std::size_t colour);

std::string score_lines(const std::vector<Series>& series, const Frame& frame);
std::string dollar_bars(const std::vector<Bar>& bars, const Frame& frame);
std::string sparkline(const Series& series);  // from 0 to 1

// The same lines with a legend, as a file of their own.
std::string score_lines_file(const std::vector<Series>& series, const Frame& frame);

}  // namespace cs::report
