"""The connectionist level: x-schemas, word senses and reasoning as networks of units."""
