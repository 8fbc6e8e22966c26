#include "report/charts/cluster_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "report/format/phrases.hpp"
#include "sim/cost/route.hpp"

namespace meshplan {
namespace {

constexpr double kGpuPitch = 36;
constexpr double kNodeGap = 14;
constexpr Count kGpusInRow = 8;
constexpr Count kMostDrawnGpus = 512;
// A wait of less than this share of the step is assumed to limit nothing.
constexpr double kLimitingShare = 0.005;

enum class LinkKind : std::uint8_t { none, inside, network, host };

struct Limiter {
  LinkKind link = LinkKind::none;
  TimePart part = TimePart::data_parallel;
};

Limiter limiter_of(const Prediction& prediction) {
  const TimeParts& parts = prediction.time.parts;
  const Cluster& cluster = *prediction.scenario.cluster;
  const Mesh mesh = prediction.scenario.workload.mesh();
  const TimePart part =
      std::ranges::max({TimePart::data_parallel, TimePart::tensor_parallel, TimePart::context_parallel,
                        TimePart::expert_parallel, TimePart::pipeline_transfers, TimePart::offload},
                       {}, [&](TimePart each) { return parts[each].value(); });
  if (parts[part] < prediction.time.step * kLimitingShare) return {};
  if (part == TimePart::offload) return {LinkKind::host, part};
  const bool crosses = std::ranges::any_of(all_of<Axis>(), [&](Axis axis) {
    return axis != Axis::world && exposed_as(axis) == part &&
           route_of(cluster, mesh.group(axis), nominal_network_rate(cluster.node)).nodes > 1;
  });
  return {crosses ? LinkKind::network : LinkKind::inside, part};
}

class ClusterPicture {
 public:
  ClusterPicture(const Prediction& prediction, Grouping grouping)
      : cluster_(*prediction.scenario.cluster),
        mesh_(prediction.scenario.workload.mesh()),
        limiter_(limiter_of(prediction)),
        group_(
            EnumMap<Grouping, Group>{{mesh_.group(Axis::tensor), mesh_.pipeline(), mesh_.batch()}}[grouping]),
        inside_(msg::link_inside_node(cluster_.node.intra_node.fabric.title,
                                      fmt::format("{:g}", cluster_.node.intra_node.rate / kGBPerSecond))),
        network_(msg::link_between_nodes(cluster_.node.network.fabric.title,
                                         fmt::format("{:g}", cluster_.node.network.rate / kGbitPerSecond))) {}

  double add_heading(chart::Drawing& drawing, const chart::Canvas& canvas, const StepTime& time) const {
    drawing.text({chart::kMargin, 18}, describe_cluster(cluster_)).bold = true;
    std::vector<chart::LegendEntry> legend{{inside_, ink_of(LinkKind::inside)}};
    if (cluster_.nodes() > 1) legend.push_back({network_, ink_of(LinkKind::network)});
    const double top = add_legend(drawing, canvas, legend, 30) + 12;
    if (limiter_.link == LinkKind::none) {
      drawing.text({chart::kMargin, top}, msg::link_none_limits, chart::Ink::faint);
      return top + 18;
    }
    const Node& node = cluster_.node;
    const std::string link =
        limiter_.link == LinkKind::host
            ? "PCIe"
            : (limiter_.link == LinkKind::inside ? node.intra_node.fabric : node.network.fabric).title;
    const std::string percent = with_decimals(100 * (time.parts[limiter_.part] / time.step), 1);
    drawing.text({chart::kMargin, top}, msg::link_limits_most(link, percent, label_of(limiter_.part)),
                 chart::Ink::vermilion);
    return top + 18;
  }

  [[nodiscard]] chart::Point node_size() const {
    const Count gpus = cluster_.gpus_in_use_per_node();
    return {std::max(90.0, real(std::min(gpus, kGpusInRow)) * kGpuPitch + 12),
            real(ceil_div(gpus, kGpusInRow)) * (kGpuPitch + 10) + 30};
  }

