# SPDX-License-Identifier: GPL-2.0
"""Floating point through the interpreter and libm: bodies under gravity, and a Fourier sum."""
import cmath
import math
import random

random.seed(1)
bodies = [[random.gauss(0, 5) for _ in range(4)] for _ in range(12)]
radii = []
for _ in range(6000):
    for body in bodies:
        for other in bodies:
            dx, dy = other[0] - body[0], other[1] - body[1]
            pull = 0.01 * (dx * dx + dy * dy + 0.5) ** -1.5
            body[2] += pull * dx
            body[3] += pull * dy
        angle = math.atan2(body[3], body[2])
        speed = math.log1p(math.hypot(body[2], body[3]))
        body[0] += speed * math.cos(angle)
        body[1] += speed * math.sin(angle)
    radii.append(math.sqrt(sum(body[0] ** 2 + body[1] ** 2 for body in bodies)))
for k in range(200):
    print(f"{abs(sum(r * cmath.exp(-2j * math.pi * k * n / 6000) for n, r in enumerate(radii))):g}")
