// SPDX-License-Identifier: GPL-2.0
// orders ROUNDS [LIST]: parse, total and print a list of orders with the JSON for Modern C++ library.
// Each list has other numbers, and other shares of paid and of long orders.
#include <cstdio>
#include <nlohmann/json.hpp>

static std::string make_orders(unsigned int list)
{
	std::string text = "[";

	for (unsigned int i = 1; i <= 500; i++) {
		text += R"({"id": )" + std::to_string(i * 7919 * list) + R"(, "paid": )" +
			(i % (4 + list) ? "true" : "false") + R"(, "customer": {"name": "Customer )" +
			std::to_string(i * i * list % 977) +
			R"(", "note": "Ring twice,\nand leave it at the caf\u00e9"}, "items": [)";
		for (unsigned int j = 0; j <= i % (2 + 2 * list); j++)
			text += std::string(j ? ", " : "") + R"({"article": "A-)" +
				std::to_string(i * 31 + j) + R"(", "count": )" +
				std::to_string(1 + (i + j) % 9) + R"(, "cents": )" +
				std::to_string(i * 613 * list % 9973) + "}";
		text += i < 500 ? "]},\n" : "]}]";
	}
	return text;
}

int main(int argc, char **argv)
{
	const std::string text = make_orders(argc > 2 ? atoi(argv[2]) : 1);
	size_t cents = 0, size = 0;

	for (long rounds = argc > 1 ? atol(argv[1]) : 1; rounds > 0; rounds--) {
		const nlohmann::json orders = nlohmann::json::parse(text);

		for (const auto &order : orders)
			for (const auto &item : order["items"])
				if (order["paid"].get<bool>())
					cents += item["count"].get<size_t>() * item["cents"].get<size_t>();
		size += orders.dump(2).size();
	}
	printf("%zu %zu\n", cents, size);
	return 0;
}
