"""Profiles from what benchmarks print, from spreadsheets, and from this machine."""
