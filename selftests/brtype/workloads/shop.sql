-- SPDX-License-Identifier: GPL-2.0
-- A small shop: loading, indexes, triggers, joins, grouping, windows and text.
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT, city TEXT, spent INTEGER DEFAULT 0);
CREATE TABLE item(id INTEGER PRIMARY KEY, title TEXT UNIQUE, price INTEGER);
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INTEGER, item INTEGER, count INTEGER, day TEXT);
CREATE INDEX sale_customer ON sale(customer, day);
CREATE TRIGGER pay AFTER INSERT ON sale BEGIN
	UPDATE customer SET spent = spent + new.count * (SELECT price FROM item WHERE id = new.item)
	WHERE id = new.customer;
END;
CREATE VIEW number AS
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n;

INSERT INTO customer(name, city)
	SELECT printf('customer %x', i * 2654435761 % 1000003), 'city ' || (i * i % 97)
	FROM number LIMIT 3000;
INSERT INTO item(title, price)
	SELECT 'item ' || hex(i * 40503 % 65521), 100 + i * 7919 % 9000 FROM number LIMIT 1000;
INSERT INTO sale(customer, item, count, day)
	SELECT 1 + i * 48271 % 3000, 1 + i * i % 1000, 1 + i % 5,
		date('2020-01-01', '+' || (i * 31 % 1400) || ' days')
	FROM number LIMIT 15000;
CREATE INDEX sale_item ON sale(item);

SELECT city, count(*), sum(count * price) FROM sale
	JOIN customer ON customer.id = customer JOIN item ON item.id = item
	GROUP BY city ORDER BY 3 DESC LIMIT 3;
SELECT substr(day, 1, 7), count(DISTINCT customer) FROM sale GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3;
SELECT max(total) FROM
	(SELECT sum(count) OVER (PARTITION BY customer ORDER BY day) AS total FROM sale);
SELECT count(*) FROM customer WHERE name LIKE '%a%1%' AND
	EXISTS (SELECT 1 FROM sale WHERE customer = customer.id AND count > 3);
SELECT length(group_concat(upper(replace(title, 'item', name)))) FROM sale
	JOIN customer ON customer.id = customer JOIN item ON item.id = item WHERE count = 2;
UPDATE sale SET count = count + 1, day = date(day, '+1 month') WHERE item % 3 = 0;
DELETE FROM sale WHERE customer IN (SELECT id FROM customer ORDER BY spent LIMIT 1000);
SELECT count(*), sum(count) FROM sale;
