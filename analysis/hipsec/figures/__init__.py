"""Figures of a sweep, and the timeline of a handshake, with the gnuplot files that rebuild them."""
