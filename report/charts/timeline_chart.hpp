// A step's timeline, drawn in time that depends on the canvas and not on the number of spans.
#pragma once

#include <memory>
#include <vector>

#include "report/charts/drawing.hpp"
#include "report/charts/timeline_lanes.hpp"

namespace meshplan {

class TimelineChart {
 public:
  struct Window {
    Seconds from;
    Seconds to;
  };

  // One span of one track.
  struct Pick {
    std::size_t track = 0;
    std::size_t span = 0;
  };

  // Adds the lanes of every stage, below any added before.
  void add(const Message& title, std::shared_ptr<const Recording> recording);

  [[nodiscard]] Window whole() const { return {Seconds(), end_}; }

  // It is as high as its lanes. Only those between `top` and `top + canvas.height` get their spans.
  [[nodiscard]] chart::Drawing draw(const chart::Canvas& canvas, Window window, double top = 0,
                                    std::optional<Pick> picked = {}) const;

  [[nodiscard]] Seconds time_at(const chart::Canvas& canvas, Window window, double x) const;

  // What ran at a point of the drawing, if anything did.
  [[nodiscard]] std::optional<Pick> pick_at(const chart::Canvas& canvas, Window window,
                                            chart::Point at) const;

  // The span so many further along its track, or the nearest one so many tracks down. Both stop at the ends.
  [[nodiscard]] Pick along(Pick from, int spans) const;
  [[nodiscard]] Pick across(Pick from, int tracks) const;

  [[nodiscard]] const Span& span_of(Pick pick) const { return tracks_[pick.track].lane.spans[pick.span]; }
  [[nodiscard]] double y_of(const chart::Canvas& canvas, Pick pick) const;
  [[nodiscard]] Messages describe(Pick pick) const;

 private:
  // A lane in its place.
  struct Track {
    Message heading;  // Only the first lane of a stage has one.
    Lane lane;
    const Recording* recording = nullptr;
    std::size_t stage = 0;
    double top = 0;  // It is measured from the ruler.
  };

  struct Frame {
    double left = 0;
    double right = 0;
    double top = 0;
    Window window;

    [[nodiscard]] double x(Seconds time) const;
    [[nodiscard]] Seconds time(double x) const;
  };

  Frame add_frame(chart::Drawing& drawing, const chart::Canvas& canvas, Window window) const;
  static void add_spans(chart::Drawing& drawing, const Track& track, const Frame& frame);
  static void add_critical_path(chart::Drawing& drawing, const Track& track, const Frame& frame);

  std::vector<std::shared_ptr<const Recording>> recordings_;
  std::vector<Track> tracks_;
  bool has_critical_path_ = false;
  EnumMap<TimePart, bool> shown_;
  Seconds end_;
  double height_ = 0;
};

}  // namespace meshplan
