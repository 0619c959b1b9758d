"use strict";

const SECONDS_KEPT = 12, SECONDS_AHEAD = 2, SECONDS_BACK = 60;
const HAND_COLOURS = { left: "#56b4e9", right: "#e69f00" };

/** Plays the frames that the server decodes. `on` has time(), boutAt(hand, time) and trouble(text). */
class Player {
  constructor(canvas, timeline, on) {
    Object.assign(this, { canvas, timeline, on, time: 0, speed: 1, masks: true, turn: 0, playing: false });
    this.seconds = new Map();
    this.line = Promise.resolve();
  }

  /** Requests go one at a time, and one whose moment has been left by then is dropped. */
  frames(second) {
    const fetched = async () => {
      const stale = this.turn !== asked && Math.abs(second - this.time) > SECONDS_AHEAD;
      const found = stale ? null : await ask(`second/${second}`).catch(error => this.on.trouble(error.message));
      if (!found) this.seconds.delete(second);
      return found ?? [];
    };
    const asked = this.turn, frames = this.seconds.get(second) ?? (this.line = this.line.then(fetched));
    this.seconds.delete(second);
    this.seconds.set(second, frames);
    if (this.seconds.size > SECONDS_KEPT) this.seconds.delete(this.seconds.keys().next().value);
    return frames;
  }

  /** The stretch of observed time that holds `time`, or else the next one. */
  stretch(time) {
    return this.timeline.observed[firstWhere(this.timeline.observed, span => span[1] > time)];
  }

  async frameAt(time) {
    const stretch = this.stretch(time), first = Math.max(Math.floor(stretch?.[0]), time - SECONDS_BACK);
    if (!stretch || stretch[0] > time + 1e-4) return null;
    for (let second = Math.floor(time + 1e-4); second >= first; second--) {
      const frame = (await this.frames(second)).findLast(frame => frame.time_s <= time + 1e-4);
      if (frame || !this.seconds.has(second)) return frame ?? null;
    }
    return null;
  }

  /** Stops, and shows a moment. */
  async seek(time) {
    const turn = this.pause();
    this.moveTo(time);
    await this.show(turn);
  }

  async step(direction, frameLength) {
    const here = await this.frameAt(this.time);
    const time = (here?.time_s ?? this.time) + (direction > 0 ? 1.5 : -0.5) * frameLength;
    const there = await this.frameAt(time);
    await this.seek(there && there !== here ? there.time_s : Math.max(time, this.time + direction * frameLength));
  }

  pause() {
    this.playing = false;
    return ++this.turn;
  }

  /** Returns whether it got there undisturbed. */
  async play(until = Infinity) {
    const turn = this.pause();
    this.playing = true;
    for (let before = performance.now(); turn === this.turn && this.playing; ) {
      const stretch = this.stretch(this.time);
      if (!stretch || this.time >= until) break;
      if (this.time < stretch[0]) this.moveTo(stretch[0]);
      await this.show(turn);
      this.prepare(this.time, until);
      await new Promise(requestAnimationFrame);
      // Time stands still while frames are awaited, so that nothing goes by unseen.
      const now = performance.now(), passed = Math.min(now - before, 100) / 1000;
      if (turn === this.turn) this.moveTo(Math.min(this.time + passed * this.speed, until));
      before = now;
    }
    if (turn === this.turn) this.playing = false;
    return turn === this.turn;
  }

  /** From `time` on, so that the server decodes straight ahead. */
  prepare(time, until = Infinity) {
    const last = Math.min(time + SECONDS_AHEAD, until, this.timeline.duration_s);
    for (let second = Math.max(0, Math.floor(time)); second <= last; second++) this.frames(second);
  }

  moveTo(time) {
    this.time = Math.min(Math.max(time, 0), this.timeline.duration_s);
    this.on.time();
  }

  async show(turn) {
    const waiting = setTimeout(() => this.canvas.classList.toggle("waiting", turn === this.turn), 150);
    const frame = await this.frameAt(Math.min(this.time, this.timeline.duration_s - 1e-3));
    if (frame && frame !== this.frame) {
      const picture = new Image();
      picture.src = frame.picture;
      await picture.decode();
      if (turn === this.turn) this.picture = picture;
    }
    clearTimeout(waiting);
    if (turn !== this.turn) return;
    this.canvas.classList.remove("waiting");
    this.frame = frame;
    this.draw();
  }

  draw() {
    const { canvas, frame } = this, pen = canvas.getContext("2d");
    [canvas.width, canvas.height] = frame ? [this.picture.width, this.picture.height] : [640, 360];
    pen.font = `${Math.max(13, canvas.width / 42)}px system-ui, sans-serif`;
    if (!frame) {
      pen.fillStyle = "#9aa3ad";
      pen.textAlign = "center";
      return pen.fillText(frame === undefined ? "Loading…" : "No picture for this time", 320, 180);
    }
    pen.drawImage(this.picture, 0, 0);
    for (const [hand, colour] of Object.entries(HAND_COLOURS)) {
      const bout = this.on.boutAt(hand, frame.time_s);
      pen.strokeStyle = colour;
      if (this.masks) {
        this.outline(pen, frame.outlines[`${hand}_hand`], 1);
        this.outline(pen, frame.outlines[`${hand}_object`], bout ? 3 : 0.5, bout && `${colour}44`);
      }
      if (bout) this.caption(pen, hand, bout.object, colour);
    }
  }

  outline(pen, rings = [], width, fill) {
    const path = new Path2D();
    for (const ring of rings) {
      ring.forEach(([x, y], place) => path[place ? "lineTo" : "moveTo"](x * this.canvas.width, y * this.canvas.height));
      path.closePath();
    }
    pen.lineWidth = width;
    pen.stroke(path);
    if (fill) {
      pen.fillStyle = fill;
      pen.fill(path, "evenodd");
    }
  }

  caption(pen, hand, text, colour) {
    const height = 1.5 * parseFloat(pen.font), width = Math.min(pen.measureText(text).width, this.canvas.width / 2 - 28);
    const left = hand === "left" ? 6 : this.canvas.width - width - 22;
    pen.fillStyle = "#11161dcc";
    pen.fillRect(left, 6, width + 16, height);
    pen.fillStyle = colour;
    pen.textBaseline = "middle";
    pen.fillText(text, left + 8, 6 + height / 2, width);
  }
}
