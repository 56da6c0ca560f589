// SPDX-License-Identifier: GPL-2.0
// A function's control-flow graph, beside its source and instructions.

const [LINE_INSN, LINE_SOURCE, LINE_TARGET, LINE_FOLD] = [0, 1, 2, 3];
const CHARACTER_WIDTH = 7.25;
const MARGIN = 10;
const CHUNK_LINES = 100;
const ARROW = 9;
const LINK_NAMES = { FALL: 'falls through', COND: 'COND taken', CALL: 'over a CALL', IND_CALL: 'over an IND_CALL' };

function svg(tag, attributes = {}, ...children) {
	return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function heat(share) {
	return `rgb(var(--heat) / ${(0.6 * Math.sqrt(share)).toFixed(2)})`;
}

function shorten(text, length) {
	return text.length > length ? `${text.slice(0, length - 1)}\u2026` : text;
}

// Each instruction, with the source line that it belongs to and the element that shows it
function drawListing(code, choose) {
	// A jump within the function needs no name.
	const shown = text => (mentioned(text)?.index === code.index && text[2].startsWith('+') ? text[0] + text[2] : briefText(text));
	const titled = text => ({ title: mentioned(text) && wholeText(text) });
	const pane = html('div', { class: 'pane listing', tabindex: 0, role: 'region', 'aria-label': 'Source and instructions' });
	const instructions = [];
	let source = '', nr = 0;

	// The browser lays out only the chunks that are in view.
	function add(element) {
		if (nr++ % CHUNK_LINES === 0)
			pane.append(html('div', { class: 'chunk' }));
		pane.lastChild.append(element);
		pane.lastChild.style.setProperty('--lines', (nr - 1) % CHUNK_LINES + 1);
	}

	if (!code.lines)
		return { pane: html('div', { class: 'pane' }, html('p', {}, code.noLines)), instructions };
	pane.append(html('div', { class: 'head' }, html('span', { class: 'percent' }, 'Time'),
		html('span', { class: 'runs' }, code.counted && 'Runs'), 'Source and instructions'));
	for (const [kind, text, address, share, runs, startsBlock, note] of code.lines) {
		if (kind === LINE_FOLD) {
			add(html('div', { class: 'aside fold' }, `\u2026 ${count(text)} colder instructions`));
		} else if (kind !== LINE_INSN) {
			source = kind === LINE_SOURCE ? text : source;
			add(html('div', { class: kind === LINE_SOURCE ? 'aside source' : 'aside' },
				html('span', titled(text), kind === LINE_TARGET && '    ', shown(text))));
		} else {
			const element = html('div', { class: `${code.counted && !runs ? 'cold' : ''} ${startsBlock ? 'start' : ''}`, click: () => choose(BigInt(address), pane) },
				html('span', { class: 'percent', style: share ? `background: ${heat(share / 100)}` : null }, share ? `${share.toFixed(2)}%` : ' '),
				html('span', { class: 'runs' }, code.counted && startsBlock && count(runs)),
				html('span', titled(text), `  ${address.slice(2)}: ${shown(text)}`),
				note && html('span', { class: 'note', style: `color: ${typeColour(note.match(/\w+/)[0])}` }, note));

			instructions.push({ address: BigInt(address), text, source, element });
			add(element);
		}
	}
	return { pane, instructions };
}

// The line stops short of its end, where the arrow's head takes over.
function drawLink(link, graph, most) {
	const points = link.points.slice(), colour = typeColour(link.type), n = points.length;
	const width = 1 + 5 * Math.sqrt(link.count / most), share = link.count / graph.nodes[link.from].runs;
	const [x, y] = points.slice(-2), angle = Math.atan2(y - points[n - 3], x - points[n - 4]);
	const size = ARROW + width / 2;

	points[n - 2] -= 0.7 * size * Math.cos(angle);
	points[n - 1] -= 0.7 * size * Math.sin(angle);
	return svg('g', { class: 'link' },
		svg('title', {}, `${LINK_NAMES[link.type] ?? link.type}: ${count(link.count)} times, ${percent(share)} of the block's runs`),
		svg('path', { d: `M${points.slice(0, 2)} C${points.slice(2)}`, style: `stroke: ${colour}`, 'stroke-width': width,
			'stroke-dasharray': link.type.includes('CALL') ? '5 2' : null }),
		svg('polygon', { points: `0,0 ${-size},${size / 2} ${-size},${-size / 2}`, style: `fill: ${colour}`,
			transform: `translate(${x} ${y}) rotate(${angle * 180 / Math.PI})` }),
		link.label && svg('text', { x: link.label[0] + 6, y: link.label[1] + 4, 'text-anchor': 'middle' }, percent(share)));
}

function drawNode(node, code, instructions, choose) {
	const branch = BigInt(node.last), last = instructions.find(({ address }) => address === branch);
	const offset = `+0x${(BigInt(node.start) - BigInt(code.start)).toString(16)}`;
	const callee = node.type?.includes('CALL') && mentioned(last?.text)?.label;
	const [width, height] = code.graph.nodeSize, characters = Math.floor((width - 10) / CHARACTER_WIDTH), type = node.type ?? '';
	const source = last?.source.replace(/^[^ ]*:(\d+) +(?=.)/, '$1 ') ?? '';
	const time = code.samples ? node.samples / code.samples : 0;
	const label = `${offset}: ${count(node.runs)} runs, ${percent(time)} of the function's samples`;

	return svg('g', { class: 'node', tabindex: -1, role: 'button', 'aria-label': label, click: choose, focus: choose,
		transform: `translate(${node.at[0] - width / 2} ${node.at[1] - height / 2})` },
		svg('title', {}, `${label}\n${last?.source ?? ''}`),
		svg('rect', { width, height, rx: 4, style: `fill: ${time ? heat(time) : 'var(--panel)'}` }),
		svg('text', { x: 5, y: 14, 'font-weight': 600 }, offset),
		svg('text', { x: width - 5, y: 14, 'text-anchor': 'end' }, `${count(node.runs)} runs`),
		svg('text', { x: 5, y: 28 }, shorten(source, characters)),
		svg('text', { x: 5, y: height - 5 }, `${type} ${shortenName(callee || '', characters - type.length - 1)}`));
}

function centre(pane, element) {
	const outer = pane.getBoundingClientRect(), inner = element.getBoundingClientRect();

	pane.scrollBy(inner.left - outer.left - (pane.clientWidth - inner.width) / 2, inner.top - outer.top - (pane.clientHeight - inner.height) / 2);
}

function reveal(pane, element) {
	const outer = pane.getBoundingClientRect(), inner = element.getBoundingClientRect();
	const isOutside = inner.top < outer.top + 20 || inner.bottom > outer.bottom - 40;

	if (!(element instanceof SVGElement))
		pane.scrollTop += isOutside ? inner.top - outer.top - outer.height / 3 : 0;
	else if (isOutside || inner.left < outer.left || inner.right > outer.right)
		centre(pane, element);
}

// A choice takes the place of the last one in the history, as each press of an arrow key makes one.
function drawChooser(code) {
	const select = html('select', { id: 'function', 'aria-label': 'Function', change: () => location.replace(`#code/${select.value}`) },
		!code && html('option', { disabled: '', selected: '' }, 'Choose a function'),
		data.code.map(other => html('option', { value: other.index, selected: other === code ? '' : null },
			`${percent(other.share)}  ${shortenName(functions[other.index].label, 90)}  (${shorten(functions[other.index].binary, 30)})`)));

	return data.code.length && select;
}

function drawHeading(one) {
	return html('h2', { class: 'function', tabindex: 0 }, one.whole, html('small', {}, ` in ${one.binary}`));
}

function drawAbsence(one, index) {
	const reason = one ? `The page has no code for this function. ${data.codeChoice} To see it, give its name to brtype annotate, or to -S when you write the page.` :
		index ? `This page has no function with the number ${index}. The link may be for another page.` : `The page has no code. ${data.codeChoice}`;

	return [html('div', { class: 'tools' }, drawChooser()), one && drawHeading(one), html('p', { class: 'absence' }, reason)];
}

function drawCode(state, index, address) {
	const one = !index ? functions[data.code[0]?.index] : /^\d+$/.test(index) ? functions[index] : undefined;

	return codeByIndex.has(one?.index) ? drawFunction(state, codeByIndex.get(one.index), address) : drawAbsence(one, index);
}

function drawFunction(state, code, address) {
	const { graph } = code;
	const { pane: listing, instructions } = drawListing(code, choose);
	const pane = html('div', { class: 'pane', role: 'group', 'aria-label': 'Control-flow graph', keydown: step });
	const nodes = graph?.nodes.map(node => drawNode(node, code, instructions, () => choose(BigInt(node.start), pane))) ?? [];
	let picture, current = 0;

	// Mark the block that holds an address, and bring it into the panes that the user did not point at.
	function choose(at, origin) {
		const found = graph?.nodes.findIndex(node => BigInt(node.start) <= at && at <= BigInt(node.last)) ?? -1;
		const [first, last] = found < 0 ? [at, at] : [graph.nodes[found].start, graph.nodes[found].last].map(BigInt);
		const line = instructions.find(({ address }) => address >= at);

		state.chosen = at;
		current = found < 0 ? current : found;
		nodes.forEach((node, i) => {
			node.classList.toggle('chosen', i === found);
			node.setAttribute('tabindex', i === current ? 0 : -1);
		});
		instructions.forEach(({ address, element }) => element.classList.toggle('chosen', first <= address && address <= last));
		if (line && origin !== listing)
			reveal(listing, line.element);
		if (found >= 0 && origin !== pane)
			reveal(pane, nodes[found]);
	}

	// Down and Up follow the hottest way out and in; Right and Left go by address.
	function step(event) {
		const next = {
			ArrowDown: () => graph.links.find(link => link.from === current && link.to !== current)?.to,
			ArrowUp: () => graph.links.find(link => link.to === current && link.from !== current)?.from,
			ArrowRight: () => current + 1,
			ArrowLeft: () => current - 1,
		}[event.key];

		if (next && graph && !event.altKey) {
			event.preventDefault();
			nodes[next()]?.focus();
		}
	}

	function zoom(factor) {
		const scale = Math.min(Math.max((state.scale ?? 1) * factor, 0.1), 3);

		state.scale = scale;
		fill(picture, { width: scale * (graph.size[0] + 2 * MARGIN), height: scale * (graph.size[1] + 2 * MARGIN) }, []);
		centre(pane, nodes[current]);
	}

	function settle() {
		const hottest = graph?.nodes.reduce((a, b) => ((b.samples - a.samples || b.runs - a.runs) > 0 ? b : a));

		choose(state.chosen ?? BigInt(/^0x[0-9a-f]+$/.test(address) && address !== code.start ? address : hottest?.start ?? code.start));
		if (graph)
			zoom(1);
	}

	if (graph) {
		picture = svg('svg', { viewBox: `${-MARGIN} ${-MARGIN} ${graph.size[0] + 2 * MARGIN} ${graph.size[1] + 2 * MARGIN}` },
			graph.links.filter(link => link.points.length >= 8).map(link => drawLink(link, graph, graph.links[0].count)), nodes);
		pane.append(picture);
	} else {
		pane.append(html('p', {}, code.noGraph ?? 'The stacks show no block of this function.'));
	}

	const cut = graph && (graph.blocks > nodes.length || graph.arcs > graph.links.length);

	return [
		html('div', { class: 'tools' }, drawChooser(code),
			graph && [['Zoom out', 0.75], ['Zoom in', 1 / 0.75]].map(([name, factor]) => html('button', { class: 'button', click: () => zoom(factor) }, name)),
			graph && colourKey([...new Set(graph.links.map(link => link.type))].sort().map(type => [type, LINK_NAMES[type] ?? type]))),
		drawHeading(functions[code.index]),
		Object.assign(html('div', { class: 'code' }, pane, listing), { settle }),
		html('p', { class: 'legend' },
			cut && `The graph has the hottest ${nodes.length} of ${count(graph.blocks)} blocks that ran, and the ${graph.links.length} hottest ways between them. `,
			`Time and red are shares of the function's ${count(code.samples)} samples. Runs and widths count passes in the stacks; grey code has none. `,
			'In the graph, Up and Down follow the hottest way, and Left and Right go by address.'),
	];
}
