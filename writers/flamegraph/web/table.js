// A sortable table of functions. It makes the elements of its rows as scrolling comes near them.
/* exported Table, append */

const ROWS_AT_ONCE = 60;

function append(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

class Table {
  // `choose(func)` is called on a click or Enter; with `followsCursor`, on the arrow keys too.
  constructor(element, choose, followsCursor) {
    Object.assign(this, {element, choose, followsCursor, rows: []});
    element.addEventListener('keydown', (event) => this.onKey(event));
    element.addEventListener('scroll', () => {
      if (element.scrollTop + 2 * element.clientHeight > element.scrollHeight) this.extend(ROWS_AT_ONCE);
    });
  }

  // A column has a `title`, a `style`, `key(func)` to sort by and `fill(cell, func)`. Until the reader picks
  // another, the first one sorts.
  show(columns, rows) {
    Object.assign(this, {columns, rows});
    let sorted = columns.find((column) => column.title === this.sortedTitle);
    if (!sorted) [sorted, this.isAscending] = [columns[0], false];
    const sign = this.isAscending ? 1 : -1;
    const keyed = rows.map((func) => [sorted.key(func), func]);
    keyed.sort(([a, first], [b, second]) => sign * ((a > b) - (a < b)) || first.number - second.number);
    this.rows = keyed.map(([, func]) => func);

    const hadFocus = this.element.contains(document.activeElement);
    this.element.replaceChildren();
    const table = append(this.element, 'table');
    const head = table.createTHead().insertRow();
    for (const column of columns) {
      const cell = append(head, 'th', {className: column.style});
      if (column === sorted) cell.setAttribute('aria-sort', this.isAscending ? 'ascending' : 'descending');
      append(cell, 'button', {textContent: column.heading || column.title}).addEventListener('click', () => {
        this.isAscending = column === sorted ? !this.isAscending : Boolean(column.isText);
        this.sortedTitle = column.title;
        this.show(columns, rows);
      });
    }
    this.body = table.createTBody();
    this.extend(ROWS_AT_ONCE);
    this.element.scrollTop = 0;
    if (hadFocus) this.element.focus();
  }

  extend(count) {
    const first = this.body.rows.length;
    for (const func of this.rows.slice(first, first + count)) {
      const row = append(this.body, 'tr', {className: func === this.marked ? 'chosen' : ''});
      for (const column of this.columns) column.fill(append(row, 'td', {className: column.style}), func);
      row.addEventListener('click', () => this.choose(func));
    }
  }

  mark(func) {
    this.marked = func;
    if (!this.body) return;
    [...this.body.rows].forEach((row, i) => row.classList.toggle('chosen', this.rows[i] === func));
  }

  onKey(event) {
    const at = this.rows.indexOf(this.marked);
    if (event.key === 'Enter' && event.target === this.element && at >= 0) this.choose(this.marked);
    const step = {ArrowUp: -1, ArrowDown: 1}[event.key];
    if (!step || this.rows.length === 0) return;
    event.preventDefault();
    const next = at >= this.body.rows.length ? 0 : Math.max(0, Math.min(this.rows.length - 1, at + step));
    if (next >= this.body.rows.length) this.extend(ROWS_AT_ONCE);
    this.mark(this.rows[next]);
    this.body.rows[next].scrollIntoView({block: 'nearest'});
    if (this.followsCursor) this.choose(this.marked);
  }
}
