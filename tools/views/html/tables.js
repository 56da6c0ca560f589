// SPDX-License-Identifier: GPL-2.0
// Making elements, and the tables. Strings only ever become text nodes and attribute values.

const codeByIndex = new Map(data.code.map(code => [code.index, code]));
const FIRST_ROWS = 40;
const MORE_ROWS = 200;

function fill(node, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === 'function')
			node.addEventListener(name, value);
		else if (value !== null && value !== undefined)
			node.setAttribute(name, value);
	}
	for (const child of children.flat())
		if (child)
			node.append(child);
	return node;
}

function html(tag, attributes = {}, ...children) {
	return fill(document.createElement(tag), attributes, children);
}

function count(number) {
	return number.toLocaleString('en');
}

function percent(share) {
	return `${(100 * share).toFixed(share < 0.1 ? 2 : 1)}%`;
}

function typeColour(type) {
	return `var(--${type}, var(--dim))`;
}

function colourKey(items) {
	return html('div', { class: 'key' }, items.map(([type, text]) =>
		html('span', {}, html('i', { style: `background: ${typeColour(type)}` }), text)));
}

// It keeps its text in state.search, and that in lower case in state.wanted.
function searchBox(label, state, changed) {
	function input({ target }) {
		Object.assign(state, { search: target.value, wanted: target.value.toLowerCase() });
		changed();
	}

	state.wanted ??= '';
	return html('input', { type: 'search', placeholder: `${label} (/)`, 'aria-label': label, value: state.search, input });
}

// For a function whose code is left out, it leads to the reason.
function codeLink(one, text, address) {
	return html('a', { href: `#code/${one.index}${address ? `/${address}` : ''}`, class: codeByIndex.has(one.index) ? null : 'absent' }, text);
}

function drawCell(column, [text, value, address]) {
	const whole = wholeText(text);
	const cell = html('td', { class: column.number ? 'number' : mentioned(text) && 'name', title: whole.length > 18 ? whole : null },
		mentioned(text) ? codeLink(mentioned(text), briefText(text), address) : text);

	if (column.share && value !== null) {
		cell.classList.add('share');
		cell.style.setProperty('--share', `${100 * value}%`);
	}
	return cell;
}

// A bound has a text but no value.
function sortValue([text, value]) {
	return value ?? (text.startsWith('>=') ? Number(text.slice(2)) : -1e300);
}

// In a narrow window the names come first, or they would all be out of view.
function fitted(table) {
	const isName = i => table.rows.some(row => row[i].length > 2);
	const order = [...table.columns.keys()].sort((i, j) => isName(j) - isName(i));

	if (!matchMedia('(max-width: 800px)').matches)
		return table;
	return { ...table, columns: order.map(i => table.columns[i]), rows: table.rows.map(row => order.map(i => row[i])) };
}

// Return an element with a method update(). @view is how the user has left the table. A brief table has no more rows, and no legend.
function drawTable(table, state, view, brief) {
	const marked = table.thin.includes(1), body = html('tbody'), tally = html('small');
	const more = html('button', { class: 'button', click: () => { view.limit += MORE_ROWS; update(); } }, 'Show more');
	const order = table.rows.map((row, i) => i);

	function update() {
		const { wanted } = state, { limit } = view;
		const found = wanted ? order.filter(i => table.rows[i].some(([text]) => textMatches(text, wanted))) : order;

		body.replaceChildren(...found.slice(0, limit).map(i => html('tr', { class: table.thin[i] ? 'thin' : null },
			marked && html('td', { class: 'mark' }, table.thin[i] && '?'),
			table.rows[i].map((cell, column) => drawCell(table.columns[column], cell)))));
		more.hidden = brief || found.length <= limit;
		tally.textContent = wanted ? ` ${count(found.length)} of the first ${count(order.length)} match` :
			` ${count(body.rows.length)} of ${count(table.total)}`;
	}

	function sort() {
		const { sign } = view, column = table.columns.indexOf(view.column);

		if (column < 0)
			return;
		heads.forEach(head => head.removeAttribute('aria-sort'));
		heads[column].setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
		order.sort((i, j) => {
			const a = table.rows[i][column], b = table.rows[j][column];

			return sign * (view.column.number ? sortValue(a) - sortValue(b) : briefText(a[0]).localeCompare(briefText(b[0]))) || i - j;
		});
	}

	function sortBy(column) {
		view.sign = view.column === column ? -view.sign : column.number ? -1 : 1;
		view.column = column;
		sort();
		update();
	}

	const heads = table.columns.map(column => html('th', { scope: 'col', class: column.number ? 'number' : null, title: column.meaning },
		html('button', { click: () => sortBy(column) }, column.title.replace('+-', '\u00b1'))));
	const legend = table.columns.filter(column => column.meaning).map(column => [column.title.replace('+-', '\u00b1'), column.meaning]);
	const section = html('section', {}, html('h2', {}, table.title, tally));

	if (marked)
		legend.push(['?', data.thin]);
	if (!order.length)
		return Object.assign(fill(section, {}, [html('p', {}, table.empty)]), { update() {} });
	sort();
	update();
	fill(section, {}, [
		html('div', { class: 'scroll' }, html('table', {},
			html('thead', {}, html('tr', {}, marked && html('td', { class: 'mark' }), heads)), body)),
		more,
		!brief && html('ul', { class: 'legend' }, legend.map(([title, text]) => html('li', {}, html('b', {}, title), `: ${text}`))),
	]);
	return Object.assign(section, { update });
}

function drawTables(tab, state) {
	state.views ??= tab.tables.map(() => ({ limit: FIRST_ROWS / Math.min(tab.tables.length, 2) }));
	const sections = tab.tables.map((table, i) => drawTable(fitted(table), state, state.views[i], false));

	return [searchBox('Search', state, () => sections.forEach(section => section.update())), ...sections];
}
