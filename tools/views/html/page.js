// SPDX-License-Identifier: GPL-2.0
// The frame of the page and its summary. The address after # says what is shown.

const BRIEF_ROWS = 5;
const THEME_KEY = 'brtype-dark';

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

function drawSummary(state) {
	state.views ??= data.tabs.map(() => ({ limit: BRIEF_ROWS }));
	const brief = (tab, i) => (tab.name !== 'branches' ? drawTable(fitted(tab.tables.at(tab.name === 'bias' ? -1 : 0)), state, state.views[i], true) :
		tab.tables.length > 1 && drawMix(tab.tables[0]));

	return [...data.recordings.map(drawFacts), ...data.tabs.map(brief),
		html('p', { class: 'legend' }, `Each tab says what its columns mean. A row with ? ${data.thin}. Written by brtype ${data.version}.`)];
}

function drawCaveats(open) {
	return data.caveats.length && html('details', { class: 'caveats', open: open ? '' : null },
		html('summary', {}, `Limits of these figures (${data.caveats.length})`),
		html('ul', {}, data.caveats.map(text => html('li', {}, `${capital(text)}.`))));
}

const screens = new Map([['summary', drawSummary], ...data.tabs.map(tab => [tab.name, state => drawTables(tab, state)])]);

if (data.flame.length)
	screens.set('flame', drawFlame);
if (functions.length)
	screens.set('code', drawCode);

const tabLinks = new Map([...screens.keys()].map((name, i) => [name, html('a', { href: `#${name}`, title: `Key ${i + 1}` }, capital(name))]));
const main = html('main', { tabindex: -1 });
const darkSystem = matchMedia('(prefers-color-scheme: dark)');
const themeButton = html('button', { class: 'button', click: switchTheme });

// What the user has done on each screen, by the number that its entry in the history holds
const states = new Map();
let shown = {};

function setTheme(dark) {
	document.documentElement.classList.toggle('dark', dark);
	themeButton.textContent = dark ? 'Light' : 'Dark';
}

// A browser may refuse the page its storage. The choice then lasts until a reload.
function withStorage(use) {
	try {
		return use(localStorage);
	} catch {
		return null;
	}
}

function switchTheme() {
	const dark = !document.documentElement.classList.contains('dark');

	withStorage(storage => (dark === darkSystem.matches ? storage.removeItem(THEME_KEY) : storage.setItem(THEME_KEY, dark)));
	setTheme(dark);
}

function restoreTheme() {
	setTheme((withStorage(storage => storage.getItem(THEME_KEY)) ?? `${darkSystem.matches}`) === 'true');
}

function currentState() {
	if (!states.has(history.state)) {
		history.replaceState(Math.random(), '');
		states.set(history.state, {});
	}
	return states.get(history.state);
}

function scrollers() {
	return [document.scrollingElement, ...main.querySelectorAll('.pane, .scroll')];
}

function controls() {
	return [...main.querySelectorAll('a, button, input, select, [tabindex]')];
}

function show() {
	const [asked, ...rest] = location.hash.slice(1).split('/');
	const name = screens.has(asked) ? asked : data.first ?? 'summary';
	const focused = main.contains(document.activeElement) && document.activeElement;

	shown.scroll = scrollers().map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]);
	shown.focus = controls().indexOf(document.activeElement);
	shown.caveatsOpen = main.querySelector('.caveats')?.open;
	shown = currentState();
	const parts = [data.verdict && html('p', { class: 'verdict' }, data.verdict),
		drawCaveats(shown.caveatsOpen ?? name === 'summary'), ...screens.get(name)(shown, ...rest)].filter(Boolean);

	tabLinks.forEach((link, other) => (other === name ? link.setAttribute('aria-current', 'page') : link.removeAttribute('aria-current')));
	main.replaceChildren(...parts);
	parts.forEach(part => part.settle?.());
	// What had the focus is gone, and the keyboard must not start again from the top.
	if (focused || shown.focus >= 0)
		(controls()[shown.focus] ?? document.getElementById(focused.id) ?? main).focus({ preventScroll: true });
	(shown.scroll ?? [[0, 0]]).forEach((at, i) => scrollers()[i]?.scrollTo(...at));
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
restoreTheme();
darkSystem.addEventListener('change', restoreTheme);
history.scrollRestoration = 'manual';
addEventListener('hashchange', show);
addEventListener('keydown', shortcut);
show();
