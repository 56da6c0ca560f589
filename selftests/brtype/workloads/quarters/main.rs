// SPDX-License-Identifier: GPL-2.0
//! quarters MILLISECONDS: as main.c, but by the time of day.
use std::ptr::{read_volatile, write_volatile};
use std::time::{Duration, Instant};

const ROUNDS: u64 = 20000;

#[inline(always)]
fn mix(sink: &mut u64, number: u64) {
    unsafe { write_volatile(sink, read_volatile(sink).wrapping_mul(3).wrapping_add(number)) }
}

#[inline(always)]
fn step(sink: &mut u64, number: u64) {
    mix(sink, number);
    if number % 5 == 0 {
        mix(sink, !number);
    }
}

#[inline(never)]
fn leaf(sink: &mut u64, rounds: u64) {
    for i in 0..rounds {
        step(sink, i);
    }
}

#[inline(never)]
fn heavy(sink: &mut u64) {
    leaf(sink, 3 * ROUNDS);
    mix(sink, 1);
}

#[inline(never)]
fn light(sink: &mut u64) {
    leaf(sink, ROUNDS);
    mix(sink, 2);
}

fn main() {
    let time = std::env::args().nth(1).and_then(|text| text.parse().ok()).unwrap_or(0);
    let start = Instant::now();
    let mut sink = 0;

    while start.elapsed() < Duration::from_millis(time) {
        heavy(&mut sink);
        light(&mut sink);
    }
}
