// SPDX-License-Identifier: GPL-2.0
// The frame of the page and its summary. The address after # says what is shown.

const BRIEF_ROWS = 5;

function capital(text) {
	return text[0].toUpperCase() + text.slice(1);
}

function drawFacts(recording) {
	const facts = [['Recording', recording.name], ['Event', recording.event], ['Samples', count(recording.samples)],
		['Branch entries', count(recording.entries)], ['Entries in a stack', count(recording.depth ?? 0)]];

	return html('dl', { class: 'facts' }, facts.map(([name, value]) => html('div', {}, html('dt', {}, name), html('dd', {}, value))));
}

function drawMix(table) {
	const types = table.rows.map(([[text, share], , [type]]) => ({ text, share, type }));

	return html('section', {}, html('h2', {}, table.title),
		html('div', { class: 'mix' }, types.map(({ share, type }) => html('span', { style: `flex: ${share}; background: ${typeColour(type)}` }))),
		colourKey(types.map(({ text, type }) => [type, `${type} ${text}`])));
}

function drawSummary() {
	const brief = tab => (tab.name !== 'branches' ? drawTable(fitted(tab.tables.at(tab.name === 'bias' ? -1 : 0)), BRIEF_ROWS, true) :
		tab.tables.length > 1 && drawMix(tab.tables[0]));

	return [...data.recordings.map(drawFacts), ...data.tabs.map(brief),
		html('p', { class: 'legend' }, `Each tab says what its columns mean. A row with ? ${data.thin}. Written by brtype ${data.version}.`)];
}

function drawCaveats(open) {
	return data.caveats.length && html('details', { class: 'caveats', open: open ? '' : null },
		html('summary', {}, `Limits of these figures (${data.caveats.length})`),
		html('ul', {}, data.caveats.map(text => html('li', {}, `${capital(text)}.`))));
}

const screens = new Map([['summary', drawSummary], ...data.tabs.map(tab => [tab.name, () => drawTables(tab)])]);

if (data.flame.length)
	screens.set('flame', drawFlame);
if (data.code.length)
	screens.set('code', drawCode);

const tabLinks = new Map([...screens.keys()].map((name, i) => [name, html('a', { href: `#${name}`, title: `Key ${i + 1}` }, capital(name))]));
const main = html('main', { tabindex: -1 });
const darkSystem = matchMedia('(prefers-color-scheme: dark)');
const themeButton = html('button', { class: 'button', click: () => setTheme(!document.documentElement.classList.contains('dark')) });

function setTheme(dark) {
	document.documentElement.classList.toggle('dark', dark);
	themeButton.textContent = dark ? 'Light' : 'Dark';
}

function show() {
	const [asked, ...rest] = location.hash.slice(1).split('/');
	const name = screens.has(asked) ? asked : data.first ?? 'summary';
	const focused = main.contains(document.activeElement) && document.activeElement;
	const parts = [drawCaveats(name === 'summary'), ...screens.get(name)(...rest)].filter(Boolean);

	tabLinks.forEach((link, other) => (other === name ? link.setAttribute('aria-current', 'page') : link.removeAttribute('aria-current')));
	main.replaceChildren(...parts);
	parts.forEach(part => part.settle?.());
	// What had the focus is gone, and the keyboard must not start again from the top.
	if (focused)
		(document.getElementById(focused.id) ?? main).focus({ preventScroll: true });
	scrollTo(0, 0);
}

function shortcut(event) {
	const name = [...screens.keys()][event.key - 1], box = main.querySelector('input');

	if (event.target.matches('input, select') || event.ctrlKey || event.metaKey || event.altKey)
		return;
	if (name) {
		location.hash = name;
	} else if (event.key === '/' && box) {
		event.preventDefault();
		box.focus();
	}
}

document.title = `brtype: ${data.title}`;
document.body.append(html('header', {}, html('h1', {}, document.title), html('nav', {}, [...tabLinks.values()]), themeButton), main);
setTheme(darkSystem.matches);
darkSystem.addEventListener('change', event => setTheme(event.matches));
addEventListener('hashchange', show);
addEventListener('keydown', shortcut);
show();
