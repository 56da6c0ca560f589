// SPDX-License-Identifier: GPL-2.0
// For javascript.c: find the shortest ways through a maze, and count their turns.
var SIDE = 40, STEPS = { north: -SIDE, south: SIDE, west: -1, east: 1 };

function Visit(place, before, heading) {
	this.place = place;
	this.before = before;
	this.heading = heading;
}

Visit.prototype.turns = function () {
	return this.before ? this.before.turns() + (this.heading === this.before.heading ? 0 : 1) : 0;
};

function isOpen(place) {
	return place >= 0 && place < SIDE * SIDE && place * place % 97 > 20;
}

function round() {
	var queue = [new Visit(5, null, '')], seen = {}, headings = Object.keys(STEPS), i, j, place;

	for (i = 0; i < queue.length; i++)
		for (j = 0; j < headings.length; j++) {
			place = queue[i].place + STEPS[headings[j]];
			if (isOpen(place) && !seen['at ' + place]) {
				seen['at ' + place] = true;
				queue.push(new Visit(place, queue[i], headings[j]));
			}
		}
	return queue.filter(function (visit) { return visit.place % 7 === 0; })
		.map(function (visit) { return visit.turns(); })
		.sort(function (a, b) { return a - b; }).slice(-3).join(' ');
}
