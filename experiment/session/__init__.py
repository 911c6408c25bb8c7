"""One sitting: who it is, what they get, and the operator's say in it."""
