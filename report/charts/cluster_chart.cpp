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
  ClusterPicture(const Prediction& prediction, Grouping grouping, double width)
      : cluster_(*prediction.scenario.cluster),
        mesh_(prediction.scenario.workload.mesh()),
        limiter_(limiter_of(prediction)),
        group_(
            EnumMap<Grouping, Group>{{mesh_.group(Axis::tensor), mesh_.pipeline(), mesh_.batch()}}[grouping]),
        inside_(msg::link_inside_node(cluster_.node.intra_node.fabric.title,
                                      fmt::format("{:g}", cluster_.node.intra_node.rate / kGBPerSecond))),
        network_(msg::link_between_nodes(cluster_.node.network.fabric.title,
                                         fmt::format("{:g}", cluster_.node.network.rate / kGbitPerSecond))) {
    if (torus_) lay_out_torus(*torus_, width);
  }

  double add_heading(chart::Drawing& drawing, const chart::Canvas& canvas, const StepTime& time) const {
    drawing.text({chart::kMargin, 18}, describe_cluster(cluster_)).bold = true;
    std::vector<chart::LegendEntry> legend{{inside_, ink_of(LinkKind::inside)}};
    if (slices_of(cluster_) > 1) legend.push_back({network_, ink_of(LinkKind::network)});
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

  // A torus is drawn as one plane for each step along its first axis.
  [[nodiscard]] chart::Point domain_size() const {
    const Count across = std::min(planes_, planes_across_);
    return {std::max(90.0, real(across) * plane_size().x + 4),
            real(ceil_div(planes_, across)) * plane_size().y + 30};
  }

  void add_domain(chart::Drawing& drawing, Count index, chart::Point at) const {
    const chart::Point size = domain_size();
    drawing.box(at, {at.x + size.x, at.y + size.y}, chart::Ink::grid, 0.6);
    const bool is_node = !cluster_.node.intra_node.domain;
    drawing.text({at.x + 8, at.y + 12},
                 (is_node ? msg::caption_node : (torus_ ? msg::caption_slice : msg::caption_rack))(index),
                 chart::Ink::faint);
    for (Count i = 0; i < std::min(gpus_, cluster_.gpus - index * gpus_) && i < planes_ * rows_ * columns_;
         ++i) {
      const Count plane = i / (rows_ * columns_);
      const Count row = i / columns_ % rows_;
      const Count column = i % columns_;
      const Count plane_row = plane / planes_across_;
      const chart::Point corner{
          at.x + 8 + real(plane % planes_across_) * plane_size().x + real(column) * pitch().x,
          at.y + 24 + real(plane_row) * plane_size().y + real(row) * pitch().y};
      add_gpu(drawing, index * gpus_ + rank_at(plane, row, column), corner);
      torus_ ? add_torus_links(drawing, *torus_, row, column, corner)
             : add_shared_links(drawing, column, corner);
    }
  }

  [[nodiscard]] Count drawn_gpus() const { return planes_ * rows_ * columns_; }

  void add_link(chart::Drawing& drawing, LinkKind link, chart::Point from, chart::Point to) const {
    drawing.line({from, to}, ink_of(link), link == limiter_.link ? 3.5 : 1.5).text =
        link == LinkKind::inside ? inside_ : network_;
  }

 private:
  [[nodiscard]] chart::Point pitch() const {
    return {kGpuPitch + (torus_ ? 8 : 0), kGpuPitch + (torus_ ? 6 : 10)};
  }
  [[nodiscard]] chart::Point plane_size() const {
    return {real(columns_) * pitch().x + 8, real(rows_) * pitch().y + (planes_ > 1 ? 10 : 0)};
  }

  // On a torus, the busiest groups lie along the axes that the forecast gave them.
  [[nodiscard]] Count rank_at(Count plane, Count row, Count column) const {
    if (!torus_) return row * columns_ + column;
    Extents at = is_3d() ? Extents{plane, row, column} : Extents{row, column, 0};
    Count rank = 0;
    Count stride = 1;
    for (const Extents& extents : places_) {
      for (std::size_t axis = at.size(); axis-- > 0;) {
        rank += at.at(axis) % extents.at(axis) * stride;
        at.at(axis) /= extents.at(axis);
        stride *= extents.at(axis);
      }
    }
    return rank;
  }

  [[nodiscard]] bool is_3d() const { return cluster_.node.intra_node.torus.axes == 3; }

  // A dashed stub at an edge is a link that wraps around.
  void add_torus_links(chart::Drawing& drawing, const Torus& torus, Count row, Count column,
                       chart::Point corner) const {
    const auto add = [&](const TorusAxis& axis, Count at, chart::Point from, chart::Point to) {
      if (at + 1 == axis.length && !axis.wraps) return;
      add_link(drawing, LinkKind::inside, from, to);
      drawing.shapes.back().dashed = at + 1 == axis.length;
    };
    add(torus.at(is_3d() ? 2 : 1), column, {corner.x + 32, corner.y + 15},
        {corner.x + pitch().x, corner.y + 15});
    add(torus.at(is_3d() ? 1 : 0), row, {corner.x + 16, corner.y + 30},
        {corner.x + 16, corner.y + pitch().y});
  }

  // A switch or a bus is one line under the GPUs. A mesh has a link from each GPU to each before it.
  void add_shared_links(chart::Drawing& drawing, Count column, chart::Point corner) const {
    const chart::Point foot{corner.x + 16, corner.y + 38};
    if (domain_holding(cluster_, gpus_).fabric->shape == DomainShape::mesh) {
      for (Count back = 1; back <= column; ++back) {
        const double far = foot.x - real(back) * kGpuPitch;
        drawing
            .line({{foot.x, corner.y + 30},
                   {(foot.x + far) / 2, foot.y + 2 * real(back) - 4},
                   {far, corner.y + 30}},
                  ink_of(LinkKind::inside))
            .text = inside_;
      }
      return;
    }
    if (gpus_ > 1) add_link(drawing, LinkKind::inside, {foot.x, corner.y + 30}, foot);
    if (column > 0) add_link(drawing, LinkKind::inside, {foot.x - kGpuPitch, foot.y}, foot);
  }

  void lay_out_torus(const Torus& torus, double width) {
    rows_ = torus.at(is_3d() ? 1 : 0).length;
    columns_ = torus.at(is_3d() ? 2 : 1).length;
    planes_ = is_3d() ? std::clamp<Count>(kMostDrawnGpus / (rows_ * columns_), 1, torus[0].length) : 1;
    planes_across_ = std::max<Count>(1, static_cast<Count>((width - 3 * kNodeGap) / plane_size().x));
    const Group inner = mesh_.group(Axis::tensor);
    Extents rest;
    const Extents first = place_on(torus, inner).extents;
    std::ranges::transform(torus, first, rest.begin(),
                           [](const TorusAxis& axis, Count taken) { return axis.length / taken; });
    places_ = {first, rest};
  }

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
  Count gpus_ = gpus_per_slice(cluster_);
  std::optional<Torus> torus_ = torus_of(cluster_);
  Count columns_ = std::min(gpus_, kGpusInRow);
  Count rows_ = ceil_div(gpus_, columns_);
  Count planes_ = 1;
  Count planes_across_ = 1;
  std::vector<Extents> places_;  // The tensor-parallel ranks have the first, and all others the second.
};

}  // namespace

