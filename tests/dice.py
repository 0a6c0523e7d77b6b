"""Seeded draws for the generators of input."""

import random


class Dice(random.Random):
    def chance(self, probability):
        return self.random() < probability
