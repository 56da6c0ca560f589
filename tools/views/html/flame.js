// SPDX-License-Identifier: GPL-2.0
// The flame graph, with callers above their callees.

const FRAME_HEIGHT = 20;
const MIN_FRAME_WIDTH = 0.001;

function buildFlameTree() {
	const frames = [{ text: 'all', binary: '', share: 1, depth: 0, children: [] }];

	for (const [caller, text, binary, share, samples] of data.flame) {
		const parent = frames[caller];

		frames.push({ text, binary, share, samples, parent, depth: parent.depth + 1, children: [] });
		parent.children.push(frames.at(-1));
	}
	frames.forEach(frame => frame.children.sort((a, b) => b.share - a.share));
	return frames[0];
}

const flameRoot = buildFlameTree();

function hue(text) {
	return [...text].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 997, 7) % 50;
}

function drawFlame(state) {
	const root = flameRoot, area = html('div', { class: 'flame', role: 'group', 'aria-label': 'Flame graph' });
	const status = html('p', { class: 'status', 'aria-live': 'polite' });
	const buttons = new Map();
	let widest = state.widest ?? root;

	const matches = frame => state.wanted && frame !== root && textMatches(frame.text, state.wanted);
	const matched = frame => (matches(frame) ? frame.share : frame.children.reduce((sum, child) => sum + matched(child), 0));
	const describe = frame => (frame === root ? 'All samples' :
		`${wholeText(frame.text)} (${frame.binary}): ${percent(frame.share)} of all, in ${count(frame.samples)} samples`);

	function tell(frame) {
		status.replaceChildren(mentioned(frame.text) ? codeLink(mentioned(frame.text), 'Show its code') : '', ' ', describe(frame));
	}

	function tellMatches() {
		status.textContent = state.wanted ? `${percent(matched(root))} of all samples are in or under a match` : describe(root);
	}

	// Tab stops at one frame only, so that the next Tab reaches its link.
	function visit(frame) {
		area.querySelector('[tabindex="0"]').tabIndex = -1;
		buttons.get(frame).tabIndex = 0;
		state.visited = frame;
		tell(frame);
	}

	function step(frame, event) {
		const siblings = frame.parent?.children ?? [], at = siblings.indexOf(frame);
		const ways = { ArrowUp: frame.parent, ArrowDown: frame.children[0], ArrowLeft: siblings[at - 1], ArrowRight: siblings[at + 1] };

		if (event.key === 'Escape')
			zoom(root);
		if (event.key in ways && !event.altKey) {
			event.preventDefault();
			buttons.get(ways[event.key])?.focus();
		}
	}

	// A name with a scope loses its start and not its method, as it would in text from right to left.
	function place(frame, left, width) {
		buttons.set(frame, html('button', { class: matches(frame) ? 'frame found' : 'frame', dir: briefText(frame.text).includes('::') ? 'rtl' : null,
			title: describe(frame), tabindex: frame === widest ? 0 : -1,
			style: `left: ${100 * left}%; width: ${100 * width}%; top: ${frame.depth * FRAME_HEIGHT}px; --hue: ${hue(briefText(frame.text))}`,
			click: () => zoom(frame), focus: () => visit(frame), keydown: event => step(frame, event) }, html('bdi', { dir: 'ltr' }, briefText(frame.text))));
	}

	function placeAll(frame, left) {
		place(frame, left, frame.share / widest.share);
		for (const child of frame.children.filter(({ share }) => share / widest.share >= MIN_FRAME_WIDTH)) {
			placeAll(child, left);
			left += child.share / widest.share;
		}
	}

	function update() {
		buttons.clear();
		for (let frame = widest.parent; frame; frame = frame.parent)
			place(frame, 0, 1);
		placeAll(widest, 0);
		area.replaceChildren(...buttons.values());
		area.style.height = `${(Math.max(...[...buttons.keys()].map(frame => frame.depth)) + 1) * FRAME_HEIGHT}px`;
	}

	function zoom(frame) {
		widest = state.widest = frame;
		update();
		buttons.get(frame).focus();
	}

	update();
	if (buttons.has(state.visited))
		visit(state.visited);
	else
		tellMatches();
	return [
		searchBox('Highlight', state, () => {
			state.visited = null;
			update();
			tellMatches();
		}),
		area,
		status,
		html('p', { class: 'legend' }, 'A width is a share of the samples, with callees. Click or press Enter to zoom, use the arrow keys to move, Tab to reach a frame\'s code, and Esc to see all.'),
	];
}
