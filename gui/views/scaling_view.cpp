#include "gui/views/scaling_view.hpp"

#include <utility>

#include "gui/i18n/words.hpp"
#include "report/charts/result_charts.hpp"
#include "report/commands/capacity.hpp"
#include "report/format/phrases.hpp"

namespace meshplan::gui {
namespace {

// The same work on every priced node of the catalogue.
Value on_any_cluster(const Outcome& outcome) {
  Value document = outcome.document;
  Value cluster{.kind = Value::Kind::map};
  for (const char* kept : {"spot", "prices", "max_nodes"}) {
    if (const Value* value = document.nearest("cluster").find(kept)) cluster.set(kept, *value);
  }
  document.set("cluster", cluster);
  document.set("training.global_batch", scalar(std::to_string(outcome.job().recipe.global_batch), {}));
  return document;
}

}  // namespace

ScalingView::ScalingView(Apply apply) : apply_(std::move(apply)), status_(make_label(column(), Role::faint)) {
  QHBoxLayout* row = make_row(column());
  scaling_ = new Picture(row, "scaling");
  frontier_ = new Picture(row, "frontier");
  row->setStretch(0, 2);
  row->setStretch(1, 3);
  QSizePolicy kept = frontier_->sizePolicy();
  kept.setRetainSizeWhenHidden(true);
  frontier_->setSizePolicy(kept);
  advice_ = make_label(column());
  sizes_ = new Table(column(), "sizes");
}

void ScalingView::show_scaling(const std::shared_ptr<const Scaling>& scaling, Count nodes) {
  scaling_->show_chart(scaling_chart(*scaling, nodes), 340);
  scaling_->setEnabled(true);
  scaling_->on_pick = [this, scaling](int id) { apply_(pinning_edits(*scaling->points.at(id).job.cluster)); };
  set_sentences(advice_, scaling_advice(*scaling));
  sizes_->show_rows(scaling_rows(*scaling, scaling->pays_until));
}

void ScalingView::show_frontier(const std::shared_ptr<const Capacity>& space, const Cluster& own) {
  const std::vector<ClusterPlan> plans = charted_plans(*space);
  chart::Plot plot = frontier_chart(*space);
  for (chart::Series& series : plot.series) {
    for (chart::Mark& mark : series.marks) {
      if (mark.id < 0) continue;
      mark.chosen = plans.at(mark.id).node().name == own.node.name && plans.at(mark.id).nodes == own.nodes();
      // Hovering names the others.
      if (!mark.chosen && mark.id != 0 && mark.id + 1 != std::ssize(space->frontier)) mark.label = Message();
    }
  }
  frontier_->show_chart(plot, 340);
  frontier_->setEnabled(true);
  frontier_->setVisible(!plans.empty() && plans.front().cost);
  frontier_->on_pick = [this, plans](int id) {
    const ClusterPlan& plan = plans.at(id);
    JobEdits edits = pinning_edits(plan.at_once > 1 ? rented_cluster(plan) : *plan.job->cluster);
    // Figures that the job gave for another kind of node would make this a different machine.
    if (plan.node().name != shown_->job().cluster->node.name && shown_->capacity.frontier.empty()) {
      for (const std::string key :
           {"network", "intra_node", "gpu_memory_gib", "host_memory_gib", "vcpus", "usd_per_node_hour"})
        edits.emplace_back("cluster." + key, kOpen);
    }
    apply_(edits);
  };
  set_text(status_, App::tr("Click a point to plan on that cluster."));
}

void ScalingView::refresh() {
  if (std::exchange(shown_, selection().outcome) == selection().outcome) return;
  set_text(status_, App::tr("Planning other sizes and clusters…"));
  for (Picture* picture : {scaling_, frontier_}) picture->setEnabled(false);
  background().start(
      [this, outcome = shown_](const std::stop_token& stop, const auto& post) {
        const Job& job = outcome->job();
        post([this, scaling = std::make_shared<const Scaling>(scale_around(job, {.stop = stop})),
              nodes = job.cluster->nodes()] { show_scaling(scaling, nodes); });
        const auto space = std::make_shared<const Capacity>(
            outcome->capacity.frontier.empty()
                ? plan_capacity(read_cluster_space(on_any_cluster(*outcome), job.catalogue), {.stop = stop})
                : outcome->capacity);
        post([this, space, own = job.cluster] { show_frontier(space, *own); });
      },
      [this](const InputError& error) {
        frontier_->hide();
        set_text(status_, say(error.message()));
      });
}

}  // namespace meshplan::gui
