"use strict";

// Each edit is a change for the server: spans to clear, and bouts to put in. The first bout that is
// put in becomes the chosen one. Touching a bout counts as checking it.

const NEW_BOUT_S = 1;

function checked(bout, changes) {
  return { ...bout, checked: true, ...changes };
}

function replacing(old, ...added) {
  return { cleared: old.map(bout => [bout.hand, [bout.start_s, bout.end_s]]), added };
}

const edits = {
  amend: (bout, changes) => replacing([bout], checked(bout, changes)),

  remove: bout => replacing([bout]),

  rename: (bout, object) => edits.amend(bout, object === bout.object ? {} : { object, identity: "" }),

  renameAll(bout, object, all) {
    const others = all.filter(other => other !== bout && other.thing === bout.thing);
    return { added: [checked(bout, { object }), ...others.map(other => ({ ...other, object }))] };
  },

  split(bout, time) {
    if (!(bout.start_s < time && time < bout.end_s)) throw new Error("Put the playhead inside the bout first.");
    return { added: [checked(bout, { start_s: time }), checked(bout, { end_s: time })] };
  },

  merge(bout, own) {
    const next = own[own.indexOf(bout) + 1];
    if (!next) throw new Error("This hand has no later bout.");
    return { added: [checked(bout, { end_s: next.end_s, codes: { ...next.codes, ...bout.codes } })] };
  },

  /** What the other hand held meanwhile comes over in exchange, so that nothing is lost. */
  swap(bout, others) {
    const crossing = others.filter(other => other.start_s < bout.end_s - 0.01 && other.end_s > bout.start_s + 0.01);
    const exchanged = crossing.map(other => ({
      ...other,
      hand: bout.hand,
      start_s: Math.max(other.start_s, bout.start_s),
      end_s: Math.min(other.end_s, bout.end_s),
    }));
    return replacing([bout], checked(bout, { hand: bout.hand === "left" ? "right" : "left" }), ...exchanged);
  },

  add(hand, time, object, own) {
    const next = own[firstWhere(own, bout => bout.end_s > time + 1e-4)];
    if (next?.start_s <= time + 1e-4) throw new Error("That hand has a bout here; split it instead.");
    const end_s = Math.min(time + NEW_BOUT_S, next?.start_s ?? Infinity);
    return { added: [checked({ hand, object, start_s: time, end_s })] };
  },
};
