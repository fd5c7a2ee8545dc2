// The deck: a tile for each kind that was taught and each card that has been shown, with a name that a tap can change.
import { advise, find, get, make, onClick, post } from "./setup-page.js";

const DRAFT_KEY = "referee-cards"; // what the family has said, and the referee has not learnt yet, outlives a reload
const LOOK_EVERY_MS = 600;
const FORGET = "I will forget the cards that you taught me. Use this deck instead?";
const OTHER_NAME = "\n"; // no kind's name can be this
const NEVER_IN_A_HAND = ["back", "plug", "broken"];
const KNOWN = ["printed", "playing-cards"];
const EITHER = new Intl.ListFormat("en-GB", { type: "disjunction" });

export class DeckTeacher {
  constructor(table, changed) {
    Object.assign(this, { table, changed, section: find("#cards"), isShown: false, looking: Promise.resolve() });
    this.expected = JSON.parse(this.section.dataset.expected);
    this.saved = { cards: null, kinds: [] };
    this.start();
    onClick("#show-cards", () => this.change({ isShowing: true }));
    onClick("#look-again", () => this.look(true));
    api.on("change", "[name=cards]", ({ value }) => this.change({ cards: value, isChosen: true }));
    api.on("change", ".tiles select", (select) => this.rename(select));
    this.keepLooking();
  }

  // `named` holds only the names that a person gave to cards, so that the referee is free to guess the others again.
  start(draft) {
    this.draft = draft ?? { cards: this.saved.cards, isChosen: false, isShowing: false, named: {}, renamed: {} };
    Object.assign(this, { guesses: [], advice: [], isFinal: false });
  }

  get isSameDeck() {
    return this.draft.cards === this.saved.cards && this.saved.has_deck;
  }

  get isKnown() {
    return KNOWN.includes(this.draft.cards);
  }

  // Cards that happen to lie on the table must not change a taught deck, so then the referee looks only when asked.
  get isWatching() {
    return !this.isKnown && (!this.isSameDeck || this.draft.isShowing);
  }

  // The taught kinds, each under the name that it has been given since. An empty name leaves it out.
  get taught() {
    const kinds = this.isSameDeck && !this.isKnown ? this.saved.kinds : [];
    return kinds.map(({ name, picture }) => ({ kind: name, name: this.draft.renamed[name] ?? name, picture }));
  }

  get seen() {
    return this.isWatching ? this.guesses.map((card) => ({ ...card, name: this.draft.named[card.key] ?? card.name })) : [];
  }

  get hasChanges() {
    return this.seen.length > 0 || this.taught.some(({ kind, name }) => kind !== name);
  }

  get nextLabel() {
    return this.isKnown || this.hasChanges || this.isSameDeck ? "Next" : "Skip";
  }

  async open() {
    this.saved = await get("/setup/deck");
    this.start(JSON.parse(sessionStorage.getItem(DRAFT_KEY)));
    this.draw();
  }

  show(isShown) {
    this.isShown = isShown;
    if (isShown && this.isWatching) this.look().catch(() => {});
  }

  change(changes) {
    Object.assign(this.draft, changes);
    if ("cards" in changes) this.isFinal = false; // the names are to be guessed again
    sessionStorage.setItem(DRAFT_KEY, JSON.stringify(this.draft));
    this.draw();
  }

  // Playing cards need no teaching, but are looked at all the same, in case they are too small to read.
  async keepLooking() {
    const isDue = this.isShown && (this.isWatching || this.draft.cards === "playing-cards") && !this.isFinal && !document.hidden && !find("[aria-busy]");
    await (isDue ? this.look() : this.looking).catch(() => {}); // the status line says when there is no picture
    setTimeout(() => this.keepLooking(), LOOK_EVERY_MS);
  }

  look(afresh = false) {
    const look = async () => {
      const { cards } = this.draft;
      const found = await post("/setup/deck/look", { cards, afresh });
      if (cards !== this.draft.cards) return;
      Object.assign(this, { guesses: found.cards, advice: found.advice ? [found.advice] : [], isFinal: found.is_final });
      this.table.showCards(found.outlines);
      if (found.is_a_pack && !this.draft.isChosen && !this.isSameDeck) this.change({ cards: "playing-cards" });
      this.draw();
    };
    return (this.looking = this.looking.then(look, look));
  }

