// A scrolling list that makes only the rows in view, so that its length costs nothing.

class Rows {
  static HEIGHT = 20;
  static MARGIN = 8; // Rows kept ready above and below.

  // `makeRow` and `choose` take an index.
  constructor(view, count, makeRow, choose) {
    Object.assign(this, { view, count, makeRow, choose, sheet: element("div") });
    this.sheet.style.height = `${count * Rows.HEIGHT}px`;
    view.replaceChildren(this.sheet);
    view.onscroll = () => this.draw();
  }

  // Up and down move on from the row that `current` gives.
  followKeys(current) {
    this.view.onkeydown = (event) => {
      const index = current() + { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!(index >= 0 && index < this.count)) return;
      event.preventDefault();
      this.choose(index);
    };
  }

  draw() {
    const top = Math.floor(this.view.scrollTop / Rows.HEIGHT);
    const end = Math.min(this.count, top + Math.ceil(this.view.clientHeight / Rows.HEIGHT) + Rows.MARGIN);
    const rows = [];
    for (let index = Math.max(0, top - Rows.MARGIN); index < end; ++index) {
      const row = this.makeRow(index);
      row.style.top = `${index * Rows.HEIGHT}px`;
      row.dataset.index = index;
      // A drag that selects text is not a choice.
      row.onclick = () => getSelection().isCollapsed && this.choose(index);
      rows.push(row);
    }
    this.sheet.replaceChildren(...rows);
  }

  reveal(index) {
    const above = index * Rows.HEIGHT - this.view.scrollTop;
    const inView = above >= 0 && above + Rows.HEIGHT <= this.view.clientHeight;
    if (index >= 0 && !inView) this.view.scrollTop = index * Rows.HEIGHT - this.view.clientHeight / 3;
    this.draw();
  }
}
