"use strict";

const HANDS = ["left", "right"], LEAD_S = 0.3, SUGGESTIONS = 500;
const element = id => document.getElementById(id);

let state, timeline, player, queue = Promise.resolve();

async function ask(route, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(route, options).catch(() => { throw new Error("inhand review has stopped; start it again."); });
  const content = await response.json();
  if (!response.ok) throw Object.assign(new Error(content.error), { outOfDate: response.status === 409 });
  return content;
}

const boutsOf = hand => timeline.lanes[HANDS.indexOf(hand)].bars;
const allBouts = () => HANDS.flatMap(boutsOf);
const shownTime = time => clock(time + timeline.offset_s, 2);

function boutAt(hand, time) {
  const bout = boutsOf(hand)[firstWhere(boutsOf(hand), bout => bout.end_s > time + 1e-4)];
  return bout?.start_s <= time + 1e-4 ? bout : null;
}

function tell(text, wrong = false) {
  element("message").textContent = text;
  element("message").className = wrong ? "wrong" : "";
}

function trouble(text) {
  player.playing = false;
  tell(text, true);
}

/** Actions wait their turn, so that quick keys each see the outcome of the one before. */
function act(action) {
  queue = queue.then(action).catch(async error => {
    if (error.outOfDate) await load().catch(() => {});
    tell(`Not saved: ${error.message}`, true);
  });
}

async function load() {
  state = await ask("state");
  timeline ??= new Timeline(element("timeline"), state.timeline, {
    pick: (lane, bout, time) => act(() => { if (lane) choose(bout); player.seek(time); }),
    resize: (bout, edge, time) => act(() => save(edits.amend(bout, { [edge]: time }))),
  });
  Object.assign(timeline, state.timeline);
  player?.pause();
  player = new Player(element("screen"), timeline, { time: showTime, boutAt, trouble });
  take([], state.bouts);
  choose(null);
}

function take(gone, come) {
  const keys = new Set(gone);
  timeline.lanes.forEach((lane, side) => {
    const own = [...lane.bars.filter(bout => !keys.has(bout.key)), ...come.filter(bout => bout.hand === HANDS[side])];
    lane.bars = own.sort((one, other) => one.start_s - other.start_s);
  });
  const bouts = allBouts(), codes = bouts.flatMap(bout => Object.entries(bout.codes));
  element("count").textContent = `${bouts.filter(bout => bout.checked).length} of ${bouts.length} bouts checked`;
  suggest("names", [...state.names, ...bouts.map(bout => bout.object).filter(name => !/^object-\d+$/.test(name))]);
  suggest("code-names", codes.map(code => code[0]));
  suggest("code-values", codes.map(code => code[1]));
  document.querySelector("[data-action=undo]").disabled = !state.changes;
}

function suggest(list, texts) {
  element(list).replaceChildren(...[...new Set(texts)].slice(0, SUGGESTIONS).map(text => new Option("", text)));
}

async function save(change) {
  const answer = await ask("change", { revision: state.revision, change });
  Object.assign(state, answer);
  take(answer.gone, answer.come);
  const wanted = change ? change.added[0] : answer.come[0];
  choose(wanted ? boutsOf(wanted.hand).find(bout => bout.end_s > wanted.start_s + 1e-4) : null);
  if (wanted && !change) timeline.reveal(wanted.start_s, wanted.end_s);
  player.draw();
  tell(change ? "Saved" : "Undone");
}

function choose(bout) {
  timeline.selected = bout ?? null;
  if (bout) state.place = bout;
  element("bout").disabled = !bout;
  element("name").value = bout?.object ?? "";
  element("about").textContent = bout ? `${bout.hand === "left" ? "Left" : "Right"} hand${bout.checked ? ", checked" : ""}` : "No bout is chosen";
  element("facts").textContent = bout ? `${shownTime(bout.start_s)} to ${shownTime(bout.end_s)}, confidence ${bout.confidence.toFixed(2)}` : "\u00a0";
  element("codes").replaceChildren(...Object.entries(bout?.codes ?? {}).map(([code, value]) => {
    const chip = Object.assign(document.createElement("button"), { className: "chip", textContent: `${code}: ${value} ×` });
    chip.onclick = () => act(() => setCode(code, ""));
    return chip;
  }));
  timeline.draw();
}

function showTime() {
  timeline.playhead = player.time;
  element("time").textContent = shownTime(player.time);
  timeline.reveal(player.time, player.time);
}

/** The next bout in the chosen order. Forward, the least certain first skips what is checked. */
function following(direction) {
  const byDoubt = element("order").value === "doubt", here = state.place;
  const order = (one, other) => direction * (
    (byDoubt && one.confidence - other.confidence) || one.start_s - other.start_s || one.hand.localeCompare(other.hand));
  const open = allBouts().filter(bout => !(byDoubt && direction > 0 && bout.checked)).sort(order);
  return open.find(bout => !here || order(here, bout) < 0) ?? open[0];
}