  void add_node(chart::Drawing& drawing, Count node, chart::Point at) const {
    const chart::Point size = node_size();
    drawing.box(at, {at.x + size.x, at.y + size.y}, chart::Ink::grid, 0.6);
    drawing.text({at.x + 8, at.y + 12}, msg::caption_node(node), chart::Ink::faint);
    const Count gpus = cluster_.gpus_in_use_per_node();
    for (Count i = 0; i < gpus; ++i) {
      const Count row = i / kGpusInRow;
      const chart::Point corner{at.x + 8 + real(i % kGpusInRow) * kGpuPitch,
                                at.y + 24 + real(row) * (kGpuPitch + 10)};
      add_gpu(drawing, node * gpus + i, corner);
      const chart::Point foot{corner.x + 16, corner.y + 38};
      if (gpus > 1) add_link(drawing, LinkKind::inside, {foot.x, corner.y + 30}, foot);
      if (i % kGpusInRow > 0) add_link(drawing, LinkKind::inside, {foot.x - kGpuPitch, foot.y}, foot);
    }
  }

  void add_link(chart::Drawing& drawing, LinkKind link, chart::Point from, chart::Point to) const {
    drawing.line({from, to}, ink_of(link), link == limiter_.link ? 3.5 : 1.5).text =
        link == LinkKind::inside ? inside_ : network_;
  }

 private:
  [[nodiscard]] chart::Ink ink_of(LinkKind link) const {
    if (link == limiter_.link) return chart::Ink::vermilion;
    return link == LinkKind::inside ? chart::Ink::grey : chart::Ink::text;
  }

  // Colours repeat, so each GPU also shows the number of its group.
  void add_gpu(chart::Drawing& drawing, Count rank, chart::Point corner) const {
    using enum chart::Ink;
    constexpr std::array kInks{sky, orange, green, purple, blue, yellow};
    const Count group = rank / (group_.size * group_.stride) * group_.stride + rank % group_.stride;
    drawing
        .box(corner, {corner.x + 32, corner.y + 30}, group_.size > 1 ? kInks.at(group % kInks.size()) : grey,
             0.6)
        .text = msg::stacked(msg::caption_rank(rank),
                             fmt::format("tp {} · pp {} · dp {}", mesh_.group(Axis::tensor).index_of(rank),
                                         mesh_.pipeline().index_of(rank), mesh_.batch().index_of(rank)));
    drawing.text({corner.x + 16, corner.y + 15}, msg::verbatim(group), text, chart::Anchor::middle);
  }

  const Cluster& cluster_;
  Mesh mesh_;
  Limiter limiter_;
  Group group_;
  Message inside_;
  Message network_;
};

}  // namespace

chart::Drawing draw_cluster(const Prediction& prediction, Grouping grouping, const chart::Canvas& canvas) {
  const Cluster& cluster = *prediction.scenario.cluster;
  const ClusterPicture picture(prediction, grouping);
  chart::Drawing drawing{canvas.width};
  const double top = picture.add_heading(drawing, canvas, prediction.time);
  const chart::Point size = picture.node_size();
  const double left = chart::kMargin + kNodeGap;
  const auto columns =
      std::max<Count>(1, std::llround(std::floor((canvas.width - left) / (size.x + kNodeGap))));
  const Count drawn = std::min(cluster.nodes(), std::max<Count>(2, kMostDrawnGpus / cluster.node.gpus));
  double bus = top;
  for (Count node = 0; node < drawn; ++node) {
    const Count row = node / columns;
    const chart::Point at{left + real(node % columns) * (size.x + kNodeGap),
                          top + real(row) * (size.y + 2 * kNodeGap)};
    picture.add_node(drawing, node, at);
    const double above = std::exchange(bus, at.y + size.y + kNodeGap);
    if (cluster.nodes() == 1) continue;
    picture.add_link(drawing, LinkKind::network, {at.x + size.x / 2, at.y + size.y},
                     {at.x + size.x / 2, bus});
    picture.add_link(drawing, LinkKind::network, {chart::kMargin, bus}, {at.x + size.x / 2, bus});
    if (row > 0) picture.add_link(drawing, LinkKind::network, {chart::kMargin, above}, {chart::kMargin, bus});
  }
  if (drawn < cluster.nodes())
    drawing.text({left, bus + 18}, msg::link_more_nodes(cluster.nodes() - drawn), chart::Ink::faint);
  drawing.height = bus + 36;
  return drawing;
}

}  // namespace meshplan
