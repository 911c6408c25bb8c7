"""When two clicks or key presses count as one, in a session and in its analysis."""

# Windows takes two clicks up to 0.5 s apart for a double click, and ours are stamped a little late.
DOUBLE_PRESS_S = 0.55
