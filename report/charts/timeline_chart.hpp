// A step's timeline, drawn in time that depends on the canvas and not on the number of spans.
#pragma once

#include <memory>
#include <vector>

#include "report/charts/drawing.hpp"
#include "sim/simulation.hpp"

namespace meshplan {

class TimelineChart {
 public:
  struct Window {
    Seconds from;
    Seconds to;
  };

  // Adds a lane for the compute stream and for each communicator of every stage, below any added before.
  void add(const Message& title, std::shared_ptr<const Recording> recording);

  [[nodiscard]] Window whole() const { return {Seconds(), end_}; }

  // It is as high as its lanes. Only those between `top` and `top + canvas.height` get their spans.
  [[nodiscard]] chart::Drawing draw(const chart::Canvas& canvas, Window window, double top = 0) const;

  [[nodiscard]] Seconds time_at(const chart::Canvas& canvas, Window window, double x) const;

  // What ran at a point of the drawing, if anything did.
  [[nodiscard]] Message describe_at(const chart::Canvas& canvas, Window window, chart::Point at) const;

 private:
  struct Lane {
    Message heading;  // Only the first lane of a stage has one.
    Message name;
    const StageProgram* stage = nullptr;
    std::vector<Span> spans;  // They are sorted by start.
    double top = 0;           // It is measured from the ruler.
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
  static void add_spans(chart::Drawing& drawing, const Lane& lane, const Frame& frame);

  std::vector<std::shared_ptr<const Recording>> recordings_;
  std::vector<Lane> lanes_;
  EnumMap<TimePart, bool> shown_;
  Seconds end_;
  double height_ = 0;
};

}  // namespace meshplan