  // Learns whatever has changed. Returns whether there is nothing to stay for.
  async finish() {
    await this.looking.catch(() => {});
    if (this.isKnown ? this.isSameDeck : !this.hasChanges) return true;
    if (this.isKnown && this.saved.kinds.length && !KNOWN.includes(this.saved.cards) && !confirm(FORGET)) return false;
    const { cards, renamed } = this.draft;
    const names = Object.fromEntries(this.seen.filter((card) => card.name).map((card) => [card.key, card.name]));
    advise(find("#lesson"), [], "Learning your cards. This takes a few seconds…");
    const learning = this.isKnown ? post("/setup/deck/known", { cards }) : post("/setup/deck", { cards, names, kinds: renamed });
    const { warnings = [] } = await learning.finally(() => this.draw());
    sessionStorage.removeItem(DRAFT_KEY);
    this.table.showCards([]);
    await this.open();
    this.advice = warnings.slice(0, 1);
    this.draw();
    return !warnings.length;
  }

  rename(select) {
    const { kind, key, name: before } = select.tile;
    const typed = () => prompt("What do you call this kind of card?")?.trim().toLowerCase() || before;
    const name = select.value === OTHER_NAME ? typed() : select.value;
    this.change(key ? { named: { ...this.draft.named, [key]: name } } : { renamed: { ...this.draft.renamed, [kind]: name } });
  }

  draw() {
    const { taught, seen, draft: { cards } } = this;
    const names = [...taught, ...seen].map((tile) => tile.name).filter(Boolean);
    const choices = [...new Set([...(this.expected[cards] ?? []), ...names, ...NEVER_IN_A_HAND])];
    find(`[name=cards][value=${cards}]`).checked = true;
    this.section.dataset.cards = cards;
    find("#how").hidden = !this.isWatching || this.isFinal;
    find("#no-cards").hidden = !this.isWatching || seen.length > 0;
    find("#no-cards").textContent = this.isFinal ? "I found no cards in this recording." : "Looking for cards…";
    find("#seen").hidden = !seen.length;
    find("#taught").hidden = !taught.length;
    find("#show-cards").hidden = this.isWatching;
    const replaced = new Set(seen.map((card) => card.name));
    drawTiles(find("#taught .tiles"), taught.map((tile) => ({ ...tile, isReplaced: replaced.has(tile.name) })), choices, "remove");
    drawTiles(find("#seen .tiles"), seen, choices, "not a card");
    advise(find("#lesson"), cards === "printed" ? [] : [...this.advice, ...(this.hasChanges ? this.gaps(names) : [])].slice(0, 1));
    this.changed();
  }

  // A family that keeps to the usual names has probably forgotten a card. One with its own names has not.
  gaps(names) {
    const usual = this.expected[this.draft.cards];
    const wanted = names.filter((name) => usual.includes(name)).length > names.length / 2 ? usual : ["back"];
    const missing = wanted.filter((name) => !names.includes(name) && !(this.isFinal && name === "back"));
    return missing.length ? [`No card is named ${EITHER.format(missing)} yet. If your deck has one, show it or fix a name.`] : [];
  }
}

// Tiles are changed in place, since a look must not close a list of names that someone has open.
function drawTiles(box, tiles, choices, without) {
  const idOf = (tile) => tile.key ?? tile.kind;
  const labels = new Map([...box.children].map((label) => [label.lastChild.name, label]));
  for (const tile of tiles) {
    const label = labels.get(idOf(tile)) ?? box.appendChild(make("label", {}, make("img", { alt: "" }), make("select", { name: idOf(tile) })));
    const [picture, select] = label.children;
    labels.delete(idOf(tile));
    if (select.choices !== `${choices}`) {
      select.replaceChildren(...choices.map((name) => new Option(name, name)), new Option("another name…", OTHER_NAME), new Option(without, ""));
    }
    if (select.value !== tile.name) select.value = tile.name;
    Object.assign(select, { tile, choices: `${choices}` }).setAttribute("aria-label", tile.key ? "This card's name" : `The name of ${tile.kind}`);
    picture.src = tile.picture;
    label.className = !tile.name || tile.isReplaced ? "left-out" : "";
  }
  for (const gone of labels.values()) gone.remove();
}
