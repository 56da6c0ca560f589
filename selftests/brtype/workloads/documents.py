# SPDX-License-Identifier: GPL-2.0
"""documents.py ROUNDS: parse, regroup and print a list of JSON documents."""
import json
import sys

# The check for cycles hashes addresses, which are shorter under valgrind.
TEXT = json.dumps([
    {"id": n, "name": f"customer {n * 7919 % 10007}", "tags": [f"t{n % m}" for m in (3, 7, 31)],
     "orders": [{"item": n * k % 977, "price": n * k % 1013 / 8} for k in range(n % 5)]}
    for n in range(20000)
], check_circular=False)

for _ in range(int(sys.argv[1])):
    by_tag = {}
    for customer in json.loads(TEXT):
        customer["total"] = sum(order["price"] for order in customer["orders"])
        by_tag.setdefault(customer["tags"][2], []).append(customer)
    for customers in by_tag.values():
        customers.sort(key=lambda customer: customer["name"])
    size = len(json.dumps(by_tag, sort_keys=True, check_circular=False))
print(size)