function walk(direction) {
  const bout = following(direction);
  if (!bout) return tell("No bout is left to check.");
  choose(bout);
  const length = bout.end_s - bout.start_s;
  if (timeline.to - timeline.from > Math.max(120, 4 * length)) timeline.show(bout.start_s - 15, 30 + length);
  player.moveTo(bout.start_s - LEAD_S);
  timeline.reveal(bout.start_s, bout.end_s);
  player.play(bout.end_s - state.frame_s / 2).then(undisturbed => {
    const next = undisturbed && following(1);
    if (next) player.prepare(next.start_s - LEAD_S, next.end_s);
  });
}

const setCode = (code, value) => save(edits.amend(timeline.selected, { codes: { ...timeline.selected.codes, [code]: value } }));
const add = (hand, time) => save(edits.add(hand, time, state.new_name, boutsOf(hand)));

// Each is given the chosen bout and the playhead's time, and what was typed when it was asked for.
const actions = {
  play: () => { player.playing ? player.pause() : player.play(); },
  back: () => player.step(-1, state.frame_s),
  forward: () => player.step(1, state.frame_s),
  masks: () => { player.masks = !player.masks; player.draw(); },
  previous: () => walk(-1),
  next: () => walk(1),
  undo: () => save(null),
  addLeft: (_, time) => add("left", time),
  addRight: (_, time) => add("right", time),
  check: async (...given) => { await actions.rename(...given); walk(1); },
  uncheck: bout => save(edits.amend(bout, { checked: false })),
  rename: (bout, _, typed) => save(edits.rename(bout, typed.name ?? bout.object)),
  renameAll: (bout, _, typed) => save(edits.renameAll(bout, typed.name ?? bout.object, allBouts())),
  setStart: (bout, time) => save(edits.amend(bout, { start_s: time })),
  setEnd: (bout, time) => save(edits.amend(bout, { end_s: time })),
  split: (bout, time) => save(edits.split(bout, time)),
  merge: bout => save(edits.merge(bout, boutsOf(bout.hand))),
  swap: bout => save(edits.swap(bout, boutsOf(bout.hand === "left" ? "right" : "left"))),
  remove: bout => save(edits.remove(bout)),
  setCode: (_, __, typed) => setCode(typed.code, typed.value || "yes"),
};

function run(name) {
  const text = id => element(id).value, edited = text("name") !== timeline.selected?.object;
  const typed = { name: edited ? text("name") : null, code: text("code"), value: text("value") };
  const needsBout = element("bout").querySelector(`[data-action=${name}]`);
  act(() => (timeline.selected || !needsBout) && actions[name](timeline.selected, player.time, typed));
}

function focusOn(id) {
  act(() => { element(id).focus(); element(id).select(); });
}

const otherKeys = {
  "R": () => focusOn("name"),
  "K": () => focusOn(element("code").value ? "value" : "code"),
  "Delete": () => run("remove"),
  "Backspace": () => run("remove"),
  "Shift+ArrowLeft": () => player.seek(player.time - 1),
  "Shift+ArrowRight": () => player.seek(player.time + 1),
  "ArrowUp": () => act(() => choose(boutAt("left", player.time))),
  "ArrowDown": () => act(() => choose(boutAt("right", player.time))),
  "+": () => timeline.zoom(0.5),
  "=": () => timeline.zoom(0.5),
  "-": () => timeline.zoom(2),
};

document.addEventListener("keydown", event => {
  const letter = event.key.length === 1, typing = event.target.matches("input");
  const key = event.key === " " ? "Space" : letter ? event.key.toUpperCase() : (event.shiftKey ? "Shift+" : "") + event.key;
  if (!timeline || event.isComposing || event.altKey || ((event.ctrlKey || event.metaKey) && key !== "Z")) return;
  if (event.target.matches("select") || (event.target.matches("button") && ["Enter", "Space"].includes(key))) return;
  if (typing && event.key !== "Enter" && key !== "Escape") return;
  const button = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (typing && event.key === "Enter" && event.target.id !== "name") run("setCode");
  else if (button) run(button.dataset.action);
  else if (key in otherKeys) otherKeys[key]();
  else if (!typing) return;
  event.preventDefault();
  if (typing) event.target.blur();
});

document.addEventListener("click", event => {
  const button = event.target.closest("button");
  if (button?.dataset.action) run(button.dataset.action);
  if (event.detail) button?.blur();  // or Space would press it again
});
element("speed").onchange = event => { player.speed = +event.target.value; event.target.blur(); };
element("order").onchange = event => event.target.blur();

act(async () => { await load(); player.seek(timeline.observed[0][0]); });
