"""The kinds of problem, by topic. Each is a function from dice to a `Problem`."""