chart::Drawing draw_cluster(const Prediction& prediction, Grouping grouping, const chart::Canvas& canvas) {
  const Cluster& cluster = *prediction.scenario.cluster;
  const ClusterPicture picture(prediction, grouping, canvas.width);
  chart::Drawing drawing{canvas.width};
  const double top = picture.add_heading(drawing, canvas, prediction.time);
  const chart::Point size = picture.domain_size();
  const double left = chart::kMargin + kNodeGap;
  const auto columns =
      std::max<Count>(1, std::llround(std::floor((canvas.width - left) / (size.x + kNodeGap))));
  const Count domains = slices_of(cluster);
  const Count drawn = std::min(domains, std::max<Count>(2, kMostDrawnGpus / picture.drawn_gpus()));
  double bus = top;
  for (Count node = 0; node < drawn; ++node) {
    const Count row = node / columns;
    const chart::Point at{left + real(node % columns) * (size.x + kNodeGap),
                          top + real(row) * (size.y + 2 * kNodeGap)};
    picture.add_domain(drawing, node, at);
    const double above = std::exchange(bus, at.y + size.y + kNodeGap);
    if (domains == 1) continue;
    picture.add_link(drawing, LinkKind::network, {at.x + size.x / 2, at.y + size.y},
                     {at.x + size.x / 2, bus});
    picture.add_link(drawing, LinkKind::network, {chart::kMargin, bus}, {at.x + size.x / 2, bus});
    if (row > 0) picture.add_link(drawing, LinkKind::network, {chart::kMargin, above}, {chart::kMargin, bus});
  }
  if (const Count shown = drawn * std::min(picture.drawn_gpus(), gpus_per_slice(cluster));
      shown < cluster.gpus)
    drawing.text({left, bus + 18}, msg::link_more_nodes(ceil_div(cluster.gpus - shown, cluster.node.gpus)),
                 chart::Ink::faint);
  drawing.height = bus + 36;
  return drawing;
}

}  // namespace meshplan
