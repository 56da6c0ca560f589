// SPDX-License-Identifier: GPL-2.0
// Parse and print an order with the JSON for Modern C++ library.
#include <nlohmann/json.hpp>

#include "backend.h"

static std::string orders[NR_REQUESTS];

void prepare(void)
{
	for (unsigned int i = 0; i < NR_REQUESTS; i++) {
		nlohmann::json order = { { "id", i * 7919 }, { "paid", i % 3 == 0 } };

		for (unsigned int j = 0; j <= i % 3; j++)
			order["items"].push_back("A-" + std::to_string(i * 31 + j));
		orders[i] = order.dump(1);
	}
}

unsigned long respond(unsigned int request)
{
	return nlohmann::json::parse(orders[request]).dump().size();
}
