"use strict";

const AXIS_HEIGHT = 22, LANE_HEIGHT = 44, GRIP_PIXELS = 6, NARROWEST_S = 0.5;
const TICKS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];

function clock(time, digits = 1) {
  const whole = Math.abs(+time.toFixed(digits)), minutes = Math.floor(whole / 60);
  const seconds = (whole % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  const large = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
  return `${time < 0 ? "-" : ""}${large}:${seconds}`;
}

/** The place of the first item of an ordered list for which `isPast` holds. */
function firstWhere(items, isPast) {
  let low = 0, high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(items[middle])) high = middle; else low = middle + 1;
  }
  return low;
}

/** Lanes of bars on a canvas. `on` may have pick(lane, bar, time) and resize(bar, edge, time). */
class Timeline {
  constructor(holder, data, on = {}) {
    Object.assign(this, data, { on, from: 0, to: data.duration_s, selected: null, playhead: null, drag: null });
    this.canvas = holder.querySelector("canvas");
    this.caption = holder.querySelector("footer span");
    this.canvas.style.height = `${AXIS_HEIGHT + LANE_HEIGHT * this.lanes.length}px`;
    this.margin = 16 + 7.5 * Math.max(...this.lanes.map(lane => Math.min(22, lane.title.length)));
    for (const button of holder.querySelectorAll("[data-zoom]")) {
      button.onclick = () => this.zoom(+button.dataset.zoom);
    }
    this.canvas.addEventListener("wheel", event => this.wheel(event), { passive: false });
    this.canvas.onpointerdown = event => this.press(event);
    this.canvas.onpointermove = event => this.move(event);
    this.canvas.onpointerup = event => this.release(event);
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  get scale() { return (this.canvas.clientWidth - this.margin) / (this.to - this.from); }
  xOf(time) { return this.margin + (time - this.from) * this.scale; }
  timeOf(event) { return this.from + (event.offsetX - this.margin) / this.scale; }

  show(from, length) {
    length = Math.min(Math.max(length, NARROWEST_S), this.duration_s);
    this.from = Math.min(Math.max(from, 0), this.duration_s - length);
    this.to = this.from + length;
    this.draw();
  }

  reveal(start, end) {
    const length = Math.max(this.to - this.from, 1.2 * (end - start));
    if (start < this.from || end > this.to) this.show((start + end - length) / 2, length);
    else this.draw();
  }

  zoom(factor, around) {
    const inView = this.playhead !== null && this.playhead >= this.from && this.playhead <= this.to;
    around ??= inView ? this.playhead : (this.from + this.to) / 2;
    const length = this.to - this.from;
    factor = Math.max(factor, NARROWEST_S / length);
    this.show(around - (around - this.from) * factor, length * factor);
  }

  wheel(event) {
    event.preventDefault();
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.show(this.from + event.deltaX / this.scale, this.to - this.from);
    } else this.zoom(Math.exp(event.deltaY / 400), this.timeOf(event));
  }

  under(event) {
    const lane = this.lanes[Math.floor((event.offsetY - AXIS_HEIGHT) / LANE_HEIGHT)];
    const time = this.timeOf(event), next = lane?.bars[firstWhere(lane.bars, bar => bar.end_s > time)];
    const gripped = this.on.resize && lane?.bars.includes(this.selected);
    const edge = gripped && ["start_s", "end_s"].find(
      edge => Math.abs(this.xOf(this.selected[edge]) - event.offsetX) < GRIP_PIXELS);
    return { lane, time, edge, bar: next?.start_s <= time ? next : null };
  }

  press(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.drag = { ...this.under(event), x: event.offsetX, moved: false };
  }

  move(event) {
    const { bar, edge, time } = this.under(event), drag = this.drag;
    this.canvas.style.cursor = edge || drag?.edge ? "col-resize" : drag?.moved ? "grabbing" : "default";
    const at = time => clock(time + this.offset_s);
    if (bar) this.caption.textContent = `${bar.object}: ${at(bar.start_s)} to ${at(bar.end_s)}`;
    if (!drag || !(drag.moved ||= Math.abs(event.offsetX - drag.x) > 3)) return;
    if (drag.edge) {
      drag.time = time;
      this.draw();
    } else this.show(this.from + drag.time - time, this.to - this.from);
  }

  release() {
    const drag = this.drag;
    this.drag = null;
    if (drag?.moved && drag.edge) this.on.resize(this.selected, drag.edge, drag.time);
    else if (drag && !drag.moved) this.on.pick?.(drag.lane, drag.bar, drag.time);
  }

  draw() {
    const { canvas } = this, width = canvas.clientWidth, height = canvas.clientHeight;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "13px system-ui, sans-serif";
    pen.textBaseline = "middle";
    pen.fillStyle = "#1c2430";
    this.lanes.forEach((lane, row) => {
      pen.fillText(lane.title, 0, AXIS_HEIGHT + (row + 0.5) * LANE_HEIGHT, this.margin - 8);
    });
    pen.rect(this.margin, 0, width, height);
    pen.clip();
    const scale = this.scale, xOf = time => this.margin + (time - this.from) * scale;
    this.drawAxis(pen, xOf);
    this.lanes.forEach((lane, row) => this.drawLane(pen, xOf, lane, AXIS_HEIGHT + row * LANE_HEIGHT + 3));
    pen.fillStyle = "#d1495b";
    for (const time of [this.playhead, this.drag?.edge ? this.drag.time : null]) {
      if (time !== null) pen.fillRect(xOf(time) - 1, 0, 2, height);
    }
  }

  drawAxis(pen, xOf) {
    const step = TICKS_S.find(step => step * this.scale > 80) ?? 86400;
    pen.fillStyle = "#5c6775";
    for (let tick = Math.ceil((this.from + this.offset_s) / step); tick * step <= this.to + this.offset_s; tick++) {
      const x = xOf(tick * step - this.offset_s);
      pen.fillRect(x, 4, 1, AXIS_HEIGHT - 4);
      pen.fillText(clock(tick * step, step < 1 ? 1 : 0), x + 4, 11);
    }
  }

  drawLane(pen, xOf, lane, top) {
    const height = LANE_HEIGHT - 6;
    for (const [spans, colour] of [[this.observed, "#edf0f3"], [lane.in_view, "#c9d1da"]]) {
      pen.fillStyle = colour;
      for (let at = firstWhere(spans, span => span[1] > this.from); spans[at]?.[0] < this.to; at++) {
        pen.fillRect(xOf(spans[at][0]), top, xOf(spans[at][1]) - xOf(spans[at][0]), height);
      }
    }
    for (let at = firstWhere(lane.bars, bar => bar.end_s > this.from); lane.bars[at]?.start_s < this.to; at++) {
      const bar = lane.bars[at], x = xOf(Math.max(bar.start_s, this.from));
      const width = xOf(Math.min(bar.end_s, this.to)) - x, drawn = Math.max(0.5, width - (width > 4));
      pen.fillStyle = bar.colour;
      pen.fillRect(x, top, drawn, height);
      pen.fillStyle = "#1c2430";
      if (bar.checked) pen.fillRect(x, top + height - 4, drawn, 4);
      if (width > 30) {
        pen.save();
        pen.beginPath();
        pen.rect(x, top, width - 4, height);
        pen.clip();
        pen.fillText(bar.object, x + 5, top + height / 2);
        pen.restore();
      }
    }
    if (lane.bars.includes(this.selected)) {
      pen.lineWidth = 2;
      pen.strokeRect(xOf(this.selected.start_s), top - 1, xOf(this.selected.end_s) - xOf(this.selected.start_s), height + 2);
    }
  }
}
