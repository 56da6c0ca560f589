// SPDX-License-Identifier: GPL-2.0
// Work for a JIT: objects, doubles, maps, closures, strings and garbage.
let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const distance = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);

function tour(count) {
	const left = Array.from({ length: count }, (_, i) => ({
		name: `town ${i.toString(36)}`, x: random() * 100, y: random() * 100,
	}));
	const route = [left.pop()];
	while (left.length) {
		const here = route[route.length - 1];
		left.sort((a, b) => distance(b, here) - distance(a, here));
		route.push(left.pop());
	}
	return route;
}

const visits = new Map();
for (let round = 0; round < 200; round++)
	for (const town of JSON.parse(JSON.stringify(tour(120)))) {
		const key = town.name.replace(/\s+(\w)/, (_, c) => c.toUpperCase());
		visits.set(key, (visits.get(key) ?? 0) + Math.floor(Math.sin(town.x) * town.y));
	}
console.log([...visits.values()].reduce((a, b) => a + b));
