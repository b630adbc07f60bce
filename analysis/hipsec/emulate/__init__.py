"""`hipsec emulate`: simulated nodes in real time, among real hosts."""
