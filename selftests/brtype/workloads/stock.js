// SPDX-License-Identifier: GPL-2.0
// For javascript.c: keep a shop's stock, with objects, sorting, strings and JSON.
var seed = 1;

function random(limit) {
	seed = seed * 48271 % 2147483647;
	return seed % limit;
}

function Article(number) {
	this.name = 'article-' + number.toString(36);
	this.cents = 100 + random(9000);
	this.count = random(50);
}

Article.prototype.value = function () { return this.cents * this.count; };

function round() {
	var stock = {}, list = [], total = 0, i, article;

	for (i = 0; i < 400; i++) {
		article = new Article(i);
		stock[article.name] = article;
		list.push(article);
	}
	for (i = 0; i < 6000; i++) {
		article = stock['article-' + random(400).toString(36)];
		article.count += article.count > 0 && random(3) ? -1 : 5;
		total += article.value() / 100;
	}
	list.sort(function (a, b) { return b.value() - a.value(); });
	return Math.floor(total) + ' ' + JSON.parse(JSON.stringify(list))[0].name.toUpperCase();
}
