// SPDX-License-Identifier: GPL-2.0
// Making elements, and the tables. Strings only ever become text nodes and attribute values.

const data = JSON.parse(document.getElementById('data').textContent);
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

function searchBox(label, changed) {
	return html('input', { type: 'search', placeholder: `${label} (/)`, 'aria-label': label,
		input: event => changed(event.target.value.toLowerCase()) });
}

function drawCell(column, [text, value, index, address]) {
	const linked = codeByIndex.has(index);
	const cell = html('td', { class: column.number ? 'number' : null, title: text.length > 18 ? text : null },
		linked ? html('a', { href: `#code/${index}/${address}` }, text) : text);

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

// Return an element with a method search(). A brief table has no more rows to show, and no legend.
function drawTable(table, limit, brief) {
	const marked = table.thin.includes(1), body = html('tbody'), tally = html('small');
	const more = html('button', { class: 'button', click: () => { limit += MORE_ROWS; update(); } }, 'Show more');
	const order = table.rows.map((row, i) => i);
	let wanted = '';

	function update() {
		const found = order.filter(i => table.rows[i].some(([text]) => text.toLowerCase().includes(wanted)));

		body.replaceChildren(...found.slice(0, limit).map(i => html('tr', { class: table.thin[i] ? 'thin' : null },
			marked && html('td', { class: 'mark' }, table.thin[i] && '?'),
			table.rows[i].map((cell, column) => drawCell(table.columns[column], cell)))));
		more.hidden = brief || found.length <= limit;
		tally.textContent = wanted ? ` ${count(found.length)} of the first ${count(order.length)} match` :
			` ${count(body.rows.length)} of ${count(table.total)}`;
	}

	function sort(column) {
		const { number } = table.columns[column], was = heads[column].getAttribute('aria-sort');
		const sign = (was ? was === 'ascending' : number) ? -1 : 1;

		heads.forEach(head => head.removeAttribute('aria-sort'));
		heads[column].setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
		order.sort((i, j) => {
			const a = table.rows[i][column], b = table.rows[j][column];

			return sign * (number ? sortValue(a) - sortValue(b) : a[0].localeCompare(b[0])) || i - j;
		});
		update();
	}

	const heads = table.columns.map((column, i) => html('th', { scope: 'col', class: column.number ? 'number' : null, title: column.meaning },
		html('button', { click: () => sort(i) }, column.title.replace('+-', '\u00b1'))));
	const legend = table.columns.filter(column => column.meaning).map(column => [column.title.replace('+-', '\u00b1'), column.meaning]);
	const section = html('section', {}, html('h2', {}, table.title, tally));

	if (marked)
		legend.push(['?', data.thin]);
	if (!order.length)
		return Object.assign(fill(section, {}, [html('p', {}, table.empty)]), { search() {} });
	update();
	fill(section, {}, [
		html('div', { class: 'scroll' }, html('table', {},
			html('thead', {}, html('tr', {}, marked && html('td', { class: 'mark' }), heads)), body)),
		more,
		!brief && html('ul', { class: 'legend' }, legend.map(([title, text]) => html('li', {}, html('b', {}, title), `: ${text}`))),
	]);
	return Object.assign(section, { search(text) { wanted = text; update(); } });
}

function drawTables(tab) {
	const sections = tab.tables.map(table => drawTable(fitted(table), FIRST_ROWS / Math.min(tab.tables.length, 2), false));

	return [searchBox('Search', text => sections.forEach(section => section.search(text))), ...sections];
}
