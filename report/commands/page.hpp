// An HTML page with no scripts and no links.
#pragma once

#include <fmt/format.h>

#include "base/wording.hpp"
#include "report/charts/chart.hpp"
#include "report/format/phrases.hpp"
#include "report/format/table.hpp"

namespace meshplan {

inline constexpr std::string_view kPageStyle = R"(<style>
.meshplan{font:15px/1.5 system-ui,sans-serif;color:#1d232b;background:#fff;max-width:860px;margin:auto;padding:1.5em}
.meshplan h1{font-size:1.5em;line-height:1.25;margin:.3em 0}
.meshplan h2{font-size:1.15em;margin:1.8em 0 .5em;border-bottom:1px solid #e2e6eb}
.meshplan h3{font-size:1em;margin:1.4em 0 .3em}
.meshplan p,.meshplan li,.meshplan h1{overflow-wrap:anywhere}
.meshplan p{margin:.4em 0}
.meshplan svg{max-width:100%;height:auto}
.meshplan table{border-collapse:collapse;margin:.8em 0;font-size:.9em;width:100%}
.meshplan td{padding:.25em .7em .25em 0;border-bottom:1px solid #e2e6eb;text-align:left;vertical-align:top}
.meshplan .short{white-space:nowrap}
.meshplan .faint{color:#5d6875}.meshplan .strong{font-weight:600}.meshplan .warning,.meshplan .bad{color:#b34700}
.meshplan .cards{display:flex;flex-wrap:wrap;gap:.8em;margin:1em 0}
.meshplan .cards div{flex:1 1 9em;background:#f3f5f8;border-radius:8px;padding:.7em 1em}
.meshplan .cards b{display:block;font-size:1.5em}
@media print{.meshplan{font-size:12px;padding:0;print-color-adjust:exact}
.meshplan svg,.meshplan tr,.meshplan .cards{break-inside:avoid}.meshplan h2,.meshplan h3{break-after:avoid}}
</style>
)";

// Every piece of text enters the page through element().
class Page {
 public:
  static constexpr double kChartWidth = 860;

  void element(std::string_view tag, const Argument& text, std::string_view attributes = "") {
    html_ += fmt::format("<{0}{1}>{2}</{0}>\n", tag, attributes,
                         chart::escape_markup(wording(msg::verbatim(text))));
  }

  void paragraphs(const Messages& texts, std::string_view attributes = "") {
    for (const Message& text : texts) element("p", text, attributes);
  }

  void table(const std::vector<Row>& rows) {
    constexpr std::array<std::string_view, 6> kClasses{"", "strong", "faint", "", "warning", "bad"};
    constexpr std::size_t kShort = 24;
    std::size_t columns = 0;
    for (const Row& row : rows) columns = std::max(columns, row.size());
    html_ += "<table>";
    for (const Row& row : rows) {
      html_ += "<tr>";
      for (const Cell& cell : row) {
        const std::size_t span = &cell == &row.back() ? columns - row.size() + 1 : 1;
        const std::string text = wording(cell.text);
        const bool is_short = text.size() < kShort || text.starts_with("█") || text.starts_with("░");
        element("td", text,
                fmt::format(R"( colspan="{}" class="{}{}")", span,
                            kClasses.at(static_cast<std::size_t>(cell.tone)), is_short ? " short" : ""));
      }
      html_ += "</tr>";
    }
    html_ += "</table>\n";
  }

  void cards(const std::vector<FigureCard>& figures) {
    html_ += R"(<div class="cards">)";
    for (const auto& [name, figure, detail] : figures) {
      html_ += "<div>";
      element("span", name);
      element("b", figure);
      element("small", detail, R"( class="faint")");
      html_ += "</div>";
    }
    html_ += "</div>\n";
  }

  void picture(const chart::Drawing& drawing) { html_ += to_svg(drawing); }
  void picture(const chart::Chart& described) {
    picture(draw(described, {kChartWidth, natural_height(described)}));
  }

  [[nodiscard]] std::string fragment() const {
    return fmt::format("{}<div class=\"meshplan\">\n{}</div>\n", kPageStyle, html_);
  }

  [[nodiscard]] std::string document(std::string_view title) const {
    return fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" "
        "content=\"width=device-width\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
        "'unsafe-inline'\">\n<title>{}</title></head><body>\n{}</body></html>\n",
        chart::escape_markup(title), fragment());
  }

 private:
  std::string html_;
};

}  // namespace meshplan
