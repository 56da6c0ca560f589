// SPDX-License-Identifier: GPL-2.0
// Functions' names. A label has only those template arguments and parameters that tell a function from the others.

const data = JSON.parse(document.getElementById('data').textContent);
const ELLIPSIS = '\u2026';
const SHORT_NAME = 40;
const LONGEST_LABEL = 200;
const DEEPEST_ARGUMENT = 20;

// An operator's name and an arrow have no brackets in them, and nor has the comparison in (1)<(2).
const TOKEN = /operator(?:\(\)|<=>|<<=?|>>=?|[<>]=?|->\*?|,) ?|->|\)<<?=?|[<>(),]/g;

// Split a name into its lists of arguments and the text around them. Rust's <T as U> and Go's (*T) are text.
function splitName(name) {
	const around = [''], lists = [], open = [];
	let from = 0, listDepth = 0;

	for (const { 0: match, index } of name.matchAll(TOKEN)) {
		const token = match[0];

		if (token === '<' || token === '(') {
			open.push(token);
			if (!listDepth && /(\w|[>\]]|\(\)|operator\W+|::(?=<))[<(]$/.test(name.slice(Math.max(index - 12, 0), index + 1))) {
				listDepth = open.length;
				around[around.length - 1] = name.slice(from, index + 1);
				lists.push([]);
				from = index + 1;
			}
		} else if (token === ',' || token === ')' || (token === '>' && open.at(-1) !== '(')) {
			if (listDepth && open.length === listDepth) {
				lists.at(-1).push(name.slice(from, index).trim());
				from = token === ',' ? index + 1 : index;
				listDepth = token === ',' ? listDepth : 0;
				if (!listDepth)
					around.push('');
			}
			if (token !== ',' && open.pop() !== (token === '>' ? '<' : '('))
				return { name, around: [name], lists: [], outline: name };
		}
	}
	if (open.length)
		return { name, around: [name], lists: [], outline: name };
	around[around.length - 1] = name.slice(from);
	return { name, around, lists, outline: around.join(ELLIPSIS) };
}

function groupBy(items, keyOf) {
	const groups = new Map();

	for (const item of items) {
		const key = keyOf(item);

		(groups.get(key) ?? groups.set(key, []).get(key)).push(item);
	}
	return [...groups.values()];
}

// Give each of the split names, which all have one outline, the arguments that it is to show.
function revealDifferences(alike, depth) {
	let unresolved = [alike];

	alike.forEach(split => { split.shown = split.lists.map(list => list.map(text => text && ELLIPSIS)); });
	alike[0].lists.forEach((_, list) => {
		const length = alike.reduce((most, split) => Math.max(most, split.lists[list].length), 0);

		for (let i = 0; i < length; i++) {
			const argument = split => split.lists[list][i] ?? '';

			unresolved = unresolved.flatMap(group => {
				const parts = groupBy(group, argument);

				if (parts.length > 1) {
					const labels = labelsOf(parts.map(([split]) => argument(split)), depth + 1);

					for (const split of group.filter(argument))
						split.shown[list][i] = labels.get(argument(split));
				}
				return parts.filter(part => part.length > 1);
			});
		}
	});
}

// Map each of some distinct names to its label.
function labelsOf(names, depth = 0) {
	const splits = names.map(splitName);

	if (depth > DEEPEST_ARGUMENT)
		return new Map(names.map(name => [name, name]));
	groupBy(splits, split => split.outline).forEach(alike => revealDifferences(alike, depth));
	return new Map(splits.map(({ name, around, shown }) => [name, name.length <= SHORT_NAME / (depth + 1) ? name :
		around.map((text, i) => text + (shown[i]?.join(', ').replace(/\u2026(, \u2026)+$/, ELLIPSIS) ?? '')).join('')]));
}

// The end of a name has the method, so a cut keeps that.
function shortenName(name, length) {
	return name.length > length ? `${name.slice(0, length / 3)}${ELLIPSIS}${name.slice(1 - 2 * length / 3)}` : name;
}

function labelFunctions() {
	const all = data.functions.map(([name, signature, binary], index) => ({ index, name, whole: signature ?? name, binary }));

	for (const namesakes of groupBy(all, ({ name }) => name)) {
		const overloaded = namesakes.some(({ whole }) => whole !== namesakes[0].whole);

		// What stands before the name is the type that it returns.
		namesakes.forEach(one => { one.distinct = overloaded ? one.whole.slice(Math.max(one.whole.indexOf(one.name), 0)) : one.name; });
	}
	const labels = labelsOf([...new Set(all.map(({ distinct }) => distinct))]);

	return all.map(one => ({ ...one, label: shortenName(labels.get(one.distinct), LONGEST_LABEL) }));
}

const functions = labelFunctions();

// A text is a string, or what stands before a function's name, the function's index and what stands after it.
function mentioned(text) {
	return Array.isArray(text) ? functions[text[1]] : undefined;
}

function briefText(text) {
	return mentioned(text) ? text[0] + mentioned(text).label + text[2] : text;
}

function wholeText(text) {
	return mentioned(text) ? text[0] + mentioned(text).whole + text[2] : text;
}

// @wanted is in lower case. It may be typed from the label, or be pasted from another view.
function textMatches(text, wanted) {
	return [briefText(text), wholeText(text), mentioned(text) ? text[0] + mentioned(text).name + text[2] : '']
		.some(form => form.toLowerCase().includes(wanted));
}
