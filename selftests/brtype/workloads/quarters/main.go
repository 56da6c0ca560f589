// SPDX-License-Identifier: GPL-2.0

// quarters MILLISECONDS: as main.c, but by the time of day.
package main

import (
	"os"
	"strconv"
	"time"
)

const rounds = 20000

var sink int

func mix(number int) {
	sink = sink*3 + number
}

func step(number int) {
	mix(number)
	if number%5 == 0 {
		mix(-number)
	}
}

//go:noinline
func leaf(rounds int) {
	for i := 0; i < rounds; i++ {
		step(i)
	}
}

//go:noinline
func heavy() {
	leaf(3 * rounds)
	sink++
}

//go:noinline
func light() {
	leaf(rounds)
	sink++
}

func main() {
	milliseconds, _ := strconv.Atoi(os.Args[1])
	for start := time.Now(); time.Since(start).Milliseconds() < int64(milliseconds); {
		heavy()
		light()
	}
}
