#include "report/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/embedded.hpp"
#include "core/markdown.hpp"

namespace cs::report {
namespace {

constexpr std::size_t chart_colours = 6;

struct Scale {
  double low = 0;
  double high = 1;
  double step = 1;

  double percent_down(double value) const { return 100 * (high - value) / (high - low); }
};

// Round steps, at most five of them.
Scale scale_over(double low, double high) {
  const double rough = (high - low) / 4;
  const double unit = std::pow(10, std::floor(std::log10(rough)));
  const double step = unit * (rough <= unit ? 1 : rough <= 2 * unit ? 2 : rough <= 5 * unit ? 5 : 10);
  return {std::floor(low / step) * step, std::ceil(high / step) * step, step};
}

std::string chart_frame(const Scale& scale, std::string_view unit, const Frame& frame, const std::string& marks) {
  std::string svg = fmt::format(R"(<svg class="chart" role="img" aria-label="{}">)", markdown::html(frame.description));
  for (int i = 0; i <= std::lround((scale.high - scale.low) / scale.step); ++i) {
    const double value = scale.low + i * scale.step;
    svg += fmt::format(R"(<line class="grid" x2="100%" y1="{0:.1f}%" y2="{0:.1f}%"/>)"
                       R"(<text x="-8" y="{0:.1f}%" dy="4" text-anchor="end">{1}{2:.{3}f}</text>)",
                       scale.percent_down(value), unit, value, scale.step < 1 ? 2 : 0);
  }
  const auto count = frame.x_labels.size();
  for (std::size_t i = 0; i < count; ++i) {
    svg +=
        fmt::format(R"(<text x="{}%" y="100%" dy="20" text-anchor="{}">{}</text>)", i == 0 ? 0 : 100 * i / (count - 1),
                    i == 0           ? "start"
                    : i + 1 == count ? "end"
                                     : "middle",
                    markdown::html(frame.x_labels[i]));
  }
  return svg + marks + "</svg>";
}

std::string series_line(const Series& series, const Scale& scale) {
  std::string points;
  for (std::size_t i = 0; i < series.values.size(); ++i) {
    points +=
        fmt::format("{:.1f},{:.1f} ", 100.0 * i / (series.values.size() - 1), scale.percent_down(series.values[i]));
  }
  return fmt::format(R"(<g class="{}"><title>{}</title><svg viewBox="0 0 100 100" preserveAspectRatio="none">)"
                     R"(<polyline points="{}"/></svg><circle cx="100%" cy="{:.1f}%" r="3"/></g>)",
                     colour_class(series.colour), markdown::html(series.name), points,
                     scale.percent_down(series.values.back()));
}

}  // namespace

std::string colour_class(std::size_t colour) { return fmt::format("c{}", colour % chart_colours); }

std::string score_lines(const std::vector<Series>& series, const Frame& frame) {
  double low = 40;
  double high = 60;
  for (const auto& line : series) {
    low = std::min(low, std::ranges::min(line.values));
    high = std::max(high, std::ranges::max(line.values));
  }
  const auto scale = scale_over(low, high);
  std::string marks;
  for (const auto& line : series) marks += series_line(line, scale);
  return chart_frame(scale, "", frame, marks);
}

std::string dollar_bars(const std::vector<Bar>& bars, const Frame& frame) {
  double high = 0.04;
  for (const auto& bar : bars) high = std::max(high, bar.value);
  const auto scale = scale_over(0, high);
  const double slot = 100.0 / static_cast<double>(bars.size());
  const double width = std::min(0.72 * slot, 8.0);
  std::string marks;
  for (std::size_t i = 0; i < bars.size(); ++i) {
    const double top = scale.percent_down(bars[i].value);
    marks += fmt::format(R"(<rect class="{}" x="{:.2f}%" y="{:.1f}%" width="{:.2f}%" height="{:.1f}%" rx="1">)"
                         "<title>{}</title></rect>",
                         bars[i].colour_class, slot * (static_cast<double>(i) + 0.5) - width / 2, top, width, 100 - top,
                         markdown::html(bars[i].tooltip));
  }
  return chart_frame(scale, "$", frame, marks);
}

std::string sparkline(const Series& series) {
  return fmt::format(
      R"(<svg class="spark" aria-hidden="true"><line class="grid" x2="100%" y1="50%" y2="50%"/>{}</svg>)",
      series_line(series, {}));
}

std::string score_lines_file(const std::vector<Series>& series, const Frame& frame) {
  std::string legend;
  for (const auto& line : series) {
    legend += fmt::format(R"(<tspan class="{}" dx="{}">● {}</tspan>)", colour_class(line.colour),
                          legend.empty() ? 0 : 16, markdown::html(line.name));
  }
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="720" height="260" viewBox="0 0 720 260">)"
                     R"(<style>{}</style><text x="40" y="16">{}</text>)"
                     R"(<svg x="40" y="36" width="670" height="194">{}</svg></svg>)"
                     "\n",
                     embedded("report/chart.css"), legend, score_lines(series, frame));
}

}  // namespace cs::report
