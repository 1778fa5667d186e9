// Zoom and search for the SVG.
/* global captionWithin, matcherFor, gapAfter, DIMMED */

const graph = document.getElementById('boxes');
const details = document.getElementById('details');
const span = Number(graph.dataset.span);
const inset = Number(graph.dataset.inset);
const characterWidth = Number(graph.dataset.characterWidth);

const captions = document.getElementById('captions').textContent.split('\n').map((line) => {
  const [full, brief = '', last = ''] = line.split('\t');
  return {full, brief, last};
});

// Depth first, so a box is followed by all that it calls.
const boxes = new Map();
const path = [];
for (const element of graph.children) {
  const [caption, depth, start, width] = element.dataset.box.split(' ').map(Number);
  path[depth] = {element, caption: captions[caption], depth, start, width, parent: path[depth - 1]};
  boxes.set(element, path[depth]);
}
const root = path[0];
let matchedShare = '';

function place(box, x, width) {
  const rect = box.element.querySelector('rect');
  rect.setAttribute('x', x);
  rect.setAttribute('width', width - gapAfter(width));
  const caption = captionWithin(box.caption, (width - 2 * inset) / characterWidth);
  let text = box.element.querySelector('text');
  if (!text && !caption) return;
  if (!text) {
    text = box.element.appendChild(document.createElementNS(graph.namespaceURI, 'text'));
    text.setAttribute('y', rect.y.baseVal.value + rect.height.baseVal.value - 4);
  }
  text.setAttribute('x', x + inset);
  text.textContent = caption;
}

function zoom(target) {
  const callers = new Set();
  for (let box = target.parent; box; box = box.parent) callers.add(box);
  const scale = span / target.width;
  let isInside = false;
  for (const box of boxes.values()) {
    isInside = box === target || (isInside && box.depth > target.depth);
    box.element.classList.toggle('caller', callers.has(box));
    box.element.classList.toggle('hidden', !isInside && !callers.has(box));
    if (isInside) place(box, (box.start - target.start) * scale, box.width * scale);
    if (callers.has(box)) place(box, 0, span);
  }
}

function search(query) {
  const matches = matcherFor(query);
  const matched = new Set(captions.slice(1).filter((caption) => matches(caption.full)));
  let share = 0;
  for (const box of boxes.values()) {
    const isMatch = matched.has(box.caption);
    const isCounted = box !== root && box.parent.isCounted;
    if (isMatch && !isCounted) share += box.width;
    box.isCounted = isMatch || isCounted;
    box.element.querySelector('rect').style.fillOpacity = query && !isMatch ? DIMMED : '';
    box.element.classList.toggle('unmatched', Boolean(query) && !isMatch);
  }
  const bound = graph.dataset.complete === 'true' ? '' : 'at least ';
  const whole = graph.dataset.change === 'true' ? ' of the width' : '';
  matchedShare = query ? `Matched: ${bound}${(100 * share).toFixed(2)}%${whole}` : '';
  describe();
}

function describe(box) {
  const hint = matchedShare || 'Click a box to zoom; Esc shows all again.';
  const text = box ? box.element.querySelector('title').textContent : hint;
  // The figures are at the end, so a long line loses its middle.
  const half = Math.floor(span / characterWidth / 2) - 1;
  details.textContent = text.length > 2 * half ? `${text.slice(0, half)}…${text.slice(-half)}` : text;
}

function addSearchField() {
  const holder = document.createElementNS(graph.namespaceURI, 'foreignObject');
  const width = Math.min(260, span / 3);
  for (const [name, value] of Object.entries({x: span - width, y: 4, width, height: 24})) {
    holder.setAttribute(name, value);
  }
  const field = holder.appendChild(document.createElementNS('http://www.w3.org/1999/xhtml', 'input'));
  Object.assign(field, {id: 'search', type: 'search', placeholder: 'Search ( / )', spellcheck: false});
  field.addEventListener('input', () => search(field.value));
  details.before(holder);
  return field;
}

if (root) {
  const field = addSearchField();
  const boxAt = (event) => boxes.get(event.target.parentNode);
  graph.addEventListener('click', (event) => zoom(boxAt(event)));
  graph.addEventListener('mouseover', (event) => describe(boxAt(event)));
  graph.addEventListener('mouseleave', () => describe());
  document.addEventListener('keydown', (event) => {
    if (event.target === field) return;
    if (event.key === 'Escape') zoom(root);
    if (event.key === '/') {
      event.preventDefault();
      field.focus();
    }
  });
  describe();
  // A tall graph would open on its thinnest spikes. Within a frame, scrolling would move the page around it.
  if (window === window.top) document.getElementById('tools').scrollIntoView({block: 'nearest'});
}
